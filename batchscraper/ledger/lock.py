"""File locks on an output folder. Only one process at a time crawls for it or exports to it."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from batchscraper.model.errors import InputError

LOCK_NAME = ".ledger.lock"
_SUPERVISOR_LOCK_NAME = ".keeper.lock"
_EXPORT_LOCK_NAME = ".export.lock"
_SETUP_LOCK_NAME = ".setup.lock"


class FolderBusyError(InputError):
    """Another process holds the folder's lock."""


def lock_folder(folder: Path) -> AbstractContextManager[object]:
    """Take the folder's lock, or raise FolderBusyError. It is freed however the process ends."""
    lock = FileLock(folder / LOCK_NAME, thread_local=False)
    try:
        # A short wait, as is_busy() holds it briefly.
        return lock.acquire(timeout=0.2)
    except Timeout:
        raise FolderBusyError(
            f"{folder} is busy: another batchscraper is working in it. "
            "Wait for that one (stop it, if it is serve or mcp), or choose another folder."
        ) from None


def lock_supervisor(folder: Path) -> AbstractContextManager[object] | None:
    """Of the services that share a folder, the one that gets this keeps its crawler running."""
    try:
        return FileLock(folder / _SUPERVISOR_LOCK_NAME, thread_local=False).acquire(timeout=0)
    except Timeout:
        return None


def lock_setup(folder: Path) -> AbstractContextManager[object]:
    """Services that start together make the folder's ledger and secrets one at a time."""
    return FileLock(folder / _SETUP_LOCK_NAME)


def lock_export(folder: Path) -> AbstractContextManager[object]:
    """While a service holds the folder, it and commands write the folder's files one at a time."""
    return FileLock(folder / _EXPORT_LOCK_NAME)


def is_busy(folder: Path) -> bool:
    return _is_held(folder / LOCK_NAME)


def is_served(folder: Path) -> bool:
    """Whether `serve` or `mcp` is running on the folder."""
    return _is_held(folder / _SUPERVISOR_LOCK_NAME)


def _is_held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that cannot be written has no run in it
        return False
