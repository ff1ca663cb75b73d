"""report.html: a batch's figures, failures and first good rows, in one file that loads nothing."""

from base64 import b64encode
from hashlib import sha256
from typing import IO

from batchscraper.export.html.failures import failures_json
from batchscraper.export.html.figures import build_figures
from batchscraper.export.html.rows import columns_for
from batchscraper.export.html.templating import asset, environment
from batchscraper.export.report import Report
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch

_SAMPLE_ROWS = 10


def write_html_report(
    file: IO[bytes], ledger: Ledger, batch: Batch, report: Report, is_served: bool = False
) -> None:
    """`report` is from build_report(). The file's size is bounded, however long the list."""
    figures, script = build_figures(ledger, batch, report), asset("report.js")
    sample = [stored.row for stored in ledger.browsing.first_successes(batch, _SAMPLE_ROWS)]
    template = environment().get_template("report.html")
    parts = template.generate(
        report=report,
        figures=figures,
        failures_json=failures_json(ledger, batch, figures.failures, is_served),
        sample=sample,
        columns=columns_for(batch, sample),
        is_served=is_served,
        style=asset("base.css") + asset("report.css"),
        script=script,
        script_sha256=b64encode(sha256(script.encode()).digest()).decode(),
    )
    file.writelines(part.encode() for part in parts)
