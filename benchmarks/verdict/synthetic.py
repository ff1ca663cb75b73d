"""Pages made for training: the written texts, set in real pages' frames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from random import Random

from turbohtml import Element, Text

from batchscraper.extract.dom import Dom
from batchscraper.model.capture import Capture
from benchmarks.verdict.samples import ANY_URL, bare_200
from benchmarks.verdict.texts import REAL, Written

_SLOT, _TITLE = "%%content%%", "%%title%%"
_MAX_FRAME = 40_000  # characters of HTML
_BARE_FRAMES = (
    f"{_TITLE}{_SLOT}",
    f"{_TITLE}<main>{_SLOT}</main>",
    f"{_TITLE}<div class='wrap'><div>{_SLOT}</div></div><script src='/site.js'></script>",
    f"{_TITLE}<nav><a href='/'>Home</a> <a href='/a'>About</a></nav>{_SLOT}<footer>© 2024</footer>",
)
_PASSWORD = "<form method='post'><input name='u'><input type='password'><button>→</button></form>"
_NAME_FIRST = "<form action='/login'><input type='email' autocomplete='username'></form>"
_MESSAGE = "<input name='name'><input type='email'><textarea></textarea>"
_WIDGET = "<div class='g-recaptcha' data-sitekey='k'></div>"
_TRACE = "<p>IP: 198.51.100.7 ID: 5d41402abc4b2a76</p>"
_SIGN_UP = "<form><input type='email'><button>OK</button></form>"
_PICTURE = "<img src='/media/a.jpg'>"
# What may follow the text of each kind.
_EXTRAS = {
    "login_wall": (_PASSWORD, _PASSWORD, _PASSWORD, _NAME_FIRST, "<a href='/login'>→</a>", ""),
    "captcha": (f"<form>{_WIDGET}</form>", "<form><img src='/captcha.png'><input></form>", ""),
    "access_denied": (_TRACE, "<p>198.51.100.7</p>", "", ""),
    "bot_challenge": (_TRACE, "<script src='/check.js'></script>", ""),
    "parked": (_SIGN_UP, f"<form>{_MESSAGE}</form>", "<p>$1,900</p>", _PICTURE, "", ""),
    "soft_404": ("<a href='/'>←</a>", "<form><input name='q'></form>", _PICTURE, "", ""),
    REAL: (
        *(f"<form>{_MESSAGE}</form>", f"<form>{_MESSAGE}{_WIDGET}</form>", _SIGN_UP),
        *("<a href='/'>←</a>", "<a href='/login'>→</a>", _PICTURE, _PICTURE * 4, *[""] * 16),
    ),
}
_MARKS = {
    "soft_404": ("error404", "not-found", "page-404"),
    "maintenance": ("maintenance", "site-offline"),
    "parked": ("coming-soon", "suspended"),
    "consent_wall": ("age-gate",),
    "access_denied": ("forbidden",),
    "region_block": ("geo-block",),
    "rate_limit": ("rate-limit",),
}
_CODES = {"soft_404": 404, "access_denied": 403, "server_error": 500, "rate_limit": 429}


@dataclass(frozen=True)
class Donor:
    """What a real page lends: its frame, its site's name and its text."""

    frame: str | None
    site_name: str
    heading: str
    sentences: list[str]


def frame_of(dom: Dom) -> str | None:
    """The page's HTML, with slots for its title and for the part that holds its heading."""
    body = dom.copy_body()
    part = body.select_one("main, article, #content, #main") or body.find("h1")
    if not part:
        return None
    while isinstance(part.parent, Element) and len(part.text) < len(body.text) / 2:
        if part.parent.tag == "body":
            break
        part = part.parent
    part.replace_with(Text(_SLOT))
    for heading in body.select("h1"):
        heading.extract()
    html = re.sub(r"\s+", " ", body.html)
    return f"{_TITLE}{html}<script src='/site.js'></script>" if len(html) < _MAX_FRAME else None


