"""Redirects in the forms that shops, newspapers and documentation sites give them."""

import pytest

from batchscraper.model.identity import Known, paragraph_checksums
from tests.support.shop_pages import category, product, story

PAGES = {"product": product, "story": story, "category": category}


def table(text):
    """Lines of: the listed URL, where it led, the kind of page there, and its title."""
    rows = [line.split(maxsplit=3) for line in text.strip().splitlines()]
    return [pytest.param(a, b, PAGES[kind](title), id=f"{a} {b}") for a, b, kind, title in rows]


WITHDRAWN = table("""
/p/8812-hand-blender /c/blenders category Blenders
/p/8812-hand-blender /c/hand-blenders category Hand blenders
/p/8812 /c/8812 category Blenders
/products/hand-blender /collections/all category Products
/products/hand-blender /collections/hand-blenders category Hand blenders
/collections/kitchen/products/hand-blender /collections/kitchen category Kitchen
/product/hand-blender/ /product-category/kitchen/ category Kitchen
/product/hand-blender/ /shop/ category Shop
/products/blender /products category Products
/kitchen/blenders/vortex-900.html /kitchen/blenders.html category Blenders
/kitchen/blenders/8812 /kitchen/blenders category Blenders
/vortex-hand-blender-900w.html /kitchen/appliances.html category Appliances
/Vortex-Hand-Blender/dp/B07QX41ZTM /s?k=vortex+hand+blender category Results for vortex hand blender
/p/hand-blender /search?q=hand+blender category Search: hand blender
/itm/204417733910 /sch/i.html?_nkw=blender category Blender for sale
/product.php?id=8812 /category.php?cat=7 category Blenders
/index.php?route=product/product&product_id=88 /catalogsearch/result/?q=blender category Results
/p/8812-hand-blender /discontinued story Older ranges
/de/produkt/stabmixer-8812 /de/kategorie/kuechengeraete category Küchengeräte
/de/produkt/stabmixer-8812 /de/suche?q=stabmixer category Treffer
/fr/cuisine/812-mixeur-plongeant.html /fr/12-cuisine category Cuisine
/producto/batidora-de-mano /categoria-producto/cocina category Cocina
/prodotti/frullatore-a-immersione /cerca?q=frullatore category Risultati
/produkt/blender-reczny-8812 /kategoria/agd category AGD
/товар/погружной-блендер /каталог/кухня category Кухня
/item/8812 /category/キッチン category キッチン
/p/8812-hand-blender /p/9130-linen-apron product Linen apron
/p/8812-hand-blender /p/9130-jug-blender product Jug blender
/p/8812 /p/9130 product Linen apron
/p/8812 /p/9130-linen-apron product Linen apron
/dp/B07QX41ZTM /dp/B0C55JK2LP product Linen apron
/product.php?id=8812 /product.php?id=9130 product Linen apron
/products/hand-blender /products/linen-apron product Linen apron
/products/hand-blender /products/jug-blender product Jug blender
/products/pixel-7-leather-case /products/pixel-8-leather-case product Pixel 8 leather case
/products/long-linen-apron-blue /products/long-linen-apron-red product Long linen apron red
/produkte/lange-schuerze-blau /produkte/lange-schuerze-rot product Lange Schürze rot
/produkte/stabmixer-edelstahl /produkte/leinenschuerze-blau product Leinenschürze blau
/products/ハンドブレンダー /products/麻のエプロン product 麻のエプロン
/news/2021/05/ferry-strike-ends-after-talks /news story News
/2021/05/03/ferry-strike-ends/ /category/transport/ story Transport
/blog/ferry-strike-ends /blog/ story Our blog
/politik/inland/streik-der-faehren-beendet-a-771204.html /politik/inland/ story Inland
/actualites/la-greve-des-ferries-771204 /rubrique/economie story Économie
/local/ferry-strike-ends-after-talks /transport story Transport
/news/771204-ferry-strike-ends /news/802911-library-reopens story Library reopens
/blog/ferry-strike-ends-after-talks /blog/library-reopens-in-june story Library reopens in June
/jobs/48213-night-porter /careers story Work with us
/docs/plugins/legacy-exporter /docs/plugins story Plugins
/c/kitchen/blenders /c/kitchen category Kitchen
/wok /frying-pan product Frying pan
/products/oak-dining-table /products/oak-dining-chair product Oak dining chair
/produits/table-ronde-chene /produits/chaise-ronde-chene product Chaise ronde chêne
/products/wok /products/frying-pan product Frying pan
/shop/nova-lamp.html /shop/nova-lamp-ii.html product Nova Lamp II
/products/phone-x /products/phone-xs product Phone XS
/tv-qn85b /tv-qn85c product TV QN85C
/products/kettle /products/kettle-descaler product Kettle descaler
/recipes/pea-soup /recipes/tomato-soup story Tomato soup
/blog/review-of-pixel-7 /blog/review-of-pixel-8 story Review of Pixel 8
/wok /c/pans category Pans
/aero-blender /aero-blender-pro product Aero Blender Pro
/products/aero-blender-pro /products/aero-blender product Aero Blender
/products/aero-blender /products/aero-blender-2 product Aero Blender 2
/aero-hand-blender /aero-hand-blender-mk2 product Aero hand blender MK2
/p/aero-blender /p/aero-blender-replacement-jug product Aero Blender replacement jug
/round-oak-dining-table /round-pine-dining-table product Round pine dining table
/p/mens-trail-running-shoe /p/womens-trail-running-shoe product Women's trail running shoe
/itm/204417733910 /products/linen-apron product Linen apron
/hand-blender-guide /blog/library-reopens-in-june story Library reopens in June
/sourdough-starter /2024/03/library-reopens story Library reopens
/software/notion /blog/library-reopens-in-june story Library reopens in June
/products/hand-blender /item/9130 product Linen apron – Fernway’s own
""")

