import tomllib
from pathlib import Path

import pytest

from batchscraper.model.outcomes import SUCCESS


def samples(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


WALLS = [(reason, page) for reason, pages in samples("walls.toml").items() for page in pages]
REAL = samples("real.toml")["pages"]


@pytest.mark.parametrize(("reason", "page"), WALLS)
def test_a_wall_sent_as_200_gets_its_reason(verdict, in_site, reason, page):
    assert verdict(page).reason == reason
    assert verdict(in_site(page)).reason == reason


@pytest.mark.parametrize("page", REAL)
def test_a_short_real_page_is_a_success(verdict, in_site, page):
    assert verdict(page) == SUCCESS
    assert verdict(in_site(page)) == SUCCESS


@pytest.mark.parametrize(("reason", "page"), [wall for wall in WALLS if wall[0] != "paywall"])
def test_a_notice_within_an_article_is_no_wall(verdict, in_site, prose, reason, page):
    notice = page.rpartition("</title>")[2].replace("h1>", "h3>")
    article = f"<title>The flood</title><h1>The flood</h1>{prose(3)}{notice}{prose(3)}"
    assert verdict(in_site(article)) == SUCCESS


def test_the_detail_quotes_the_evidence_and_says_what_to_do(verdict):
    assert verdict("<h1>Page not found</h1>").detail == (
        'The page does not exist (it is headed "Page not found"); '
        "correct the URL or take it off the list."
    )


def test_quoted_evidence_is_short_and_printable(verdict):
    detail = verdict(f"<p>Your IP has been blocked \x1b[2J\u202e{'very ' * 40}firmly</p>").detail
    assert detail.isprintable()
    assert len(detail) < 200


def test_an_error_page_full_of_suggestions_is_still_one(verdict, in_site, prose):
    page = f"<title>Page not found - Acme</title><h1>Page not found</h1>{prose(9)}"
    assert verdict(in_site(page)).reason == "soft_404"


def test_a_page_about_a_status_may_be_headed_by_it(verdict, prose):
    page = f"<title>404 Not Found - HTTP</title><h1>404 Not Found</h1>{prose(3)}"
    assert verdict(page, "/docs/status/404") == SUCCESS
    assert verdict(page, "/docs/colours").reason == "soft_404"


@pytest.mark.parametrize("path", ["/404", "/not-found", "/page-not-found"])
def test_a_bare_notice_is_one_at_any_address(verdict, path):
    assert verdict("<h1>Page not found</h1><p>Try the search.</p>", path).reason == "soft_404"


@pytest.mark.parametrize(
    "markup", ['<body class="site error404">', '<link rel="canonical" href="/404/">']
)
def test_an_error_template_is_known_in_any_language(verdict, markup):
    page = "<h1>Wps</h1><p>Does dim byd yma o gwbl.</p>"
    assert verdict(page) == SUCCESS
    assert verdict(markup + page).reason == "soft_404"


def test_a_hidden_error_template_is_not_shown(verdict):
    page = "<h1>Hours</h1><p>We open at nine.</p><div hidden><h2>Page not found</h2></div>"
    assert verdict(page) == SUCCESS


def test_a_word_shared_with_the_address_does_not_excuse_a_notice(verdict, prose):
    assert verdict(f"<h1>Page not found</h1>{prose(2)}", "/about/page").reason == "soft_404"


def test_tiny_honest_pages_are_successes_at_any_address(verdict):
    headings = ["Hello", "Page 1", "Kettle", "News", "Test 2", "Über uns", "Prices", "First", "B"]
    texts = ["", "Some text.", "This is the page.", "It costs 5 euros.", "Ein Satz.", "Body 3"]
    pages = [
        f"{title}<h1>{heading}</h1><p>{text}</p>"
        for heading in headings
        for text in texts
        for title in ("", f"<title>{heading}</title>", "<title>Site</title>")
    ]
    assert [page for page in pages if verdict(page) != SUCCESS] == []


def test_a_notice_under_a_plain_heading_is_found_amid_a_sites_text(verdict, in_site, prose):
    page = f"<h1>The flood</h1>{prose(4)}<p>Subscribe to continue reading.</p><h2>More</h2>"
    assert verdict(in_site(page + prose(2))).reason == "paywall"
