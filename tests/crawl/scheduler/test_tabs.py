"""The limit on open browser tabs."""

from functools import partial
from types import SimpleNamespace

from batchscraper.crawl.scheduler.tabs import Tabs


def page(lane="browser", urgent=False):
    """A fetch, whose `on_answer` callbacks are called when it ends."""
    on_answer = []
    return SimpleNamespace(
        lane=lane,
        batch=SimpleNamespace(id=1, stored=SimpleNamespace(urgent=urgent)),
        scheduling=SimpleNamespace(has_tab=False),
        answer=SimpleNamespace(add_done_callback=on_answer.append),
        on_answer=on_answer,
    )


def test_each_lane_has_its_own_limit_and_a_page_keeps_its_tab():
    tabs, first = Tabs(2, on_free=list), page()
    assert [tabs.take(each) for each in (first, page(), page(), first)] == [True, True, False, True]
    assert [tabs.take(page("my-browser")) for _ in range(2)] == [True, False]
    assert tabs.take(page("http"))


def test_a_freed_tab_resumes_one_page_and_an_urgent_one_first():
    resumed = []
    tabs, holder = Tabs(1, on_free=list), page()
    tabs.take(holder)
    for name in ("bulk", "urgent"):
        tabs.wait(page(urgent=name == "urgent"), partial(resumed.append, name))
    assert not tabs.resume_one()
    holder.on_answer[0](None)
    assert resumed == ["urgent"]
