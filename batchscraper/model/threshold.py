"""How far a number may move: `diff --min-change` and the rule `max_change`."""

import re
from decimal import Decimal
from typing import NamedTuple

# A comma before exactly three digits could group thousands, so it is refused.
_THRESHOLD = re.compile(r"(\d{1,15}(?:\.\d{1,9}|,\d{1,2})?|\.\d{1,9}) ?(%?)")


class Threshold(NamedTuple):
    """The size of a change: an amount, or a percentage of the old value."""

    amount: Decimal = Decimal(0)
    is_percent: bool = False

    @classmethod
    def parse(cls, text: str) -> "Threshold | None":
        found = _THRESHOLD.fullmatch(text.strip())
        return cls(Decimal(found[1].replace(",", ".")), bool(found[2])) if found else None

    def is_reached(self, before: float, after: float) -> bool:
        return self._excess(before, after) >= 0

    def is_exceeded(self, before: float, after: float) -> bool:
        return self._excess(before, after) > 0

    def _excess(self, before: float, after: float) -> Decimal:
        # As decimals, or 19.99 - 19.49 would fall short of 0.5.
        old, new = Decimal(str(before)), Decimal(str(after))
        return abs(new - old) - (self.amount * abs(old) / 100 if self.is_percent else self.amount)