class Composer:
    """Makes the pages of one fold, from that fold's texts and real pages."""

    def __init__(self, texts: list[Written], donors: list[Donor], seed: int) -> None:
        self._random = Random(seed)
        self._texts, self._donors = texts, donors
        self._frames = [donor.frame for donor in donors if donor.frame]
        self._kinds = defaultdict(list)
        for text in texts:
            self._kinds[text.kind].append(text)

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
        elif text.kind in _CODES and chance(0.1):
            heading = choice(("{0}", "{0}: {1}", "{1} ({0})")).format(_CODES[text.kind], heading)
        html = self._html(heading, parts) + choice(_EXTRAS.get(text.kind, ("",)))
        if text.kind in ("parked", "maintenance") and parts and chance(0.2):
            # A business says what it does, and then that its site is not there.
            html = self._html(name, ()) + self._prose(1) + html.replace("h1>", "h2>")
            heading, titles = name, [name]
        elif not heading and text.paragraphs and chance(0.3):
            more = choice(self._donors).sentences[0]  # the notice runs on
            html = self._html("", (f"{text.paragraphs[0].rstrip('.')}, {more}",))
        if text.kind in _MARKS and chance(0.15):
            html = f"<div class='{choice(_MARKS[text.kind])}'>{html}</div>"
        title = choice(titles)
        if heading and heading == text.heading and chance(0.2):
            html += self._prose(choice((1, 2, 4, 4, 12)))  # suggestions, or news
        return self._page(title, html, choice((ANY_URL,) * 12 + (_url_of(heading),)))

    def _wordless_wall(self, donor: Donor) -> tuple[str, Capture]:
        """A wall in a language that nothing was written in: only its build gives it away."""
        choice = self._random.choice
        heading = " ".join(donor.heading.split()[:3])
        html = self._html(heading, tuple(line[:50] for line in donor.sentences[: choice((0, 1))]))
        kind = choice(
            ("login_wall",) * 5 + ("captcha", "access_denied", "soft_404") * 2 + (*_MARKS, *_CODES)
        )
        if kind == "login_wall":
            after = self._html(donor.heading, (*donor.sentences[:1],), "h2")
            html += choice((_PASSWORD, _PASSWORD + after, _PASSWORD + after, _NAME_FIRST))
        elif kind == "captcha":
            html += choice(_EXTRAS[kind][:2])
        elif kind == "access_denied" and self._chance(0.7):
            html += _TRACE
        elif kind in _CODES and (kind not in _MARKS or self._chance(0.5)):
            coded = choice(("{0}", "{0}: {1}", "{1} ({0})")).format(_CODES[kind], heading)
            html = self._html(coded, tuple(line[:50] for line in donor.sentences[:1]))
        elif kind == "soft_404" and self._chance(0.5):
            html = f"<img src='/{choice(_MARKS[kind])}.png'>{html}<a href='/'>{heading[:6]}</a>"
        else:
            html = f"<div class='{choice(_MARKS[kind])}'>{html}</div>"
        return kind, self._page(choice((donor.site_name, "")), html, ANY_URL)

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
        html += choice(_EXTRAS[REAL])
        if heading and text.paragraphs and chance(0.25):
            html += self._beside_real_text()
        title = choice(
            (heading, heading, f"{heading} | {name}", f"{name} - {heading}", name, "", "")
        )
        return self._page(title, html, choice((ANY_URL, ANY_URL, _url_of(heading))))

    def _beside_real_text(self) -> str:
        """A login box, a banner, or a notice about some part of the page."""
        choice = self._random.choice
        notice = choice([text for text in self._texts if text.kind != REAL])
        box = self._html(notice.heading, notice.parts, "h3")
        box += choice(_EXTRAS.get(notice.kind, ("",)))
        if self._chance(0.3):
            login = choice((_PASSWORD, f"<h3>Login</h3>{_PASSWORD}"))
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
        frame = self._random.choice(_BARE_FRAMES if self._chance(0.6) else self._frames)
        head = f"<title>{escape(title)}</title>"
        return bare_200(url, frame.replace(_TITLE, head).replace(_SLOT, html).encode())

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def _url_of(heading: str) -> str:
    return "https://site.example/" + "-".join(re.findall(r"\w+", heading.lower()))
