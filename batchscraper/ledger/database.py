"""The SQLite connection, and the migrations that bring a file to the current format."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from importlib.resources import files
from pathlib import Path

import apsw

from batchscraper.ledger.errors import HOW_TO_CARRY_ON
from batchscraper.model.errors import InputError

# Format n is reached by running schema-n.sql on format n - 1. A released script never changes.
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"BSCR")

_LOCK_POLL_SECONDS = 0.001
_LOCK_POLLS = 60_000
_LOG_BLOCKS = 8000  # a log of this many is copied into the file
_PART_OF_OUTER = nullcontext()


def _wait_for_lock(polls: int) -> bool:
    """Busy handler. SQLite's own sleeps up to 100 ms, and misses the gaps between commits."""
    time.sleep(_LOCK_POLL_SECONDS)
    return polls < _LOCK_POLLS


def _checkpoint(filename: str) -> None:
    """If it fails, as on a full disk, the next commit tries again."""
    with suppress(apsw.Error), closing(apsw.Connection(filename, apsw.SQLITE_OPEN_READWRITE)) as db:
        db.pragma("wal_checkpoint", "passive")


class Database(apsw.Connection):
    """The connection to a ledger, which migrates the file when it opens it."""

    _checkpointing: threading.Thread | None = None

    def __init__(self, path: Path) -> None:
        super().__init__(*self._address(path), statementcachesize=200)
        self.set_busy_handler(_wait_for_lock)
        # Else a statement is planned anew whenever a limit or a range is bound to it.
        self.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        try:
            self._prepare(path)
        except (apsw.NotADBError, apsw.CorruptError):
            self.close()
            raise InputError(f"{path} is damaged or is not a ledger. {HOW_TO_CARRY_ON}") from None
        except BaseException:
            self.close()
            raise

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing. It takes the write lock at once, as other processes may write too."""
        return _PART_OF_OUTER if self.in_transaction else self._outer_transaction()

    @contextmanager
    def _outer_transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            # On a full disk SQLite may already have rolled back.
            if self.in_transaction:
                self.execute("ROLLBACK")

    @contextmanager
    def durable_transaction(self) -> Iterator[None]:
        """A transaction that, with all before it, survives a power cut once it has ended."""
        self.pragma("synchronous", "full")
        try:
            with self.transaction():
                yield
        finally:
            self.pragma("synchronous", "normal")

    @contextmanager
    def long_transaction(self) -> Iterator[None]:
        """A transaction whose log, if it is long, is copied into the file by another thread."""
        self.pragma("wal_autocheckpoint", 0)
        try:
            with self.transaction():
                yield
        finally:
            self.pragma("wal_autocheckpoint", _LOG_BLOCKS)
        if Path(self.filename_wal).stat().st_size > _LOG_BLOCKS * self.pragma("page_size"):
            self._checkpointing = threading.Thread(target=_checkpoint, args=[self.filename])
            self._checkpointing.start()

    def close(self, force: bool = False) -> None:
        if self._checkpointing:
            self._checkpointing.join()
        super().close(force)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that all see the same moment. It holds up no writer."""
        with self:
            yield

    def _address(self, path: Path) -> tuple[str, int]:
        """The name and the flags to open the file with."""
        return str(path), apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE

    def _check_format(self, path: Path) -> int:
        """The file's format, 0 if it is empty. Raises InputError for one that cannot be read."""
        version, application, tables = self.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_user_version, pragma_application_id"
        ).get
        if tables and application != APPLICATION_ID:
            raise InputError(f"{path} is not a batchscraper ledger; choose another folder.")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {version}, and this batchscraper reads up to "
                f"{FORMAT_VERSION}; upgrade batchscraper."
            )
        return int(version)

    def _prepare(self, path: Path) -> None:
        version = self._check_format(path)
        if not version:
            self.pragma("auto_vacuum", "incremental")
        self.pragma("journal_mode", "wal")
        # A killed process loses nothing; a power cut loses only the last moments.
        self.pragma("synchronous", "normal")
        self.pragma("wal_autocheckpoint", _LOG_BLOCKS)
        self.pragma("journal_size_limit", 64 * 2**20)
        self.pragma("cache_size", -16_000)
        if version < FORMAT_VERSION:
            self._migrate()

    def _migrate(self) -> None:
        with self.transaction():
            for version in range(self.pragma("user_version") + 1, FORMAT_VERSION + 1):
                self.execute((files(__package__) / f"schema-{version}.sql").read_text("utf-8"))
            self.pragma("user_version", FORMAT_VERSION)
            self.pragma("application_id", APPLICATION_ID)


class Queries:
    """Base class for the queries on one subject. Only `Ledger` and other queries build one."""

    def __init__(self, db: Database) -> None:
        self._db = db
