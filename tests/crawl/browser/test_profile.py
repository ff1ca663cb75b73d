import subprocess
import sys

from batchscraper.crawl.browser.profile import Profile

KILLED = "import os; from batchscraper.crawl.browser.profile import *; p = Profile(); os._exit(9)"


def test_a_new_profile_removes_an_abandoned_one_and_none_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    first = Profile()
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == 9
    assert len(list(tmp_path.iterdir())) == 2
    second = Profile()
    assert set(tmp_path.iterdir()) == {first.path, second.path}
    first.remove()
    second.remove()
    assert not list(tmp_path.iterdir())
