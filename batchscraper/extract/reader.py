"""Reads a stored response: its verdict, content and fields. It uses no network and no ledger."""

from hashlib import sha256

from batchscraper import __version__
from batchscraper.extract.body import whole_body
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.fields import parse
from batchscraper.extract.formats import other_formats
from batchscraper.extract.identity import Subject, fingerprint_of, redirected_away
from batchscraper.extract.loader import MAX_TEXT_CHARACTERS, LoadedPage, load_page
from batchscraper.extract.markdown import to_markdown
from batchscraper.extract.more import note_more
from batchscraper.extract.page import Page
from batchscraper.extract.verdict import classify
from batchscraper.extract.verdict.gates import reconsider
from batchscraper.model.capture import Capture
from batchscraper.model.compression import unpack
from batchscraper.model.outcomes import SUCCESS, WITH_CONTENT, Outcome, PageError, outcome_of_status
from batchscraper.model.reading import OwnReading, Reading, ReadSpec
from batchscraper.model.reasons import Status

EXTRACTOR = f"batchscraper/{__version__}"
MAX_EVIDENCE_CHARACTERS = 100_000


def read(capture: Capture, spec: ReadSpec, model: Model | None = None) -> Reading:
    """Read one capture. `model` replaces the packaged content model, for cross-validation."""
    raw_sha256 = None
    try:
        body = unpack(capture.body, capture.compression)
        raw_sha256 = sha256(body).hexdigest()
        loaded = load_page(capture, body, model)
    except PageError as error:
        outcome = outcome_of_status(capture.http_status, capture.headers) or error.outcome
        return Reading(outcome, EXTRACTOR, raw_sha256)

    page = loaded.page
    reading = Reading(reconsider(page, classify(page)), EXTRACTOR, raw_sha256, page.title)
    if reading.outcome.status in WITH_CONTENT:
        _add_content(reading, loaded, spec)
        _add_fields(reading, page, spec)
        note_more(reading, capture)
        if page.dom and (failure := _check_identity(reading, page, spec)):
            reading = Reading(failure, EXTRACTOR, raw_sha256, page.title)
    if reading.outcome.status not in WITH_CONTENT:
        reading.markdown = _evidence(page)
        reading.wants_browser = reading.outcome.reason == "needs_browser"
    return reading


def _add_content(reading: Reading, loaded: LoadedPage, spec: ReadSpec) -> None:
    page, content, cut_at = loaded.page, loaded.content, loaded.cut_at
    markdown = page.markdown
    if page.dom and not spec.options["main_content"]:
        content = whole_body(page.dom, page.base_url)
        markdown = to_markdown(content)
    if len(markdown) > MAX_TEXT_CHARACTERS:
        markdown, cut_at = markdown[:MAX_TEXT_CHARACTERS], f"{MAX_TEXT_CHARACTERS:,} characters"
    if cut_at and reading.outcome == SUCCESS:
        detail = f"The text is cut at our limit of {cut_at}; the whole body is kept in the ledger."
        reading.outcome = Outcome.of(Status.PARTIAL, "truncated", detail)
    if loaded.lacks and reading.outcome == SUCCESS:
        reading.outcome = Outcome.of(Status.PARTIAL, "truncated", loaded.lacks)
    reading.markdown = markdown
    reading.markdown_sha256 = sha256(markdown.encode()).hexdigest()
    reading.files = other_formats(page, content, spec.options["formats"])
    reading.warnings += loaded.warnings


def _add_fields(reading: Reading, page: Page, spec: ReadSpec) -> None:
    first = next(iter(spec.inputs.values()), {})
    page.input = dict(first)
    parsed = parse(page, spec.contract, spec.answers)
    for line, entry in spec.inputs.items():
        if entry == first:
            continue
        page.input = dict(entry)
        if (own := parse(page, spec.contract, spec.answers)) != parsed:
            errors, warnings = reading.errors + own.errors, reading.warnings + own.warnings
            outcome = own.outcome or reading.outcome
            reading.by_line[line] = OwnReading(outcome, own.data, errors, warnings)
    reading.outcome = parsed.outcome or reading.outcome
    reading.data, reading.sources = parsed.data, parsed.sources
    reading.errors += parsed.errors
    reading.warnings += parsed.warnings
    reading.wants_browser, reading.question = parsed.wants_browser, parsed.question


def _check_identity(reading: Reading, page: Page, spec: ReadSpec) -> Outcome | None:
    """The failure of a page that is not the listed one. A doubtful one is given its fingerprint."""
    subject = Subject(page, reading.data or {})
    reading.fingerprint = fingerprint_of(subject)
    return redirected_away(subject, spec)


def _evidence(page: Page) -> str:
    """All that the page shows: the notice of a wall is seldom its main content."""
    text = to_markdown(whole_body(page.dom, page.base_url)) if page.dom else page.markdown
    return text[:MAX_EVIDENCE_CHARACTERS]
