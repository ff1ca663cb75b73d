import os
import signal
import threading

import pytest

from batchscraper.crawl.browser import pool
from tests.support.browsers import descendants, fill, is_running, needs_browser, shell
from tests.support.runs import BATCHSCRAPER, Folder, finish, start, wait_for
from tests.support.site import HANG, Reply

pytestmark = needs_browser


@pytest.fixture
def stuck(site, tmp_path):
    """A command whose second page is in the browser, and waits for what only a later try gets."""
    site.routes |= {"/p1": shell(f"fetch('/api').then(() => {{{fill()}}})"), "/api": HANG}
    command = [*BATCHSCRAPER, "run", *site.urls(2), "--out", "out", "--retries", "0"]
    process = start([*command, "--timeout", "100"], tmp_path, start_new_session=True)
    wait_for(lambda: site.hits("/api"))
    site.routes["/api"] = Reply("ok")
    yield process
    process.kill()
    process.communicate()


def assert_all_end(processes):
    wait_for(lambda: not any(map(is_running, processes)))


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "run-driver", "--type=renderer"])
def test_a_killed_browser_driver_or_tab_costs_no_row_and_no_retry(stuck, tmp_path, victim):
    processes = descendants(stuck.pid)
    victims = [each for each, command in processes.items() if victim in command]
    for each in victims if "renderer" in victim else victims[:1]:
        os.kill(each, signal.SIGKILL)
    result = finish(stuck)
    assert (result.returncode, Folder(tmp_path / "out").outcomes) == (0, ["success"] * 2)
    assert "Traceback" not in result.stdout
    assert_all_end(processes)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_browser_and_resumes_with_the_render(stuck, site, tmp_path, how):
    processes, out = descendants(stuck.pid), Folder(tmp_path / "out")
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if how == signal.SIGINT else os.kill)(stuck.pid, how)
    result = finish(stuck)
    if how == signal.SIGINT:
        assert (result.returncode, out.outcomes[1]) == (130, "pending")
        assert "Traceback" not in result.stdout
    assert_all_end(processes)
    assert finish(start(stuck.args, tmp_path)).returncode == 0
    assert (out.outcomes, out.rows[1]["attempts"]) == (["success"] * 2, 2)
    assert len(site.hits("/p1")) == 3


def test_a_hung_driver_does_not_outlast_ctrl_c(stuck):
    processes = descendants(stuck.pid)
    (driver,) = (each for each, command in processes.items() if "run-driver" in command)
    os.kill(driver, signal.SIGSTOP)
    os.killpg(stuck.pid, signal.SIGINT)
    result = finish(stuck)
    assert (result.returncode, "Traceback" in result.stdout) == (130, False)
    assert_all_end(processes)


def test_a_driver_that_died_between_two_pages_is_replaced(crawl, site):
    def kill_driver_once(hit):
        if len(site.hits("/p1")) == 1:
            found = descendants(os.getpid()).items()
            (driver,) = (each for each, command in found if "run-driver" in command)
            os.kill(driver, signal.SIGKILL)
        return shell(fill())

    site.routes |= {"/p0": shell(fill()), "/p1": kill_driver_once}
    out = crawl(site.urls(2), lane="browser", per_host=1, retries=0)
    assert (out.outcomes, len(site.hits("/p1"))) == (["success"] * 2, 2)


def test_a_browser_is_replaced_after_its_share_of_pages(crawl, site, monkeypatch):
    monkeypatch.setattr(pool, "_PAGES_PER_BROWSER", 2)
    drivers, lock = set(), threading.Lock()

    def note_drivers(hit):
        with lock:
            found = descendants(os.getpid()).items()
            drivers.update(each for each, command in found if "run-driver" in command)
        return "ok"

    site.default = Reply(shell(f"fetch('/api').then(() => {{{fill()}}})"))
    site.routes["/api"] = note_drivers
    assert crawl(site.urls(3), lane="browser").outcomes == ["success"] * 3
    assert len(drivers) == 2
    assert not any(map(is_running, drivers))
