import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batchscraper.net.robots import ALLOW_ALL, MAX_ROBOTS_BYTES, Rules
from batchscraper.net.robots_policy import on_response

AGENT = "batchscraper/1.0 (unlike otherbot)"


def allows(robots, path):
    body = robots if isinstance(robots, bytes) else robots.encode()
    return Rules.parse(body, AGENT).allows(f"https://shop.example{path}")


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Disallow: /a", "/about", False),
        ("Disallow: /a", "/About", True),
        ("Disallow:", "/a", True),
        ("Disallow: /", "", False),
        ("Disallow: /", "/robots.txt", True),
        ("Disallow: /a\nAllow: /a/b", "/a/b/c", True),
        ("Allow: /a\nDisallow: /a/b", "/a/b/c", False),
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("Disallow: /\nAllow: /shop/index.html", "/shop/", False),
        ("Disallow: /*.pdf$", "/a.pdf.pdf", False),
        ("Disallow: /*.pdf$", "/a.pdf?page=2", True),
        ("Disallow: /*.pdf$", "/a.pdf#page=2", False),
        ("Disallow: /*?", "/a?", False),
        ("Disallow: /*?", "/a%3Fb", True),
        ("Disallow: /?sort=", "?sort=up", False),
        ("Disallow: /größe", "/gr%c3%b6%c3%9fe", False),
        ("Disallow: /%7Eann", "/~ann", False),
        ("Disallow: /a/b", "/a%2Fb", True),
        ("Disallow: /a%2fb", "/a%2Fb", False),
        ("Disallow: /a%2Ab", "/a*b", False),
        ("Disallow: /a%2Ab", "/axb", True),
        ("Disallow: /a%24", "/a$b", False),
        ("Disallow: /go?to=https://b", "/go?to=https%3A%2F%2Fb", False),
        ("Disallow: /*to=%2F", "/go?to=%2Fcart", False),
        ("disallow : /a # old", "/a", False),
        ("Disallow /a", "/a", False),
        ("# Disallow: /a", "/a", True),
    ],
)
def test_rule_matching(rules, path, allowed):
    assert allows(f"User-agent: *\n{rules}", path) is allowed


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        ("User-agent: BatchScraper/2\nDisallow: /", False),
        ("User-agent: otherbot\nDisallow: /", True),
        ("User-agent: batch\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: batchscraper\nDisallow: /x", True),
        ("User-agent: *\nDisallow: /\nUser-agent: batchscraper", True),
        ("User-agent: batchscraper\n\nSitemap: /s\nUser-agent: b\nDisallow: /", False),
        (
            "User-agent: *\nDisallow: /x\nUser-agent: b\nAllow: /\nUser-agent: *\nDisallow: /a",
            False,
        ),
        ("User-agent: *\nDisallow:\nUser-agent: b\nDisallow: /", True),
        ("Disallow: /\nUser-agent: *", True),
        ("\ufeffUser-agent: *\r\nDisallow: /\r\n", False),
        ("User-agent: *\rDisallow: /\r", False),
        (b"# caf\xe9\nUser-agent: *\nDisallow: /", False),
    ],
)
def test_choice_of_group(robots, allowed):
    assert allows(robots, "/a") is allowed


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("2", 2), ("0.5", 0.5), ("10s", 10), ("86400", 86400), ("-1", None), ("inf", None)],
)
def test_crawl_delay(value, seconds):
    robots = f"User-agent: *\nCrawl-delay: {value}\n"
    assert Rules.parse(robots.encode(), AGENT).crawl_delay == seconds


def test_another_crawlers_delay_is_not_ours():
    robots = b"User-agent: *\nCrawl-delay: 1\n\nUser-agent: slowbot\nCrawl-delay: 30\n"
    assert Rules.parse(robots, AGENT).crawl_delay == 1


def test_the_size_limit_drops_a_cut_rule_and_all_after_it():
    start = "User-agent: *\nDisallow: /a\n".ljust(MAX_ROBOTS_BYTES - len("\nAllow: /a"), "#")
    robots = start + "\nAllow: /about\nDisallow: /b\n"
    assert not allows(robots, "/a")
    assert allows(robots, "/b")


def test_many_wildcards_do_not_backtrack():
    assert allows("User-agent: *\nDisallow: /" + "*a" * 200 + "b", "/" + "a" * 4000)


def test_a_search_too_large_to_make_counts_as_a_refusal():
    robots = "User-agent: *\n" + "".join(f"Disallow: /*aaa{n}\n" for n in range(5000))
    assert allows(robots, "/" + "a" * 200)
    assert not allows(robots, "/" + "a" * 8000)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab/*", max_size=6), st.booleans(), st.text("ab/", max_size=8))
def test_wildcards_mean_what_a_regular_expression_means(pattern, anchored, path):
    end = "$" * anchored
    matches = re.match(f"/{pattern.replace('*', '.*')}{end}", f"/{path}")
    assert allows(f"User-agent: *\nDisallow: /{pattern}{end}", f"/{path}") == (not matches)


def test_the_status_decides_whether_the_body_counts():
    body = b"User-agent: *\nDisallow: /"
    assert not on_response(200, {}, body, AGENT).allows("https://shop.example/a")
    for status in (301, 401, 403, 404):
        assert on_response(status, {}, body, AGENT) is ALLOW_ALL
    for status in (429, 500, 503, 999):
        assert on_response(status, {}, body, AGENT).reason == "robots_unreachable"
