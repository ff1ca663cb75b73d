"""Pages made for training: the written texts, set in real pages' frames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from random import Random

from batchscraper.model.capture import Capture
from benchmarks.verdict.parts import (
    BARE_FRAMES,
    CODES,
    EXTRAS,
    MARKS,
    NAME_FIRST,
    PASSWORD,
    SLOT,
    TITLE,
    TRACE,
    Donor,
)
from benchmarks.verdict.samples import ANY_URL, bare_200
from benchmarks.verdict.texts import REAL, Written, phrase_instances

_PHRASES = 80  # walls made of a phrase, in each round
_WORDY = ("region_block", "parked", "consent_wall")  # these often run to many paragraphs


class Composer:
    """Makes the pages of one fold, from that fold's texts and real pages."""

    def __init__(self, texts: list[Written], donors: list[Donor], seed: int) -> None:
        self._random = Random(seed)
        self._texts, self._donors = texts, donors
        self._frames = [donor.frame for donor in donors if donor.frame]
        self._kinds = defaultdict(list)
        for text in texts:
            self._kinds[text.kind].append(text)
        self._phrases = list(phrase_instances(self._random))
        self._headlines = [each for each in self._phrases if each[1] == "titles"]
        self._notices = [text for text in texts if text.kind != REAL]
        self.topics: list[str] = []  # the headings that `_on_topic` made

    def pages(self, rounds: int) -> Iterator[tuple[str, Capture]]:
        """The kind of each page, and the page."""
        for _ in range(rounds):
            for text in self._texts:
                yield text.kind, self._real(text) if text.kind == REAL else self._wall(text)
            for text in self._random.sample(self._kinds[REAL], len(self._kinds[REAL]) // 3):
                yield REAL, self._real(self._reheaded(text))
            for donor in self._random.sample(self._donors, len(self._donors) // 3):
                count = self._random.choice((1, 1, 2, 3, 6))
                yield (
                    REAL,
                    self._real(Written(REAL, "", donor.heading, (*donor.sentences[:count],))),
                )
            for donor in self._random.sample(self._donors, len(self._donors) // 4):
                yield self._wordless_wall(donor)
            for donor in self._random.sample(self._donors, len(self._donors) // 3):
                yield REAL, self._real(self._on_topic(donor))
            for kind, tier, phrase in self._random.sample(self._phrases, _PHRASES):
                is_heading = tier == "titles" or self._chance(0.3)
                heading, parts = (phrase, ()) if is_heading else ("", (phrase,))
                yield kind, self._wall(Written(kind, "", heading, parts))
            for kind, _, phrase in self._random.sample(self._headlines, _PHRASES):
                if kind in CODES:
                    yield self._headed(kind, phrase)

    def _headed(self, kind: str, phrase: str) -> tuple[str, Capture]:
        """A notice as the headline outweighs much other text, unless the URL asks for it."""
        choice = self._random.choice
        if self._chance(0.25):
            other = choice(self._donors)
            html = self._html(other.heading[:30], (other.sentences[0][:60],))
            return kind, self._page(f"{phrase} | {other.site_name}", html, ANY_URL)
        html = self._html(phrase, ()) + self._prose(choice((4, 6, 8, 12)))
        if self._chance(0.2):
            return REAL, self._page(phrase, html, _url_of(choice((phrase, phrase.split()[0]))))
        return kind, self._page(choice((phrase, phrase, "")), html, ANY_URL)

    def _wall(self, text: Written) -> Capture:
        chance, choice = self._chance, self._random.choice
        heading, parts = text.heading, text.parts
        name = choice(self._donors).site_name
        titles = [heading, heading, f"{heading} | {name}", f"{name} - {heading}", name, name, ""]
        if heading and chance(0.15):
            parts = ()
        elif text.paragraphs and chance(0.25):
            heading = choice(("", "", name, choice(self._kinds[REAL]).heading))
            titles = [heading, name, ""]
        elif heading and text.kind in CODES and chance(0.15):  # "Try again" tells no kind
            errors = [e for e in self._kinds["server_error"] if e.language == text.language]
            parts = tuple(line.split(". ")[-1] for e in errors[:1] for line in e.paragraphs[:1])
        elif text.kind in CODES and chance(0.1):
            heading = choice(("{0}", "{0}: {1}", "{1} ({0})")).format(CODES[text.kind], heading)
        html = self._html(heading, parts) + choice(EXTRAS.get(text.kind, ("",)))
        if text.kind in ("parked", "maintenance") and parts and chance(0.2):
            # A business says what it does, and then that its site is not there.
            html = self._html(name, ()) + self._prose(1) + html.replace("h1>", "h2>")
            heading, titles = name, [name]
        elif not heading and text.paragraphs and chance(0.3):
            more = choice(self._donors).sentences[0]  # the notice runs on
            html = self._html("", (f"{text.paragraphs[0].rstrip('.')}, {more}",))
        if text.kind in _WORDY and chance(0.35):
            html += self._more_like(text) + self._prose(choice((0, 1, 2)))
        if text.kind in MARKS and chance(0.15):
            html = f"<div class='{choice(MARKS[text.kind])}'>{html}</div>"
        title = choice(titles)
        if heading and heading == text.heading and chance(0.2):
            html += self._prose(choice((1, 2, 4, 4, 12)))  # suggestions, or news
        return self._page(title, html, choice((ANY_URL,) * 12 + (_url_of(heading),)))

    def _more_like(self, text: Written) -> str:
        """The paragraphs of a few notices of the same kind, in its language or in English."""
        alike = [t for t in self._kinds[text.kind] if t.language in (text.language, "en")]
        chosen = self._random.choices(alike or [text], k=self._random.choice((1, 2, 4)))
        return "".join(f"<p>{escape(part)}</p>" for other in chosen for part in other.paragraphs)

    def _wordless_wall(self, donor: Donor) -> tuple[str, Capture]:
        """A wall in a language that nothing was written in: only its build gives it away."""
        choice = self._random.choice
        heading = " ".join(donor.heading.split()[:3])
        html = self._html(heading, tuple(line[:50] for line in donor.sentences[: choice((0, 1))]))
        kind = choice(
            ("login_wall",) * 5 + ("captcha", "access_denied", "soft_404") * 2 + (*MARKS, *CODES)
        )
        if kind == "login_wall":
            after = self._html(donor.heading, (*donor.sentences[:1],), "h2")
            html += choice((PASSWORD, PASSWORD + after, PASSWORD + after, NAME_FIRST))
        elif kind == "captcha":
            html += choice(EXTRAS[kind][:2])
        elif kind == "access_denied" and self._chance(0.7):
            html += TRACE
        elif kind in CODES and (kind not in MARKS or self._chance(0.5)):
            coded = choice(("{0}", "{0}: {1}", "{1} ({0})")).format(CODES[kind], heading)
            html = self._html(coded, tuple(line[:50] for line in donor.sentences[:1]))
        elif kind == "soft_404" and self._chance(0.5):
            html = f"<img src='/{choice(MARKS[kind])}.png'>{html}<a href='/'>{heading[:6]}</a>"
        else:
            html = f"<div class='{choice(MARKS[kind])}'>{html}</div>"
        return kind, self._page(choice((donor.site_name, "")), html, ANY_URL)

    def _on_topic(self, donor: Donor) -> Written:
        """A real text under a heading that shares one word with a notice, such as "Error bars"."""
        choice = self._random.choice
        notice = choice(self._phrases)[2] if self._chance(0.5) else choice(self._notices).heading
        words = [
            max(self._random.choices(text.split() or [""], k=2), key=len)
            for text in (notice, donor.sentences[0])
        ]
        self._random.shuffle(words)
        self.topics.append(heading := " ".join(words).capitalize())
        return Written(REAL, "", heading, (*donor.sentences[: choice((1, 2, 3, 5))],))

    def _reheaded(self, text: Written) -> Written:
        """One real text, or none, under the heading of another."""
        others = [other for other in self._kinds[REAL] if other.language == text.language]
        heading = self._random.choice(others).heading
        plain = self._random.choice(self._donors).heading.split()[:2]
        text = replace(text, parts=()) if self._chance(0.3) else text
        return replace(text, heading=heading if self._chance(0.5) else " ".join(plain))

    def _real(self, text: Written) -> Capture:
        chance, choice = self._chance, self._random.choice
        heading, name = text.heading, choice(self._donors).site_name
        html = self._html("" if text.paragraphs and chance(0.08) else heading, text.parts)
        if heading and text.paragraphs and chance(0.06):  # all of it in what is named like a frame
            html = f"<div class='{choice(('header', 'popup'))}'>{html.replace('h1>', 'h2>')}</div>"
        html += choice(EXTRAS[REAL])
        if heading and text.paragraphs and chance(0.25):
            html += self._beside_real_text()
        elif heading and text.paragraphs and chance(0.02):  # a cookie banner with no telling name
            banners = [t for t in self._kinds["consent_wall"] if "ookie" in str(t.parts)]
            html += self._html("", choice(banners).parts)
        elif text.paragraphs and chance(0.04):  # a banner about the browser
            banner = choice(self._kinds["needs_browser"]).paragraphs[:1]
            html = self._html("", (*banner,)) + html + self._prose(2)
        title = choice(
            (heading, heading, f"{heading} | {name}", f"{name} - {heading}", name, "", "")
        )
        return self._page(title, html, choice((ANY_URL, ANY_URL, _url_of(heading))))

    def _beside_real_text(self) -> str:
        """A login box, a banner, or a notice about some part of the page."""
        choice = self._random.choice
        notice = choice(self._notices)
        box = self._html(notice.heading, notice.parts, "h3")
        box += choice(EXTRAS.get(notice.kind, ("",)))
        if self._chance(0.3):
            login = choice((PASSWORD, f"<h3>Login</h3>{PASSWORD}"))
            return self._prose(choice((0, 1, 1))) + login
        if notice.kind in ("login_wall", "consent_wall") or self._chance(0.3):
            return self._prose(choice((1, 2, 4))) + box + self._prose(2)
        return self._prose(choice((4, 8))) + box + self._prose(choice((2, 6)))

    def _prose(self, count: int) -> str:
        sentences = self._random.choice(self._donors).sentences
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences[:count])

    def _html(self, heading: str, parts: tuple[str, ...], tag: str = "") -> str:
        tag = tag or self._random.choice(("h1",) * 7 + ("h2", "h2", "h3", "div"))
        control = self._random.choice(("<button>{}</button>", "<a href='/next'>{}</a>"))
        return f"<{tag}>{escape(heading)}</{tag}>" + "".join(
            control.format(escape(part[1:-1])) if part.startswith("[") else f"<p>{escape(part)}</p>"
            for part in parts
        )

    def _page(self, title: str, html: str, url: str) -> Capture:
        frame = self._random.choice(BARE_FRAMES if self._chance(0.6) else self._frames)
        head = f"<title>{escape(title)}</title>"
        return bare_200(url, frame.replace(TITLE, head).replace(SLOT, html).encode())

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def _url_of(heading: str) -> str:
    return "https://site.example/" + "-".join(re.findall(r"\w+", heading.lower()))
