"""Disk and database errors, as messages for the user."""

import errno
from traceback import walk_tb

import apsw

from batchscraper.model.errors import CommandError

LedgerError = apsw.Error

HOW_TO_CARRY_ON = (
    "The exported files are as they were. To carry on, restore ledger.sqlite from a backup, or "
    "run the list into another folder with --out."
)


class DamagedLedgerError(CommandError):
    """The ledger's file is corrupt, so running the command again will not help."""

    def __init__(self) -> None:
        super().__init__(f"The ledger is damaged (its file is corrupt). {HOW_TO_CARRY_ON}")


def is_damage(error: BaseException) -> bool:
    """SQLite checks its structure, but not the text in it."""
    if isinstance(error, UnicodeDecodeError):
        modules = (frame.f_globals.get("__package__") for frame, _ in walk_tb(error.__traceback__))
        return __package__ in modules
    return isinstance(error, DamagedLedgerError | apsw.CorruptError | apsw.NotADBError)


def disk_error(error: OSError | LedgerError) -> CommandError:
    if is_damage(error):
        return DamagedLedgerError()
    number = getattr(error, "errno", None)
    if number in (errno.ENOSPC, errno.EDQUOT) or isinstance(error, apsw.FullError):
        cause = "The disk is full"
    elif number in (errno.EMFILE, errno.ENFILE):
        cause = "The limit on open files is too low (see ulimit -n)"
    else:
        cause = f"The disk could not be used ({error})"
    return CommandError(f"{cause}. Nothing is lost: fix that, and run the same command again.")
