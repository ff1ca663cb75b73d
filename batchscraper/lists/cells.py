"""Converts XLSX cells to text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time, timedelta
from decimal import Decimal
from xml.etree.ElementTree import Element

_BUILT_IN_FORMATS = {
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)], "yyyy"),
    **dict.fromkeys([*range(18, 22), 45, 47], "h"),
}
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general', re.IGNORECASE)
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class CellReader:
    """Gives a cell's text, from the workbook's shared strings and number formats."""

    def __init__(self, strings: list[str], styles: Iterable[Element], from_1904: bool) -> None:
        self._strings = strings
        self._epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        codes = dict(_BUILT_IN_FORMATS)
        self._formats: list[str] = []
        for element in styles:
            if element.tag == "numFmts":
                codes |= {
                    int(f.get("numFmtId", 0)): _plain(f.get("formatCode", "")) for f in element
                }
            else:
                self._formats = [codes.get(int(xf.get("numFmtId", 0)), "") for xf in element]

    def text(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v", "")
        if kind == "inlineStr":
            return "".join(map(rich_text, cell.iterfind("is")))
        if not value:
            return ""
        match kind:
            case "s":
                return self._strings[int(value)]
            case "b":
                return "FALSE" if value in ("0", "false") else "TRUE"
            case "n":
                style = int(cell.get("s", 0))
                code = self._formats[style] if style < len(self._formats) else ""
                return self._number(value, code)
        return value.strip()

    def _number(self, value: str, code: str) -> str:
        if re.search("[ymdhs]", code):
            with suppress(OverflowError):
                moment = self._epoch + timedelta(seconds=round(float(value) * 86400))
                if 0 <= float(value) < 1 and not re.search("[yd]", code):
                    return moment.time().isoformat()
                return str(moment.date() if moment.time() == time() else moment)
        # Excel keeps 15 digits; those after them are noise, as in 19.989999999999998.
        digits = value if value.isdigit() else format(Decimal(f"{float(value):.15g}"), "f")
        is_padded = digits.isdigit() and not code.strip("0")  # the format 00000 shows 00417
        return digits.zfill(len(code)) if is_padded else digits


def rich_text(element: Element) -> str:
    """A string's runs, without the readings that Japanese text carries beside them."""
    runs = [
        child if child.tag == "t" else child.find("t") for child in element if child.tag != "rPh"
    ]
    text = "".join(run.text or "" for run in runs if run is not None)
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text).strip()


def _plain(code: str) -> str:
    return "" if re.search(r"\[[hms]+\]", code) else _LITERALS.sub("", code[:255]).lower()
