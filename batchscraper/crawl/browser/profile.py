"""A browser's profile. No page is opened in it: it holds the preferences that tabs inherit."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from filelock import FileLock

_PREFIX = "batchscraper-tabs-"
_LOCK_NAME = "in-use.lock"
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----(.*?)-----END", re.DOTALL)
_NO_PRELOADING = 2


class Profile:
    """A temporary folder. One whose process was killed is removed when the next is made."""

    def __init__(self) -> None:
        _remove_abandoned()
        self.path = Path(mkdtemp(prefix=_PREFIX))
        # The system frees the lock when its process ends, however it ends.
        self._lock = FileLock(self.path / _LOCK_NAME, thread_local=False)
        self._lock.acquire()
        _write_preferences(self.path / "Default")

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)


def _remove_abandoned() -> None:
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it is in use, or another user's
            # Without its preferences, it may be so new that it is not locked yet.
            if not folder.is_symlink() and (folder / "Default").is_dir():
                with FileLock(folder / _LOCK_NAME, timeout=0):
                    pass  # Windows cannot remove it while it is held
                shutil.rmtree(folder)


def _write_preferences(folder: Path) -> None:
    trusted = ""
    with suppress(KeyError, OSError):
        trusted = Path(os.environ["SSL_CERT_FILE"]).read_text("latin-1")
    preferences = {
        # What the policy CACertificates sets; Chromium itself ignores SSL_CERT_FILE.
        "certificates": {
            "ca_certificates": ["".join(each.split()) for each in _CERTIFICATE.findall(trusted)]
        },
        # A preloaded page would be requested without a look at robots.txt.
        "net": {"network_prediction_options": _NO_PRELOADING},
    }
    folder.mkdir()
    (folder / "Preferences").write_text(json.dumps(preferences))
