"""Which folder a list gets, and when its batch is resumed."""

import time

import pytest

from batchscraper.crawl.opening import plan_for
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from tests.support.runs import write_list


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Open a run and leave it unfinished. Gives its folder's name and its batch's number."""
    monkeypatch.chdir(tmp_path)
    write_list(tmp_path / "list.txt", ["http://127.0.0.1:1/a"])

    def opened(urls="list.txt", **options):
        plan = plan_for(Options.parse({"urls": urls, **options}))
        with plan.resources:
            return plan.ledger.folder.name, plan.batch.id

    return opened


def test_the_same_list_and_contract_resume_under_a_new_pace(opened):
    assert opened() == opened(delay=3, per_host=1) == ("list", 1)


@pytest.mark.parametrize(
    ("options", "why"),
    [({"contract": "article"}, "contract has changed"), ({"resume": False}, "resume is false")],
)
def test_a_new_batch_says_why(opened, capsys, options, why):
    opened()
    assert opened(**options) == ("list", 2)
    assert why in capsys.readouterr().err


def test_a_changed_list_is_never_resumed(opened, tmp_path):
    opened()
    write_list(tmp_path / "list.txt", ["http://127.0.0.1:1/b"])
    assert opened(resume=True) == ("list", 2)


def test_yesterdays_batch_is_resumed_only_when_asked(opened, monkeypatch, capsys):
    opened()
    tomorrow = time.time() + 12.1 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert opened(resume=True) == ("list", 1)
    assert opened() == ("list", 2)
    assert "over 12 hours ago" in capsys.readouterr().err


def test_two_lists_never_share_a_default_folder(opened, tmp_path):
    (tmp_path / "other").mkdir()
    write_list(tmp_path / "other/list.txt", ["http://127.0.0.1:1/a"])
    lists = ["list.txt", "other/list.txt", "http://127.0.0.1:1/a", "http://127.0.0.1:1/b"]
    folders = [opened(urls) for urls in lists]
    assert len(set(folders)) == 4
    assert [opened(urls) for urls in lists] == folders


def test_resuming_asks_for_the_secrets_again(opened):
    secrets = {"header": "X-Key: s3cret\nAccept-Language: de", "proxy": "http://a:b@127.0.0.1:1"}
    opened(**secrets)
    with pytest.raises(InputError, match=r"Give them again: header x-key, proxy\."):
        opened()
    assert opened(**secrets) == ("list", 1)


def test_a_folder_with_someone_elses_results_is_refused(opened, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        opened(out=".")
    with pytest.raises(InputError, match="cannot be made"):
        opened(out="list.txt/out")
