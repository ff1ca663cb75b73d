"""Actions: the steps that the browser takes on a page before it is read, in Olostep's shapes."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    WithJsonSchema,
)

MAX_STEPS = 50
MAX_REPEAT = 100
MAX_WAIT_MILLISECONDS = 60_000
WITHHELD = "***"  # stored in place of a filled value
SECRET_LABEL = "actions with their values"
# How a contract names a value. The prefix keeps a stranger's contract from all other variables.
VARIABLE = re.compile(r"\$(BATCHSCRAPER_FILL_\w+)")

_Selector = Annotated[str, Field(min_length=1, max_length=1000)]
_Repeat = Annotated[int, Field(ge=1, le=MAX_REPEAT)]
_Text = Annotated[str, Field(max_length=10_000, repr=False)]


class _Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    optional: bool = False


class Wait(_Step):
    """Wait for a time."""

    type: Literal["wait"]
    milliseconds: int = Field(ge=0, le=MAX_WAIT_MILLISECONDS)


class Click(_Step):
    """Click; with repeat, again until the element is gone or nothing more loads."""

    type: Literal["click"]
    selector: _Selector
    repeat: _Repeat = 1


class FillInput(_Step):
    """Fill a field. The value is a secret, and is not stored."""

    type: Literal["fill_input"]
    selector: _Selector
    value: _Text


class Scroll(_Step):
    """Scroll by amount pixels, or else to the end; with repeat, until nothing more loads."""

    type: Literal["scroll"]
    direction: Literal["up", "down", "left", "right"] = "down"
    amount: int | None = Field(None, ge=0, le=10**7)
    repeat: _Repeat = 1


class Press(_Step):
    """Press a key, such as Enter, in an element or wherever the focus is."""

    type: Literal["press"]
    key: str = Field(min_length=1, max_length=50)
    selector: _Selector | None = None


class Select(_Step):
    """Choose an option of a select element, by its value or its label."""

    type: Literal["select"]
    selector: _Selector
    value: _Text


Action = Annotated[Wait | Click | FillInput | Scroll | Press | Select, Field(discriminator="type")]


def _from_json(value: Any) -> Any:
    try:
        steps = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        steps = None
    if not isinstance(steps, list | tuple):
        raise ValueError('write a JSON list, such as [{"type": "click", "selector": "#more"}]')
    if len(steps) > MAX_STEPS:
        raise ValueError(f"it takes {MAX_STEPS} steps at most")
    return steps


def _within_time(steps: tuple[Action, ...]) -> tuple[Action, ...]:
    if sum(step.milliseconds for step in steps if isinstance(step, Wait)) > MAX_WAIT_MILLISECONDS:
        raise ValueError(f"its waits may add up to {MAX_WAIT_MILLISECONDS} milliseconds at most")
    return steps


# One flat shape, as many agents' clients follow no references.
_STEP_SCHEMA = {
    "type": "object",
    "required": ["type"],
    "description": "wait: milliseconds. click: selector, repeat. fill_input and select: selector, "
    "value. scroll: direction, amount (else to the end), repeat. press: key, selector. repeat "
    "stops early when nothing more loads. Any step may be optional.",
    "properties": {
        "type": {"enum": ["wait", "click", "fill_input", "scroll", "press", "select"]},
        "direction": {"enum": ["up", "down", "left", "right"]},
        "optional": {"type": "boolean"},
        **{name: {"type": "string"} for name in ("selector", "value", "key")},
        **{name: {"type": "integer"} for name in ("milliseconds", "amount", "repeat")},
    },
}

Actions = Annotated[
    tuple[Action, ...],
    BeforeValidator(_from_json),
    AfterValidator(_within_time),
    WithJsonSchema({"type": "array", "maxItems": MAX_STEPS, "items": _STEP_SCHEMA}),
]
ACTIONS: TypeAdapter[tuple[Action, ...]] = TypeAdapter(Actions)


def filled_values(steps: Iterable[Action]) -> list[str]:
    return [step.value for step in steps if isinstance(step, FillInput) and step.value]


def with_values(steps: Iterable[Action], variables: Mapping[str, str]) -> tuple[Action, ...]:
    """A contract's steps, with the values that they name. One that is not set is WITHHELD."""

    def value_of(step: FillInput) -> str:
        found = VARIABLE.fullmatch(step.value)
        return (found and variables.get(found[1])) or WITHHELD

    return tuple(
        step.model_copy(update={"value": value_of(step)}) if isinstance(step, FillInput) else step
        for step in steps
    )


def redact_actions(steps: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[str]]:
    stored = [
        step | {"value": WITHHELD} if step["type"] == "fill_input" and step["value"] else step
        for step in steps
    ]
    return stored, [SECRET_LABEL] if stored != list(steps) else []
