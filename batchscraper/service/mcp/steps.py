"""A failure's next step, as a call of a tool."""

import json

from batchscraper.export.steps import served_step
from batchscraper.operations.served.results import Result


def next_call(result: Result) -> str | None:
    row = result.row
    if not row["reason"]:
        return None
    step = served_step(row["status"], row["reason"], row["queue"])
    if step.operation == "reprocess":
        tool = "scrape" if result.batch.urgent else "batch_scrape"
        return f"Look at the page with get_results; then call {tool} with a corrected contract."
    if not step.operation:
        return step.advice
    if result.batch.urgent:
        options = f" with {json.dumps(dict(step.options))}" if step.options else ""
        return f"{step.advice} Call scrape again{options}."
    arguments = {"batch_id": result.batch.uid, "reasons": [row["reason"]], **step.options}
    return f"{step.advice} Call retry_batch {json.dumps(arguments)}"
