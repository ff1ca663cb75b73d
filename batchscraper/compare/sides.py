"""Choosing the two batches that `diff` compares."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from batchscraper.compare.diff import Comparison, Side
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError

_URLS_TO_RECOGNIZE = 100


@contextmanager
def compare(
    folder: Path,
    other: Path | None = None,
    uids: Sequence[str] = (),
    fields: Sequence[str] = (),
    min_change: str | None = None,
) -> Iterator[Comparison]:
    """Two batches of a folder, or one of each folder. Those that `uids` leaves open are the latest
    and the one before it."""
    if len(uids) > 2:
        raise InputError("diff compares two batches; give --batch once or twice.")
    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(folder, to_read=True))
        if other:
            sides = _one_of_each(stack.enter_context(Ledger(other, to_read=True)), ledger, uids)
        else:
            sides = sides_in(ledger, *uids)
        yield Comparison(sides[0], sides[1], fields, min_change)


def sides_in(ledger: Ledger, uid: str | None = None, other: str | None = None) -> list[Side]:
    """A batch and another of its ledger, by default the one before it. The older comes first."""
    batch = ledger.batch(uid)
    earlier = ledger.batch(other) if other else previous_batch(ledger, batch)
    if not earlier and uid:
        raise InputError(f"No batch before {uid} has its list; name the one to compare it with.")
    if not earlier:
        raise InputError(
            f"{ledger.folder} has only one batch of this list. Run the list again, or name "
            "another folder."
        )
    return [Side(ledger, each) for each in sorted((earlier, batch), key=lambda each: each.id)]


def previous_batch(ledger: Ledger, batch: Batch) -> Batch | None:
    """For a command's batch, the command's batch before it. A service is sent many lists, so for
    its batch this is the last one that has most of the URLs that it begins with."""
    submitted = ledger.submissions.of
    if submitted(batch.id):
        hashes = ledger.history.first_hashes(batch.id, _URLS_TO_RECOGNIZE)
        shared = {n: c for n, c in ledger.history.batches_with(hashes).items() if n < batch.id}
        most = max(shared.values(), default=0)
        alike = (ledger.batches.get(n) for n, count in reversed(shared.items()) if count * 2 > most)
        return next((each for each in alike if each and each.urgent == batch.urgent), None)
    earlier = (each for each in reversed(ledger.batches.all()) if each.id < batch.id)
    return next((each for each in earlier if not submitted(each.id)), None)


def previous_run(ledger: Ledger, batch: Batch) -> Batch | None:
    """The batch that `diff` would compare it with, unless that is plainly another list."""
    earlier = previous_batch(ledger, batch)
    if not earlier:
        return None
    hashes = set(ledger.history.first_hashes(batch.id, _URLS_TO_RECOGNIZE))
    shared = ledger.history.batches_with(list(hashes)).get(earlier.id, 0)
    is_same_file = batch.source == earlier.source != "service"
    return (
        earlier if is_same_file or 2 * shared >= max(1, min(len(hashes), earlier.total)) else None
    )


def _one_of_each(theirs: Ledger, ours: Ledger, uids: Sequence[str]) -> list[Side]:
    chosen: dict[Ledger, Batch] = {}
    for uid in uids:
        free = [each for each in (ours, theirs) if each not in chosen]
        ledger = next((each for each in free if each.batches.named(uid)), free[0])
        chosen[ledger] = ledger.batch(uid)
    sides = [Side(each, chosen.get(each) or each.latest_batch()) for each in (theirs, ours)]
    return sorted(sides, key=lambda side: side.batch.created_at)
