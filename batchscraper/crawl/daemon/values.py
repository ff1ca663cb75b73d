"""Carries the values that a caller's actions fill in to the crawler, past the ledger.

The process that takes the request need not be the crawler's parent, so no pipe joins them. A file
that only its owner can read does, and the crawler removes it as it takes the batch on.
"""

import os
from pathlib import Path

from batchscraper.model.actions import ACTIONS, Action
from batchscraper.model.batch import Batch


def leave_actions(folder: Path, batch: Batch, actions: tuple[Action, ...]) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with os.fdopen(os.open(_path(folder, batch), flags, 0o600), "wb") as file:
        file.write(ACTIONS.dump_json(actions))


def collect_actions(folder: Path, batch: Batch) -> tuple[Action, ...]:
    """Empty if there are none, or an earlier crawler has had them."""
    path = _path(folder, batch)
    try:
        return ACTIONS.validate_json(path.read_bytes())
    except (OSError, ValueError):
        return ()
    finally:
        path.unlink(missing_ok=True)


def _path(folder: Path, batch: Batch) -> Path:
    return folder / f".{batch.uid}.actions"
