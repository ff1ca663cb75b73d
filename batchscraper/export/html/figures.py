"""The report's rates and charts. They are plain HTML, and show without scripts too."""

from collections.abc import Iterable
from heapq import nlargest
from html import escape

from batchscraper.contracts import restore_contract
from batchscraper.export.report import Report, hosts
from batchscraper.ledger import Ledger
from batchscraper.ledger.tallies import Tally
from batchscraper.model.batch import Batch
from batchscraper.model.outcomes import Status

_MOST_HOSTS = 12
_MOST_WARNINGS = 10


def figures(ledger: Ledger, batch: Batch, report: Report, failures: list[Tally]) -> str:
    charts = _by_reason(failures) + _by_host(ledger, batch) + _by_field(batch, report)
    return "\n".join(
        [
            _heading(report),
            _rates(report),
            _statuses(report),
            f'<div class="charts">{charts}</div>',
            _warnings(report),
            _stages(report),
        ]
    )


def percent(rate: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if rate is None:
        return "–"
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.001), 0.999):.1%}"


def _heading(report: Report) -> str:
    state = "finished" if report["finished_at"] else "not finished"
    if report["stopped_by"]:
        state = f"stopped ({report['stopped_by']})"
    facts = [
        f"contract {report['contract']}, version {report['schema_version']}",
        f"started {report['created_at'][:16].replace('T', ' ')} UTC",
        f"{report['wall_ms'] / 1000:,.1f} s",
        state,
        report["batch"],
    ]
    return f"<header><h1>{escape(report['list'])}</h1><p>{escape(' · '.join(facts))}</p></header>"


def _rates(report: Report) -> str:
    valid = f"{report['succeeded']:,} of {report['requested']:,} entries are a success"
    no_field = "No field is required, or no page was parsed"
    cards = []
    for key, name, meaning, if_none in (
        ("valid_row_rate", "Valid-row rate", valid, "The list is empty"),
        ("required_field_completion", "Required-field completion",
         "of the required fields have a value, on parsed pages", no_field),
        ("duplicate_rate", "Duplicate rate", "of the entries repeat another's page", ""),
        ("recovery_rate", "Recovery rate", "of the rows that once failed are a success now",
         "No row has failed"),
    ):  # fmt: skip
        note = if_none if report[key] is None else meaning
        cards.append(
            f'<section id="{key}"><h2>{name}</h2><b>{percent(report[key])}</b><p>{note}</p>'
            "</section>"
        )
    return f'<div class="rates">{"".join(cards)}</div>'


def _statuses(report: Report) -> str:
    counts = _in_order(report["by_status"])
    legend = "".join(
        f'<li><i class="{escape(status)}"></i>{escape(status)} <b>{rows:,}</b></li>'
        for status, rows in counts
    )
    bar = _bar(counts, report["requested"])
    return f'<section id="statuses">{bar}<ul class="legend">{legend}</ul></section>'


def _by_reason(failures: list[Tally]) -> str:
    rows = [
        _chart_row(
            _filter("kind", str(number), tally.reason or "", tally.queue or ""),
            _bar([(tally.status, tally.rows)], failures[0].rows),
            f"{tally.rows:,}",
        )
        for number, tally in enumerate(failures)
    ]
    return _chart("by_reason", "Failures by reason", rows, "No row failed.")


def _by_host(ledger: Ledger, batch: Batch) -> str:
    def weight(host: tuple[str, dict[str, int]]) -> tuple[int, int]:
        rows = sum(host[1].values())
        return rows - host[1].get(Status.SUCCESS, 0) - host[1].get(Status.PENDING, 0), rows

    top = nlargest(_MOST_HOSTS + 1, hosts(ledger, batch), key=weight)
    rows = [
        _chart_row(
            _filter("host", host, host) if host else "no host",
            _bar(_in_order(counts), sum(counts.values())),
            f"{counts.get(Status.SUCCESS, 0):,} <small>of {sum(counts.values()):,}</small>",
        )
        for host, counts in top[:_MOST_HOSTS]
    ]
    note = f"The {_MOST_HOSTS} with most failures; report.json has all."
    chart = _chart("by_host", "Valid rows by host", rows, "The list is empty.")
    return chart.replace("</table>", f"</table><p>{note}</p>") if top[_MOST_HOSTS:] else chart


def _by_field(batch: Batch, report: Report) -> str:
    required = restore_contract(batch.contract).required
    rows = [
        _chart_row(
            escape(field) + (" <small>required</small>" if field in required else ""),
            _bar([("success" if field in required else "optional", rate)], 1),
            percent(rate),
        )
        for field, rate in report["by_field"].items()
        if rate is not None
    ]
    return _chart("by_field", "Parsed pages with each field", rows, "No page was parsed.")


def _warnings(report: Report) -> str:
    messages = [warning["message"] for warning in report["warnings"]]
    if more := messages[_MOST_WARNINGS:]:
        messages[_MOST_WARNINGS:] = [f"And {len(more):,} more in report.json."]
    if report["pending"] and report["waiting_for"]:
        messages.insert(0, report["waiting_for"])
    items = "".join(f"<li>{escape(message)}</li>" for message in messages)
    return items and f'<section id="warnings"><h2>Warnings</h2><ul>{items}</ul></section>'


def _stages(report: Report) -> str:
    rows = []
    for stage in report["stages"]:
        verdict = "passed" if stage["passed"] else "stopped the batch"
        reasons = "".join(f", {rows:,} {reason}" for reason, rows in stage["by_reason"].items())
        rows.append(
            _chart_row(
                f"Stage {stage['stage']} <small>{verdict}</small>",
                _bar([("success", stage["valid"])], stage["rows"]),
                f"{stage['valid']:,} <small>of {stage['rows']:,} valid{escape(reasons)}</small>",
            )
        )
    return _chart("stages", "Ramp stages, as judged at the time", rows, "") if rows else ""


def _in_order(by_status: dict[str, int]) -> list[tuple[str, int]]:
    return [(status.value, by_status[status]) for status in Status if status in by_status]


def _chart(name: str, title: str, rows: list[str], if_empty: str) -> str:
    body = f"<table>{''.join(rows)}</table>" if rows else f"<p>{if_empty}</p>"
    return f'<section id="{name}" class="chart"><h2>{title}</h2>{body}</section>'


def _chart_row(label: str, bar: str, value: str) -> str:
    return f'<tr><th scope="row">{label}</th><td>{bar}</td><td>{value}</td></tr>'


def _filter(by: str, value: str, label: str, note: str = "") -> str:
    return (
        f'<a href="#failures" data-{by}="{escape(value)}" title="{escape(label)}">{escape(label)}'
        f"</a> <small>{escape(note)}</small>"
    )


def _bar(parts: Iterable[tuple[str, float]], whole: float) -> str:
    spans = (
        f'<i class="{escape(name)}" style="width:{size / whole:.2%}"></i>'
        for name, size in parts
        if size
    )
    return f'<div class="bar">{"".join(spans)}</div>'
