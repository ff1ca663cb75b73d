import pytest

from batchscraper.compare.changes import changed_fields, least_change
from batchscraper.compare.differences import text_difference
from batchscraper.model.errors import InputError

PAN, POT, WOK = ({"title": t, "url": f"/{t}", "price": 5} for t in ("pan", "pot", "wok"))
SMALL, LARGE = ({"url": "/shirt", "size": size, "price": 5} for size in "SL")


def places(old, new, least="0"):
    return changed_fields({"x": old}, {"x": new}, ["x"], least_change(least)).get("x", [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([PAN, POT], [WOK, PAN, POT], [("x[/wok]", None, WOK)]),
        ([PAN, POT], [POT, PAN], []),
        ([PAN, POT], [POT | {"price": 6}, PAN], [("x[/pot].price", 5, 6)]),
        ([PAN, POT], [PAN, WOK], [("x[/wok]", None, WOK), ("x[/pot]", POT, None)]),
        ([SMALL, LARGE], [LARGE | {"price": 4}, SMALL], [("x[L].price", 5, 4)]),
        ([SMALL, LARGE], [LARGE], [("x[S]", SMALL, None)]),
        (["a", "b"], ["c", "a", "b"], [("x[]", None, "c")]),
        (["a"], ["a", "a"], [("x[]", None, "a")]),
        (None, [PAN], [("x[/pan]", None, PAN)]),
        ([{"by": "A", "at": "17 hours ago"}], [{"by": "A", "at": "1 day ago"}], []),
    ],
)
def test_members_are_matched_by_identity(old, new, expected):
    assert places(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new", "is_change"),
    [
        ("Posted 17 hours ago", "Posted 1 day ago", False),
        ("about an hour ago", "Yesterday", False),
        ("5m ago", "2d ago", False),
        ("vor 3 Stunden", "vor einem Tag", False),
        ("il y a 2 heures", "il y a 1 jour", False),
        ("Ships in 2 days", "Ships in 9 days", True),
        ("3 sold, 2 hours ago", "4 sold, 5 hours ago", True),
        ("2 days ago", "Sold out", True),
    ],
)
def test_the_passing_of_time_is_no_change(old, new, is_change):
    assert bool(places(old, new)) == is_change


def test_a_text_difference_leaves_out_lines_that_only_aged():
    assert text_difference("", "2 hours ago\nOld", "1 day ago\nNew")[1:] == ("Old", "New")


@pytest.mark.parametrize(
    ("old", "new", "least", "is_change"),
    [
        (100, 95, "5%", True),
        (100, 104.99, "5 %", False),
        (19.99, 19.49, "0.5", True),
        (19.99, 19.5, "0,50", False),
        (0, 0.01, "50%", True),
        (5, None, "50%", True),
        (True, False, "5", True),
        ([PAN], [PAN | {"price": 5.1}], "5%", False),
    ],
)
def test_the_least_change(old, new, least, is_change):
    assert bool(places(old, new, least)) == is_change


@pytest.mark.parametrize("text", ["", "-5", "nan", "5%%", "1,000", "five"])
def test_a_bad_least_change_is_refused(text):
    with pytest.raises(InputError, match="percentage"):
        least_change(text)