MOVED = table("""
/p/8812-hand-blender /p/8812-vortex-stick-mixer product Vortex stick mixer
/p/8812 /p/8812-hand-blender product Hand blender
/p/8812 /products/hand-blender product Hand blender
/p/8812-hand-blender /products/hand-blender product Hand blender
/p/8812-hand-blender /p/8812 product Vortex mixer
/p/8812-hand-blender /p/9130-hand-blender product Hand blender
/product.php?id=8812 /kitchen/hand-blender product Hand blender
/product.php?id=8812 /p/8812 product Hand blender
/dp/B07QX41ZTM /Vortex-Hand-Blender/dp/B07QX41ZTM/ref=sr_1_1 product Vortex hand blender
/gp/product/B07QX41ZTM /dp/B07QX41ZTM product Vortex hand blender
/products/hand-blender /products/vortex-hand-blender-900w product Vortex hand blender 900 W
/products/vortex-hand-blender-white /products/vortex-hand-blender product Vortex hand blender
/products/hand-blender /products/hand-blender-1 product Hand blender
/products/long-linen-apron-blau /products/long-linen-apron-blue product Long linen apron blue
/products/hand-blenderr /products/hand-blender product Hand blender
/products/copy-of-linen-apron /products/hand-blender product Hand blender
/products/hand-blender/white /products/hand-blender product Hand blender
/products/hand-blender /products/hand-blender/white product Hand blender
/collections/sale/products/hand-blender /products/hand-blender product Hand blender
/hand-blender.html /kitchen/blenders/hand-blender product Hand blender
/products/hand-blender /en-gb/products/hand-blender product Hand blender
/en/products/hand-blender /de/produkte/stabmixer product Stabmixer
/products/hand-blender https://shop.de/produkte/stabmixer-weiss product Stabmixer weiß
/products/hand-blender https://www.buyer.example/shop/hand-blender product Hand blender
/produkte/kuechenwaage-gruen /produkte/digitale-küchenwaage-grün product Digitale Küchenwaage grün
/produkte/stab-mixer /produkte/stabmixer product Stabmixer
/tovar/pogruzhnoy-blender /tovar/8812 product Погружной блендер
/p/hand-blender /p/8812 product Hand blender
/x9Tq /p/8812-hand-blender product Hand blender
/x9Tq /c/blenders category Blenders
/s/48213 /blog/ferry-strike-ends story Ferry strike ends
https://sho.rt/3xK9aQz /c/blenders category Blenders
https://sho.rt/spring-sale /c/offers category Offers
https://sho.rt/our-big-spring-sale /c/offers category Offers
https://doi.example/10.1000/182734 /articles/s41586-020 story Tides of the inner sea
https://click.mail.example/ls/click?upn=a81Kz /c/offers category Offers
/go/best-hand-blender /p/9130-vortex product Vortex
/deal-of-the-day /p/9130-linen-apron product Linen apron
/sale /c/offers category Offers
/c/mixers /c/blenders category Blenders
/products/garden-tools /collections/garden-tools category Garden tools
/mens-trainers /men/sneakers category Sneakers
/tag/blenders /search?q=blenders category Blenders
/search?q=8812 /p/9130-hand-blender product Hand blender
/c/blenders/page/1 /c/blenders category Blenders
/?p=771 /2021/05/ferry-strike-ends/ story Ferry strike ends
/node/771 /news/ferry-strike-ends story Ferry strike ends
/2021/05/03/ferry-strike-ends/ /blog/ferry-strike-ends story Boats are back
/blog/ferry-strike-ends/amp/ /blog/ferry-strike-ends/ story Boats are back
/news/ferry-strike-looms-771204 /news/boats-are-back-771204 story Boats are back
/blog/best-blenders-2023 /blog/best-blenders-2024 story The best blenders of 2024
/blog/how-to-descale-a-kettle /guides/descaling-kettles story Descaling kettles
/questions/4821/old-wording /questions/4821/why-is-my-loop-slow story Why is my loop slow?
/questions/4821/why-is-my-loop-slow /questions/4821 story Why is my loop slow?
/q/4821 /questions/4821/why-is-my-loop-slow story Why is my loop slow?
/a/9917 /questions/4821/why-is-my-loop-slow/9917#9917 story Why is my loop slow?
/t/slow-loop/4821/7 /t/why-is-my-loop-slow/4821 story Why is my loop slow?
/wiki/NYC /wiki/New_York_City story New York City
/wiki/The_Big_Apple_Town /wiki/New_York_City story New York City
/docs /docs/v3/getting-started story Getting started
/docs/getting-started /docs/ story Fernway manual
/docs/install /docs/setup story Setup
/docs/2.1/install.html /docs/3.0/install.html story Installing
/en/latest/api.html /en/stable/api.html story Reference
/docs/api/retries /docs/api#retries story Reference
/docs/set-up-your-account /docs/onboarding story Onboarding
/guide/index.html /guide/ story Handbook
/products/oak-dining-table /products/oak-kitchen-table product Oak kitchen table
/wok /carbon-steel-wok product Carbon steel wok
/wok /p/8812 product Carbon steel wok
/woks /c/pans/woks-and-skillets category Pans for high heat
/aero-blender /aero-blender-8812 product Aero Blender
/aero-blender /products/aero-blender-2 product Aero Blender
/aero-blender /aero-blender-2-litre product Aero Blender, 2 litre
/aero-blender /aero-blender-white product Aero Blender, white
/aero-blender-pro /products/aero-pro-blender product Aero Pro Blender
/aero-blender-pro /products/aero-blender product Aero Blender Pro
/aeroblender /aero-blender product Aero Blender
/products/mens-socks /products/men-s-socks product Men's socks
/oak-table /solid-oak-and-steel-table product Solid oak and steel table
/colour-bowl /color-bowl product Color bowl
/products/air-fryer /products/airfryer product Airfryer
/products/mug /products/premium-mug-with-lid product Premium mug with lid
/blog/top-10-blenders /blog/top-12-blenders story Top 12 blenders
/pages/shipping /pages/delivery-and-returns-policy story Delivery and returns
/old /products/hand-blender product Hand blender
/summer-sale /products/hand-blender product Hand blender
/kXbTa /products/hand-blender product Hand blender
/survey /blog/tell-us-what-you-think story Tell us what you think
/about-us /company story Who we are
/old-team/widget /new-team/widget story Widget
/old-team/fast-json-parser /new-team/quickparse story quickparse
""")


