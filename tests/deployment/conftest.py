import shutil
import threading

import pytest

from tests.support.runs import ROOT
from tests.support.scrapyd import Scrapyd
from tests.support.site import article


@pytest.fixture
def new_node(tmp_path):
    nodes = []

    def new_node(**options):
        nodes.append(Scrapyd(tmp_path / f"node-{len(nodes)}", **options))
        return nodes[-1]

    yield new_node
    for node in nodes:
        node.kill()


@pytest.fixture
def checkout(tmp_path):
    """A copy of what is built from."""
    copy = tmp_path / "checkout"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "batchscraper", copy / "batchscraper", ignore=ignored)
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


class Gate(threading.Event):
    """A route that answers only once the gate is set."""

    def __call__(self, hit):
        self.wait(170)
        return article(f"Kettle {hit.path}")


@pytest.fixture
def gate():
    yield (gate := Gate())
    gate.set()
