"""Reads the time of day that follows a date, with its offset from UTC."""

import re
from datetime import datetime, timedelta, timezone

# Hours from UTC. CST and IST are left out: each names several zones.
_ZONES = {
    name: hours
    for hours, names in {
        -8: "pst", -7: "pdt mst", -6: "mdt", -5: "est cdt", -4: "edt", 0: "z utc gmt",
        1: "cet mez bst", 2: "cest mesz eet", 3: "eest msk", 9: "jst kst", 10: "aest", 11: "aedt",
    }.items()
    for name in names.split()
}  # fmt: skip
_HALF = r" ?(?P<half>[ap])\.?m\b\.?"
_CLOCK = re.compile(
    r"(?<![\d:.])(?P<hour>\d\d?)(?:(?::|\.(?=\d\d ?[ap]\.?m\b))(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))(?:{_HALF})?"
)
# " -05:00" is an offset, and so is "-05:00" after seconds or in ISO 8601.
_END_OF_RANGE = re.compile(
    rf"(?:-| - | ?[–—] ?| to | bis )(?P<hour>\d\d?)(?::\d\d)?(?![\d:])(?:{_HALF})?"
)
_ZONE = re.compile(
    r"(?: uhr)? ?\(?(?:(?:utc|gmt) ?(?=[-+−])|(?=[-+−]\d\d:?\d\d)|"
    rf"(?P<name>{'|'.join(_ZONES)})\b)"
    r"(?(name)|(?P<sign>[-+−])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)"
)
_REACH = 30  # characters from the date


def with_time(day: datetime, rest: str) -> datetime:
    """The day at the first time in `rest`, which is in lower case; of a range, at its start.

    Raises ValueError for a time that no clock shows.
    """
    clock = _CLOCK.search(rest)
    if not clock or clock.start() >= _REACH:
        return day
    hour, half, end = int(clock["hour"]), clock["half"], clock.end()
    is_machine_made = clock["second"] or rest[: clock.start()] == "t"
    if not is_machine_made and (until := _END_OF_RANGE.match(rest, end)):
        end = until.end()
        if not half and hour % 12 <= int(until["hour"]) % 12:  # 2:30 - 4 pm
            half = until["half"]
    return day.replace(
        hour=hour % 12 + 12 * (half == "p") if half and hour <= 12 else hour,
        minute=int(clock["minute"] or 0),
        second=int(clock["second"] or 0),
        tzinfo=_zone(rest, end),
    )


def _zone(text: str, position: int) -> timezone | None:
    zone = _ZONE.match(text, position)
    if not zone:
        return None
    if zone["name"]:
        return timezone(timedelta(hours=_ZONES[zone["name"]]))
    offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
    return timezone(offset if zone["sign"] == "+" else -offset)
