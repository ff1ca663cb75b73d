"""The actions of a contract, for all sites and for each."""

from typing import Any

from pydantic import ValidationError

from batchscraper.model.actions import ACTIONS, VARIABLE, FillInput


def split_actions(table: Any) -> Any:
    """Gather `actions` and each `sites.HOST.actions` under `actions`, by site; "" is every site."""
    if not isinstance(table, dict):
        return table
    actions = {"": table["actions"]} if "actions" in table else {}
    table = {key: value for key, value in table.items() if key != "actions"}
    if isinstance(sites := table.get("sites"), dict):
        table["sites"] = dict(sites)
        for site, keys in sites.items():
            steps = keys.get("actions") if isinstance(keys, dict) else None
            # A field may be named so too, and has selectors, not tables.
            if isinstance(steps, list) and all(isinstance(step, dict) for step in steps):
                actions[site] = steps
                table["sites"][site] = {key: keys[key] for key in keys if key != "actions"}
    return table | {"actions": actions}


def stored_actions(steps: Any) -> list[dict[str, Any]]:
    """Raises ValueError."""
    try:
        actions = ACTIONS.validate_python(steps)
    except ValidationError as error:
        place, message = error.errors()[0]["loc"], error.errors()[0]["msg"]
        step = (
            f"step {int(place[0]) + 1}{''.join(f', {key}' for key in place[2:])}: " if place else ""
        )
        raise ValueError(step + message.removeprefix("Value error, ")) from None
    if any(isinstance(step, FillInput) and not VARIABLE.fullmatch(step.value) for step in actions):
        raise ValueError(
            "a contract is stored and a filled value is a secret, so name an environment variable "
            'in its place: value = "$BATCHSCRAPER_FILL_NAME"'
        )
    return [step.model_dump(exclude_defaults=True) for step in actions]


def fills(steps: list[dict[str, Any]]) -> bool:
    return any(step["type"] == "fill_input" for step in steps)
