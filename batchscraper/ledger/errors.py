"""Disk and database errors, as messages for the user."""

import errno

import apsw

from batchscraper.model.errors import CommandError

LedgerError = apsw.Error


def disk_error(error: OSError | LedgerError) -> CommandError:
    no_space = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    is_full = no_space or isinstance(error, apsw.FullError)
    cause = "The disk is full" if is_full else f"The disk could not be used ({error})"
    return CommandError(f"{cause}. Nothing is lost: fix that, and run the same command again.")
