"""Builds the egg that Scrapyd runs: this package with its data files, however it was installed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from batchscraper import __version__

_SETTINGS_MODULE = "batchscraper_egg"
# Scrapyd puts an egg last on the path, where the batchscraper that brought the node its
# dependencies would hide it. This module has a name of its own, so it is found all the same.
_SETTINGS = """\
import contextlib
import os
import sys

_egg = os.path.dirname(os.path.abspath(__file__))
sys.path.insert(0, _egg)
# It may hold secrets, and Scrapyd stores it for all to read. This first runs during the upload.
if os.path.isfile(_egg):
    with contextlib.suppress(OSError):
        os.chmod(_egg, 0o600)

from batchscraper.settings import *

globals().update({overrides!a})
"""


@contextmanager
def writing_egg(file: IO[bytes], settings: Mapping[str, Any]) -> Iterator[ZipFile]:
    """Write the egg, with `settings` over the project's. The caller may add files of its own."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as egg:
        metadata = f"Metadata-Version: 1.1\nName: batchscraper-egg\nVersion: {__version__}\n"
        egg.writestr("EGG-INFO/PKG-INFO", metadata)
        egg.writestr("EGG-INFO/entry_points.txt", f"[scrapy]\nsettings = {_SETTINGS_MODULE}\n")
        egg.writestr(f"{_SETTINGS_MODULE}.py", _SETTINGS.format(overrides=dict(settings)))
        _add(egg, files("batchscraper"), "batchscraper")
        yield egg


def _add(egg: ZipFile, folder: Traversable, name: str) -> None:
    for child in folder.iterdir():
        if child.is_file():
            egg.writestr(f"{name}/{child.name}", child.read_bytes())
        elif child.name != "__pycache__":
            _add(egg, child, f"{name}/{child.name}")
