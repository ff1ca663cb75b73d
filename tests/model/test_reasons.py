import pytest

from batchscraper.export.steps import terminal_step
from batchscraper.ledger.tallies import Tally
from batchscraper.model import row_schema
from batchscraper.model.options import Options
from batchscraper.model.outcomes import Outcome, http_error
from batchscraper.model.reasons import REASONS, Status


def test_the_row_schema_has_the_declared_reasons():
    on_disk = row_schema.PATH.read_text("utf-8")
    assert on_disk == row_schema.updated_schema(), "run: python -m batchscraper.model.row_schema"


def test_a_new_reason_reaches_the_row_schema(monkeypatch):
    monkeypatch.setitem(REASONS[Status.FAILED], "brand_new", REASONS[Status.FAILED]["parked"])
    assert '"brand_new"' in row_schema.updated_schema()


def test_steps_name_only_declared_options():
    steps = [reason.step for reasons in REASONS.values() for reason in reasons.values()]
    assert {name for step in steps for name in step.options} <= set(Options.model_fields)


@pytest.mark.parametrize(
    ("outcome", "command"),
    [
        (http_error(503), "retry OUT"),
        (http_error(404), None),
        (Outcome.of(Status.BLOCKED, "rate_limit"), "retry OUT --reason rate_limit --delay 5"),
        (Outcome.of(Status.BLOCKED, "captcha"), "retry OUT --reason captcha"),
        (Outcome.of(Status.INVALID, "parse_error"), "reprocess OUT --contract CONTRACT"),
        (Outcome.of(Status.BUDGET_EXCEEDED, "gate"), "retry OUT"),
    ],
)
def test_the_next_step_as_a_command(outcome, command):
    known = {"status": outcome.status, "reason": outcome.reason, "queue": outcome.queue}
    tally = Tally(**dict.fromkeys(Tally._fields) | known)
    expected = command and f"batchscraper {command}".replace("OUT", "OUT --batch batch_1")
    assert terminal_step(tally, "batch_1").command == expected
