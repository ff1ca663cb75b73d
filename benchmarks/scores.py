"""The scores of main text, passages, code blocks, authors and dates."""

import re
from collections import Counter
from dataclasses import dataclass

from turbohtml import parse

from benchmarks.samples import Sample

_IMAGE = re.compile(r"!\[(?:\\.|[^\]\\])*\]\((?:<[^>]*>|[^)]*)\)")
_LINK_TARGET = re.compile(r"\]\((?:<[^>]*>|[^)]*)\)")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_SHORTEST_CODE = 12  # letters


@dataclass(frozen=True)
class Result:
    """What a tool made of one page."""

    markdown: str
    author: str | None
    date: str | None
    seconds: float  # of CPU


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def f1(markdown: str, main_text: str) -> float:
    """Word-level F1 of Markdown, less its images, link targets and tags, against the true text."""
    found = Counter(words(_TAG.sub(" ", _without_targets(markdown))))
    wanted = Counter(words(main_text))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def code_blocks(sample: Sample) -> list[str]:
    """The letters of each <pre> element that is part of the page's labelled main text."""
    body = sample.capture().body
    if not sample.main_text or b"<pre" not in body:
        return []
    main_text = letters(sample.main_text)
    blocks = (letters(pre.text) for pre in parse(body.decode(errors="replace")).select("pre"))
    return [block for block in blocks if len(block) >= _SHORTEST_CODE and block in main_text]


def counts(sample: Sample, result: Result, code: list[str]) -> Counter:
    """What one page adds to each score. `code` is from `code_blocks`."""
    text, with_targets = letters(_without_targets(result.markdown)), letters(result.markdown)
    wanted, unwanted = list(map(letters, sample.wanted)), list(map(letters, sample.unwanted))
    found: Counter = Counter(pages=1, seconds=result.seconds)
    if sample.main_text is not None:
        main_text = letters(sample.main_text)
        wanted = [passage for passage in wanted if passage in main_text]
        found["f1"] = f1(result.markdown, sample.main_text)
    found["wanted"], found["hits"] = len(wanted), sum(passage in text for passage in wanted)
    found["false"] = sum(passage in text for passage in unwanted)
    # In code, what looks like a link's target is text.
    found["code"] = len(code)
    found["code kept"] = sum(block in text or block in with_targets for block in code)
    for name in ("author", "date"):
        if truth := getattr(sample, name):
            given = letters(getattr(result, name) or "")
            found[name] = 1
            found[f"{name} right"] = int(given == letters(truth))
            found[f"{name} wrong"] = int(given not in ("", letters(truth)))
    return found


def _without_targets(markdown: str) -> str:
    return _LINK_TARGET.sub("]", _IMAGE.sub(" ", markdown))
