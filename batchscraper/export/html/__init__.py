"""report.html: a batch's figures and failures in one file that needs no other, and no network."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import IO

from batchscraper.export.html.failures import failures_json
from batchscraper.export.html.figures import build_figures
from batchscraper.export.html.templating import environment
from batchscraper.export.report import Report
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch


def write_html_report(
    file: IO[bytes], ledger: Ledger, batch: Batch, report: Report, is_served: bool = False
) -> None:
    """`report` is from build_report(). The file's size is bounded, however long the list."""
    figures, script = build_figures(ledger, batch, report), _asset("report.js")
    template = environment().get_template("report.html")
    parts = template.generate(
        report=report,
        figures=figures,
        failures_json=failures_json(ledger, batch, figures.failures, is_served),
        style=_asset("report.css"),
        script=script,
        script_sha256=b64encode(sha256(script.encode()).digest()).decode(),
    )
    file.writelines(part.encode() for part in parts)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
