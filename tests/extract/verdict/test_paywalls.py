import pytest

from batchscraper.model.outcomes import SUCCESS

HEAD = "<title>The flood</title><h1>The flood</h1>"
NOT_FREE = """<script type="application/ld+json">
{"@type": "NewsArticle", "isAccessibleForFree": "False"}</script>"""


@pytest.mark.parametrize(
    "barrier",
    [
        "<p>Subscribe now to continue reading.</p>",
        "<p>To read the full story, <a href='/in'>sign in</a> or subscribe.</p>",
        "<a href='/offers'>Jetzt abonnieren und weiterlesen</a>",
        "<p>Il vous reste 80% de cet article à lire.</p>",
        "<p>この記事は有料会員限定です。</p>",
        "<div role='dialog'><p>You have reached your limit of free articles.</p></div>",
        "<p>Wedi'r llifogydd mawr, penderfynodd y cyngor y byddai angen …<div id=paywall></div>",
        NOT_FREE,
    ],
)
def test_an_opening_before_a_paywall_is_partial(verdict, in_site, prose, barrier):
    outcome = verdict(in_site(f"{HEAD}{prose(2)}{barrier}"))
    assert (outcome.status, outcome.reason) == ("partial", "paywall")


@pytest.mark.parametrize("name", ["paywall", "box"])
def test_a_long_opening_is_partial_too(verdict, in_site, prose, name):
    barrier = f'<div class="{name}"><p>This post is for paid subscribers.</p></div>'
    assert verdict(in_site(f"{HEAD}{prose(40)}{barrier}")).status == "partial"


def test_a_headline_alone_is_blocked(verdict):
    outcome = verdict(f"{HEAD}<p>This article is for subscribers only.</p>")
    assert (outcome.status, outcome.reason) == ("blocked", "paywall")


@pytest.mark.parametrize(
    "extra",
    [
        NOT_FREE,
        '<div class="paywall" hidden><p>Subscribe to continue reading.</p></div>',
        "<p>Subscribe to our newsletter to get stories like this one.</p>",
    ],
)
def test_a_whole_article_from_a_paid_site_is_a_success(verdict, in_site, prose, extra):
    assert verdict(in_site(f"{HEAD}{prose(7)}{extra}")) == SUCCESS


def test_a_notice_that_the_text_runs_past_stops_nobody(verdict, prose):
    page = f"{HEAD}{prose(1)}<p class='paywall'>Subscribe to continue reading.</p>{prose(8)}"
    assert verdict(page) == SUCCESS


def test_an_offer_under_a_short_opening_is_a_paywall(verdict, prose):
    offer = "<h2>Alt innhold</h2><p>Kun 5 kr.</p><p>Allerede abonnent?</p>"
    headline = "<h1>The flood closes three more schools</h1>"
    assert verdict(f"{headline}{prose(2)}{offer}").status == "partial"
    assert verdict(f"{headline}{prose(7)}{offer}") == SUCCESS


def test_a_newsletters_dialog_over_a_short_post_is_no_paywall(verdict, prose):
    offer = "<p>Subscribe now to keep reading and get access to the full archive.</p>"
    assert verdict(f"{HEAD}{prose(2)}<div class='subscribe-modal'>{offer}</div>") == SUCCESS
