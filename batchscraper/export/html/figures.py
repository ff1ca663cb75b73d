"""The data of a batch's charts, which the macros in templates/figures.html draw."""

from heapq import nlargest
from typing import NamedTuple

from batchscraper.contracts import restore_contract
from batchscraper.export.html.rows import telling
from batchscraper.export.report import Report, hosts
from batchscraper.ledger import Ledger
from batchscraper.ledger.tallies import Tally
from batchscraper.model.batch import Batch
from batchscraper.model.reasons import Status

_MAX_HOSTS = 12
_MAX_WARNINGS = 10


class HostRows(NamedTuple):
    """One host's rows. Entries that are no URL have the host ""."""

    host: str
    by_status: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.by_status.values())

    @property
    def succeeded(self) -> int:
        return self.by_status.get(Status.SUCCESS, 0)

    @property
    def failed(self) -> int:
        return self.total - self.succeeded - self.by_status.get(Status.PENDING, 0)


class FieldRate(NamedTuple):
    """The share of the parsed pages that have a value in a field."""

    name: str
    rate: float
    is_required: bool


class Figures(NamedTuple):
    """What the charts show, ordered and cut to length."""

    by_status: dict[str, int]
    failures: list[Tally]  # most frequent first
    hosts: list[HostRows]  # those with most failures
    has_more_hosts: bool
    fields: list[FieldRate]
    warnings: list[str]


def build_figures(ledger: Ledger, batch: Batch, report: Report) -> Figures:
    all_hosts = map(HostRows._make, hosts(ledger, batch))
    top = nlargest(_MAX_HOSTS + 1, all_hosts, key=lambda each: (each.failed, each.total))
    required = restore_contract(batch.contract).required
    return Figures(
        by_status=in_order(report["by_status"]),
        failures=[tally for tally in ledger.tallies.outcomes(batch.id) if tally.reason],
        hosts=[HostRows(host, in_order(counts)) for host, counts in top[:_MAX_HOSTS]],
        has_more_hosts=len(top) > _MAX_HOSTS,
        fields=[
            FieldRate(name, rate, name in required)
            for name, rate in report["by_field"].items()
            if rate is not None and name in telling([name])
        ],
        warnings=_warnings(report),
    )


def _warnings(report: Report) -> list[str]:
    messages = [warning["message"] for warning in report.get("warnings", ())]
    if more := messages[_MAX_WARNINGS:]:
        messages[_MAX_WARNINGS:] = [f"And {len(more):,} more in report.json."]
    if report["pending"] and report["waiting_for"]:
        messages.insert(0, report["waiting_for"])
    return messages


def in_order(by_status: dict[str, int]) -> dict[str, int]:
    return {status.value: by_status[status] for status in Status if status in by_status}
