"""Numbers as people type them into a list: `19.99`, `1.299,00`, `1 299`."""

import re

_SPACES = " \xa0\u202f'’"


def _form(decimal: str, grouping: str) -> re.Pattern[str]:
    mark = f"[{grouping}{_SPACES}]"
    # India groups by two before the last three.
    grouped = rf"[1-9]\d{{0,2}}(?:{mark}\d{{2,3}}){{0,5}}{mark}\d{{3}}"
    fraction = rf"[{decimal}]\d{{1,20}}"
    return re.compile(rf"[-+]?(?:(?:{grouped}|\d{{1,20}})(?:{fraction})?|{fraction})", re.ASCII)


_FORMS = {".": _form(".", ","), ",": _form(",", ".")}


def readings_of(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that it can be read with. `1,299` has two."""
    return {
        mark: float(re.sub(rf"[^-\d{mark}]", "", text).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(text)
    }
