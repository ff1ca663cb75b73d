"""Join the folders of a list's shards into one ordinary folder."""

from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from hashlib import sha256
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.opening import RESUME_HOURS, make_folder
from batchscraper.crawl.ramp import shortfall
from batchscraper.export.folder import write_folder
from batchscraper.export.summary import summarize
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.lock import lock_folder
from batchscraper.ledger.merging import shards_disagree
from batchscraper.lists.shards import Shard
from batchscraper.lists.spool import entries_in
from batchscraper.model.batch import Batch, Ramp, StageResult
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.options import Options

_MISSING_SHOWN = 20


class _Part(NamedTuple):
    shard: Shard
    folder: Path
    batch: Batch
    granted: list[str]

    @property
    def must_match(self) -> dict[str, Any]:
        """What all shards of a batch have in common, keyed by its name in an error."""
        options = Options.parse(self.batch.options)
        return {
            "lists": self.batch.list_digest,
            "contracts": self.batch.contract,
            "numbers of shards": self.shard.of,
            **{f"values of {name}": value for name, value in options.reading.items()},
        }


def merge(out: Path, folders: Sequence[Path]) -> ExitCode:
    """Merge each folder's latest batch into `out`. Any InputError comes before it is touched."""
    if _holds_a_shard(out):
        raise InputError(f"{out} holds a shard; name a folder for the whole first, then the parts.")
    parts = _checked_parts(folders)
    starts = [part.batch.created_at for part in parts]
    if max(starts) - min(starts) > RESUME_HOURS * 3600:
        oldest = parts[starts.index(min(starts))].folder
        say(f"Warning: {oldest} was started over {RESUME_HOURS} hours before another part.")
    make_folder(out)
    with lock_folder(out):
        return _merge(out, parts)


def merge_into_locked(out: Path, folders: Sequence[Path]) -> ExitCode:
    """As merge(), for a caller that holds the lock of `out`."""
    return _merge(out, _checked_parts(folders))


def _holds_a_shard(folder: Path) -> bool:
    if not (folder / LEDGER_NAME).exists():
        return False
    with Ledger(folder) as ledger:
        batch = ledger.batches.latest()
    return batch is not None and "shard" in batch.options


def _checked_parts(folders: Sequence[Path]) -> list[_Part]:
    """The folders' batches in the order of shards. Raises InputError unless they make a whole."""
    parts = sorted(map(_read_part, folders), key=lambda part: part.shard)
    _check_same_batch(parts)
    _check_complete(parts)
    return parts


def _check_same_batch(parts: list[_Part]) -> None:
    first = parts[0]
    for before, part in pairwise(parts):
        for what, value in part.must_match.items():
            if value != first.must_match[what]:
                raise InputError(f"{first.folder} and {part.folder} come from different {what}.")
        if part.shard == before.shard:
            raise InputError(f"{before.folder} and {part.folder} both hold shard {part.shard}.")


def _check_complete(parts: list[_Part]) -> None:
    first = parts[0]
    if count := first.shard.of - len(parts):
        given, of = {part.shard.number for part in parts}, first.shard.of
        missing = (f"{number}/{of}" for number in range(1, of + 1) if number not in given)
        more = f" and {count - _MISSING_SHOWN:,} more" if count > _MISSING_SHOWN else ""
        raise InputError(f"Missing shards: {', '.join(islice(missing, _MISSING_SHOWN))}{more}.")
    for part in parts:
        if not part.batch.finished_at:
            raise InputError(
                f"Shard {part.shard} in {part.folder} is not finished; its command carries it on."
            )
    if sum(part.batch.total for part in parts) != entries_in(first.batch.list_digest):
        raise shards_disagree()


def _read_part(folder: Path) -> _Part:
    with Ledger(folder) as ledger:
        batch = ledger.latest_batch()
        if "shard" not in batch.options:
            raise InputError(
                f"The latest batch in {folder} is not a shard; it ran without --shard."
            )
        shard = Shard.parse(batch.options["shard"])
        return _Part(shard, folder, batch, ledger.batches.granted(batch))