@pytest.mark.parametrize(("path", "to", "body"), WITHDRAWN)
def test_a_withdrawn_page_is_redirected_away(reading, path, to, body):
    for contract in ("page", "product"):
        read = reading(body, path, to, contract)
        assert (read.outcome.reason, read.data) == ("redirected_away", None)


@pytest.mark.parametrize(("path", "to", "body"), MOVED)
def test_a_page_that_has_moved_is_a_success(reading, path, to, body):
    assert reading(body, path, to).outcome.detail is None
    if "Add to cart" in body:
        assert reading(body, path, to, "product").outcome.detail is None


def test_a_variant_that_leads_to_its_product_is_a_success(reading):
    page = product("Hand blender", sku="8812")
    assert reading(page, "/p/8812", "/p/9130").outcome.detail is None


def test_a_translation_is_a_success(reading):
    link = '<link rel="alternate" hreflang="en" href="/news/ferry-strike-ends">'
    moved = ("/news/ferry-strike-ends", "/news/streik-ist-beendet")
    assert reading(story("Streik ist beendet", head=link), *moved).outcome.detail is None
    assert reading(story("Streik ist beendet"), *moved).outcome.reason == "redirected_away"


GTIN, OTHER_GTIN = "4006381333931", "5901234123457"


@pytest.mark.parametrize(
    ("path", "to", "now", "evidence"),
    [
        ("/x9Tq", "/p/apron", product("Linen apron"), 'was "Hand blender | Fernway"'),
        ("/x9Tq", "/p/new", product("Hand blender II", sku="B2"), 'SKU is "B2" and was "B1"'),
        (
            "/p/hand-blender",
            "/p/hand-blender-pro",
            product("Hand blender", gtin=OTHER_GTIN),
            "GTIN",
        ),
        ("/vortex", "/kitchen", category("Kitchen"), "a list of other pages"),
        ("/p/hand-blender", "/p/vortex-mixer", product("Vortex mixer", sku="B1"), None),
        ("/p/hand-blender", "/p/vortex-mixer", product("Vortex mixer", "C7", GTIN), None),
        ("/p/8812", "/p/9130", product("Hand blender", sku="C7"), None),
    ],
    ids=lambda value: "" if "<" in str(value) else None,
)
def test_an_earlier_batch_says_which_product_was_there(reading, path, to, now, evidence):
    known = Known(f"https://shop.example{path}", "Hand blender | Fernway", "B1", GTIN, [])
    outcome = reading(now, path, to, "product", known).outcome
    assert outcome.reason == (evidence and "redirected_away")
    assert (evidence or "") in (outcome.detail or "")


def test_an_article_is_known_by_its_text_under_a_new_headline(reading):
    path = "/news/ferry-strike-looms"
    before = reading(story("Ferry strike looms", about="it"), path)
    paragraphs = paragraph_checksums(before.markdown)
    known = Known(f"https://shop.example{path}", before.title, None, None, paragraphs)
    outcomes = [
        reading(story("Boats are back", about), path, "/news/boats-are-back", known=known).outcome
        for about in ("it", "something else")
    ]
    assert [outcome.reason for outcome in outcomes] == [None, "redirected_away"]
