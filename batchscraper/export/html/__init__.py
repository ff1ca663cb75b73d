"""report.html: one file that needs no other, and no network."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import IO

from batchscraper.export.html.failures import write_failures
from batchscraper.export.html.figures import figures
from batchscraper.export.report import Report
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch


def write_html_report(file: IO[bytes], ledger: Ledger, batch: Batch, report: Report) -> None:
    """`report` is from build_report(). Its size is bounded, however long the list."""
    style, script = _asset("report.css"), _asset("report.js")
    tallies = [tally for tally in ledger.tallies.outcomes(batch.id) if tally.reason]
    # Should page text ever get in as markup, it can neither run nor load anything.
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src '{_digest(script)}'"
    file.write(
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="referrer" content="no-referrer">\n'
        f"<title>{escape(report['list'])}: batchscraper report</title>\n"
        f"<style>{style}</style></head><body><main>\n"
        f"{figures(ledger, batch, report, tallies)}\n{_asset('failures.html')}</main>\n"
        '<script type="application/json" id="data">'.encode()
    )
    write_failures(file, ledger, batch, tallies)
    file.write(f"</script>\n<script>{script}</script></body></html>\n".encode())


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _digest(script: str) -> str:
    return "sha256-" + b64encode(sha256(script.encode()).digest()).decode()
