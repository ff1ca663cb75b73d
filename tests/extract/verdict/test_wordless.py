"""Walls in Welsh, of which the phrasebook has no word."""

import pytest

from batchscraper.model.outcomes import SUCCESS

NOTICE = "<h1>Wel, dyma ni</h1><p>Does dim i'w weld yma heddiw.</p>"
TITLE = "<title>Acme</title>"


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (f"<div class='error-404 wide'>{NOTICE}</div>", "soft_404"),
        (f"<div id='maintenance_page'>{NOTICE}</div>", "maintenance"),
        (f"<div class='age-gate'>{NOTICE}</div>", "consent_wall"),
        (f"<img src='/art/not-found.3f2a.svg'>{NOTICE}<a href='/cy/'>Hafan</a>", "soft_404"),
        (f"{NOTICE}<p>203.0.113.9, 8f2c61d0a9b34e77</p>", "access_denied"),
    ],
)
def test_a_notice_is_known_by_how_it_is_built(verdict, in_site, prose, page, reason):
    assert verdict(TITLE + page).reason == reason
    assert verdict(in_site(TITLE + page)).reason == reason
    assert verdict(TITLE + page + prose(3)) == SUCCESS


def test_weak_signs_are_not_enough(verdict):
    assert verdict(f"{TITLE}{NOTICE}<a href='/'>Hafan</a>") == SUCCESS


def test_a_page_may_be_named_after_what_the_list_asked_for(verdict):
    page = f"{TITLE}<div class='page-404'>{NOTICE}</div>"
    assert verdict(page).reason == "soft_404"
    assert verdict(page, "/rooms/page-404") == SUCCESS
    assert verdict(page, "/notes/wel-dyma-ni") == SUCCESS


@pytest.mark.parametrize("line", ["<p>Yn llwytho…</p>", "<p class='splash'>Arhoswch eiliad</p>"])
def test_a_lone_line_of_waiting_is_a_shell(verdict, line):
    assert verdict(f"{line}<script src='/app.js'></script>").reason == "needs_browser"


def test_a_notice_that_fills_the_main_element_outweighs_the_text_around_it(verdict, in_site, prose):
    page = f"{TITLE}<main><h1>{{}}</h1></main><div>{prose(40)}</div>"
    assert verdict(in_site(page.format("Page not found"))).reason == "soft_404"
    assert verdict(in_site(page.format("The flood"))) == SUCCESS


@pytest.mark.parametrize(
    "page",
    [
        "<title>Oak stool</title><h1>Oak stool</h1><img src='/not-found.png'><a href='/'>Home</a>",
        f"{TITLE}<h1>Llythyr</h1><p>Un bob mis.</p><form><input type='email'>"
        "<div class='g-recaptcha' data-sitekey='k'></div></form>",
        f"{TITLE}<h1>Llynnoedd</h1><p>Mae tri llyn yma. <a href='/login'>Mewn</a></p>",
    ],
    ids=["missing photo", "newsletter's captcha", "link to a login"],
)
def test_a_real_page_may_have_one_part_of_a_wall(verdict, page):
    assert verdict(page) == SUCCESS
