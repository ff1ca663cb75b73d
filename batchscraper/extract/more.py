"""What a row says of a rendered page on which more would load."""

import json

from batchscraper.model.capture import MORE_HEADER, Capture
from batchscraper.model.outcomes import SUCCESS, Outcome
from batchscraper.model.reading import Note, Reading
from batchscraper.model.reasons import Status

_NO_FRAME = "A frame is left out, as it failed, or robots.txt or the address guard refused it."
_HOW = {
    "scroll": ("still grows when it is scrolled", {"type": "scroll"}),
    "click": ("has a button that loads more", {"type": "click", "selector": "SELECTOR"}),
}


def note_more(reading: Reading, capture: Capture) -> None:
    more = None if capture.lane == "http" else capture.headers.get(MORE_HEADER)
    if more == "frame":
        reading.warnings.append(Note(path="markdown", code="frame_left_out", message=_NO_FRAME))
    if not (how := _HOW.get(more or "")):
        return
    actions = json.dumps([how[1] | {"repeat": 100}])
    detail = f"The page {how[0]}; to get the rest, run with actions={actions}."
    # Below one product's price, what goes on loading is other products.
    if reading.outcome == SUCCESS and (reading.data or {}).get("price") is None:
        reading.outcome = Outcome.of(Status.PARTIAL, "more_to_load", detail)
    else:
        reading.warnings.append(Note(path="markdown", code="more_to_load", message=detail))
