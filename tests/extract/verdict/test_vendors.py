import pytest

from batchscraper.extract.verdict.finding import Finding
from batchscraper.extract.verdict.vendors import signatures
from batchscraper.model.outcomes import SUCCESS

IMPERVA_SENSOR = '<script src="/_Incapsula_Resource?SWJIYLWA=5074"></script>'


@pytest.mark.parametrize(
    ("page", "reason", "vendor"),
    [
        ("<script>window._cf_chl_opt={}</script>", "cloudflare_challenge", "Cloudflare"),
        ('<script src="https://ct.captcha-delivery.com/c.js"></script>', "captcha", "DataDome"),
        ('<title>Acme</title><div id="px-captcha"></div>', "captcha", "PerimeterX"),
        ("<script>window.gokuProps = {}</script>", "bot_challenge", "AWS WAF"),
        ("<script>window.KPSDK={};</script>", "bot_challenge", "Kasada"),
        (IMPERVA_SENSOR, "bot_challenge", "Imperva"),
        (
            '<script id="anubis_challenge" type="application/json"></script>',
            "bot_challenge",
            "Anubis",
        ),
        ('<html data-adblockkey="MFww"><script src="/b.js"></script>', "parked", "parking"),
        ('<form><input type="hidden" name="SAMLRequest"></form>', "login_wall", "SAML"),
    ],
)
def test_a_vendor_is_named(verdict, page, reason, vendor):
    outcome = verdict(page)
    assert outcome.reason == reason
    assert vendor in outcome.detail


def test_a_header_is_enough(verdict):
    outcome = verdict("", status=202, headers={"x-amzn-waf-action": "challenge"})
    assert outcome.reason == "bot_challenge"
    assert "x-amzn-waf-action" in outcome.detail


def test_a_sensor_on_a_real_page_is_no_wall(verdict):
    assert verdict(f"{IMPERVA_SENSOR}<h1>Hours</h1><p>We open at nine.</p>") == SUCCESS
    assert (
        verdict(f"<title>Acme</title>{IMPERVA_SENSOR}<div id=app></div>").reason == "needs_browser"
    )


def test_a_challenge_is_found_behind_long_hidden_text(verdict):
    page = f"<script>window._cf_chl_opt={{}}</script><div hidden>{'+!![] ' * 3000}</div>"
    assert verdict(page).reason == "cloudflare_challenge"


@pytest.mark.parametrize("signature", signatures(), ids=lambda s: f"{s.vendor}-{s.kind}")
def test_a_signature_can_match_and_be_reported(signature):
    assert Finding(signature.kind, "evidence").outcome().reason
    written = [*signature.markup, *signature.sensors, *signature.headers.values()]
    assert written or signature.says
    assert all(marker == marker.lower() for marker in written)


def test_a_shop_behind_a_password_is_known_by_its_form_unless_it_says_why(verdict):
    form = "<form hidden><input type='hidden' value='storefront_password'></form>"
    assert verdict(f"<h1>Siop Mair</h1>{form}").reason == "login_wall"
    assert verdict(f"<h1>Down for maintenance</h1>{form}").reason == "maintenance"