def _merge(out: Path, parts: list[_Part]) -> ExitCode:
    with Ledger(out, create=True) as ledger:
        # After an interrupted merge, a second copy would hide the day's changes from `diff`.
        whole = ledger.batches.latest()
        if whole and whole.uid == _uid_of(parts):
            say(f"These parts are the latest batch in {out} already; writing its files again.")
        else:
            whole = _join(ledger, parts)
        report = write_folder(ledger, whole)
        say(f"Merged the shards into {out / 'results.jsonl'} and the files beside it.")
        say(summarize(ledger, whole, report))
        if below := shortfall(ledger, ActiveBatch(whole)):
            say(below)
    return ExitCode.BELOW_VALID_RATE if below else ExitCode.FINISHED


def _uid_of(parts: list[_Part]) -> str:
    """The merged batch's id, which changes only if a part is retried or reprocessed."""
    states = [(part.batch.uid, part.batch.finished_at) for part in parts]
    return f"batch_{sha256(repr(states).encode()).hexdigest()[:16]}"


def _join(ledger: Ledger, parts: list[_Part]) -> Batch:
    batches, whole = [part.batch for part in parts], _whole(parts)
    with ledger.transaction(), closing(_sources(parts)) as sources:
        ledger.batches.create(whole, [], {each for part in parts for each in part.granted})
        if not ledger.batches.named(uid := _uid_of(parts)):
            whole.uid = uid
        whole.total = sum(batch.total for batch in batches)
        whole.created_at = min(batch.created_at for batch in batches)
        whole.wall_ms = max(batch.wall_ms for batch in batches)  # they ran side by side
        reasons = [batch.stop_reason for batch in batches if batch.stop_reason]
        whole.stop_reason = "gate" if "gate" in reasons else next(iter(reasons), None)
        ledger.merging.join(whole, sources)
        ledger.last_good.check_merged(whole)
        ledger.batches.save_settings(whole)
        ledger.batches.finish(whole)
    return whole


def _sources(parts: list[_Part]) -> Generator[tuple[Ledger, Batch], None, None]:
    """Open the parts one at a time, each in a snapshot, as a retry may be starting in it."""
    for part in parts:
        with Ledger(part.folder) as ledger, ledger.snapshot():
            if ledger.batches.get(part.batch.id) != part.batch:
                raise InputError(f"{part.folder} changed during the merge; merge again.")
            yield ledger, part.batch


def _whole(parts: list[_Part]) -> Batch:
    """The first shard's options, with every private network and header that any shard had."""
    first, batches = parts[0], [part.batch for part in parts]
    options = {name: value for name, value in first.batch.options.items() if name != "shard"}
    for name in ("allow_private", "header"):
        if values := [value for batch in batches for value in batch.options.get(name, [])]:
            options[name] = list(dict.fromkeys(values))
    return Batch(
        first.batch.name.removesuffix(first.shard.suffix),
        first.batch.source,
        first.batch.list_digest,
        first.batch.contract,
        options,
        sorted({name for batch in batches for name in batch.withheld}),
        ramp=_joined_ramp([batch.ramp for batch in batches]),
        spider=first.batch.spider,
    )


def _joined_ramp(ramps: list[Ramp]) -> Ramp:
    joined = Ramp(released=max(ramp.released for ramp in ramps))
    results = [result for ramp in ramps for result in ramp.results]
    for stage in sorted({result["stage"] for result in results}):
        alike = [result for result in results if result["stage"] == stage]
        reasons = sum((Counter(result["by_reason"]) for result in alike), Counter[str]())
        joined.results.append(
            StageResult(
                stage=stage,
                rows=sum(result["rows"] for result in alike),
                valid=sum(result["valid"] for result in alike),
                by_reason=dict(reasons.most_common()),
                passed=all(result["passed"] for result in alike),
            )
        )
    return joined
