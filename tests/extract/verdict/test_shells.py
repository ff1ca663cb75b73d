import pytest

from batchscraper.model.outcomes import SUCCESS

SCRIPT = '<script src="/app.js"></script>'
SHELLS = [
    f'<title>Acme</title><div id="root"></div>{SCRIPT}',
    f"<noscript>Enable JavaScript to run this app.</noscript><app-root></app-root>{SCRIPT}",
    f'<div id="x">Loading…</div>{SCRIPT}',
    f"<div>読み込み中...</div>{SCRIPT}",
    f"<h1>{{{{ product.name }}}}</h1><p>{{{{ product.price }}}}</p>{SCRIPT}",
    f"<nav><a href='/'>Home</a></nav><main></main><footer>Acme Ltd</footer>{SCRIPT}",
]


@pytest.mark.parametrize("page", SHELLS)
def test_a_shell_needs_the_browser_once(verdict, page):
    assert verdict(page).reason == "needs_browser"
    assert verdict(page, lane="browser").reason == "empty_content"


@pytest.mark.parametrize(
    "page",
    [
        f'<h1>Acme</h1><div id="app"></div>{SCRIPT}',
        f'<h1>Catalogue</h1><div id="list">Loading...</div>{SCRIPT}',
        f'<div id="app"></div><div>We use cookies. <button>OK</button></div>{SCRIPT}',
        "<p>This site requires JavaScript.</p>",
        f"<h1>JavaScript is required</h1><p>Please enable JavaScript and reload.</p>{SCRIPT}",
    ],
)
def test_a_shell_may_show_a_few_words(verdict, page):
    assert verdict(page).reason == "needs_browser"


def test_a_shell_within_a_site_needs_the_browser(verdict, in_site):
    assert verdict(in_site('<div id="app"></div>')).reason == "needs_browser"


@pytest.mark.parametrize(
    "page", ["", " \n", "<title>Acme</title><body></body>", "<frameset><frame src='/a'></frameset>"]
)
def test_a_page_without_text_or_scripts_is_empty(verdict, page):
    assert verdict(page).reason == "empty_content"


def test_noscript_text_is_not_seen_in_a_rendered_page(verdict):
    page = f"<noscript>Please verify you are human.</noscript><p>Open at nine.</p>{SCRIPT}"
    assert verdict(page, lane="browser") == SUCCESS


@pytest.mark.parametrize("wrapper", ["<noscript>{}</noscript>", '<div hidden id="S:0">{}</div>'])
def test_content_sent_beside_the_shell_is_a_success(verdict, prose, wrapper):
    content = wrapper.format(f"<h1>The flood</h1>{prose(5)}")
    assert verdict(f'<title>The flood</title><div id="root"></div>{content}{SCRIPT}') == SUCCESS


def test_a_cookie_and_a_reload_are_a_challenge(verdict):
    page = '<script>document.cookie="pass=" + 6 * 7; location.reload();</script>'
    assert verdict(page).reason == "bot_challenge"


@pytest.mark.parametrize(
    "page",
    [
        "<div>" * 20_000 + "Deep",
        "<p>" + "page not " * 200_000,
        "<b>x</b>" * 50_000,
        "<p>" + "'[" * 200_000,
    ],
    ids=["deep", "repetitive", "wide", "unclosed"],
)
def test_a_pathological_page_gets_a_verdict(verdict, page):
    assert verdict(page).reason in (None, "empty_content")


def test_a_single_word_is_content(verdict):
    assert verdict(f"<p>ok</p>{SCRIPT}") == SUCCESS


HEAD = "<title>Tide table</title><h1>Tide table</h1><p>High water at the harbour this week.</p>"
FOOTER = (
    "<footer><h2>About us</h2><p>The harbour office is open on every day of the year but "
    "Christmas Day.</p></footer>"
)
ROWS = '["High water is at six in the morning on Monday", "Low water is just after noon all week"]'


@pytest.mark.parametrize(
    "page",
    [
        f'<a href="#main">Skip to content</a><main id="main"></main>{FOOTER}',
        f"<title>Harbour</title>{FOOTER}",
        f"{HEAD}<div>Loading…</div>{SCRIPT}",
        f"<div>Loading</div>{''.join(f'<div>Harbour service {n}</div>' for n in range(40))}",
        f"{HEAD}<script>for (const row of {ROWS}) document.write(`<p>${{row}}</p>`)</script>",
        f"{HEAD}<ul id='tides'></ul><script>fetch('/tides').then(r => r.text())"
        ".then(t => document.getElementById('tides').innerHTML = t)</script>",
        f"{HEAD}<script>setTimeout(() => window.location.replace('/tides/new'), 500)</script>",
    ],
    ids=["skip link", "footer", "loading", "loading amid menus", "writes", "fetches", "forwards"],
)
def test_a_page_whose_content_is_yet_to_come_needs_the_browser(verdict, page):
    assert verdict(page).reason == "needs_browser"


@pytest.mark.parametrize(
    "code",
    [
        "document.write(new Date().getFullYear())",
        "if (screen.width < 400) location.href = '/m/tides'",
        "button.onclick = () => location.assign('/print')",
        f"button.onclick = () => help.innerHTML = {ROWS}",
    ],
)
def test_a_script_that_adds_no_content_makes_no_shell(verdict, code):
    assert verdict(f"{HEAD}<script>{code}</script>") == SUCCESS


def test_a_footer_alone_is_empty_in_the_browser(verdict):
    assert verdict(FOOTER, lane="browser").reason == "empty_content"


def test_a_heading_that_sounds_like_a_shell_does_not_outweigh_prose(verdict):
    title = "Kettle redirected"
    note = f"<p>{title}: it holds almost two litres, and suits gas and induction hobs alike.</p>"
    assert verdict(f"<title>{title}</title><h1>{title}</h1>{note * 4}") == SUCCESS


@pytest.mark.parametrize(
    "words",
    [
        "<h1>This page has a new home</h1><p>You are being sent there. <a href=/new>Go on</a></p>",
        "<h1>We have moved this article</h1><p>Please update your bookmarks.</p>",
        "<h1>Old page</h1><p>This content has been relocated.</p>",
        "<h1>Diese Seite ist umgezogen</h1><p>Sie werden gleich weitergeleitet.</p>",
    ],
)
def test_a_forwarding_script_outweighs_a_note_about_the_move(verdict, words):
    page = f"<title>Tide tables</title>{words}<script>location.href = '/new'</script>"
    assert verdict(page).reason == "needs_browser"


LINKS = "".join(f'<li><a href="/tides/{n}">Week {n}</a></li>' for n in range(8))
PICTURES = "".join(f'<img src="/{n}.jpg" alt="The harbour, {n}">' for n in range(8))
HOURS = "<h2>Opening hours</h2><p>The harbour office is open from nine to five on weekdays.</p>"
TOOLTIP = "Shown are the visits of the last day, the visitors of the last day and those of today"
COUNTER = f"document.write(\"<img src='/hit' title='{TOOLTIP}'>\")"


@pytest.mark.parametrize(
    "page",
    [
        f"<ul>{LINKS}</ul>",
        f"<main>{PICTURES}</main>",
        f"<h1>Tides</h1><ul>{LINKS}</ul><div>Loading…</div>",
        f"<header>{HOURS}</header>",
        f"<div class='menu'>{HOURS}</div>",
        "<div class='popup'><h2>ติดต่อเรา</h2><p>กรุณาโทรหาเราในเวลาทำการ</p></div>",
        f"{HEAD}<script>{COUNTER}</script>",
        f"{HEAD}<script>var location = 'Harbour'</script>",
        f"{HEAD}<footer><p id='tip'></p></footer><script>tip.innerHTML = {ROWS}</script>",
    ],
    ids=[
        *("index", "gallery", "waiting widget", "all header", "called a menu", "called a dialog"),
        *("visitor counter", "variable", "tip in the footer"),
    ],
)
def test_a_page_with_content_of_its_own_is_no_shell(verdict, page):
    assert verdict(page + SCRIPT) == SUCCESS


@pytest.mark.parametrize(
    "page",
    [
        f"<aside>{HOURS}</aside><div id='content'></div>",
        f"<div>{HOURS}</div><main></main>",
        "<title>How to read tides</title><h1>How to read tides</h1><p>Loading…</p>",
        f"<h1>Tides</h1><p>Loading…</p>{HOURS * 3}",
        f"{HEAD}<ul class='rows wide'></ul><script>$('.rows').html({ROWS})</script>",
        "<h1>潮見表</h1><div id='t'></div><script>t.innerHTML = '"
        + "<p>月曜日の満潮は朝の六時ごろになります</p>" * 2
        + "'</script>",
    ],
    ids=["sidebar", "stray text", "guide", "other sections", "by class", "no spaces"],
)
def test_text_beside_the_place_of_the_content_does_not_fill_it(verdict, page):
    assert verdict("<title>Harbour</title>" + page + SCRIPT).reason == "needs_browser"


TEASERS = "".join(
    f"<h3><a href='/n/{n}'>News {n}</a></h3><span>From the harbour office, part {n}</span>"
    for n in range(70)
)


@pytest.mark.parametrize(
    "place",
    [
        "<main><h1>Tide table</h1><div>Loading…</div></main>",
        "<div><h1>Gezeiten</h1><p>Wird geladen</p></div>",
        "<main><div></div></main>",
    ],
)
def test_a_crowded_frame_does_not_fill_the_place_of_the_content(verdict, in_site, place):
    page = in_site(f"{place}<div>{TEASERS}</div>")
    assert verdict(page).reason == "needs_browser"
    assert verdict(page, lane="browser").reason == "empty_content"


def test_loading_under_a_heading_may_be_a_widget_s(verdict, in_site, prose):
    top = "<div><h1>Tide table</h1><p>Loading…</p></div>"
    goods = "".join(f"<p><a href='/g/{n}'>Tide clock {n}</a> £{n}.00</p>" for n in range(60))
    hidden = top.replace("<p>", "<p hidden>")
    pages = [
        top + prose(12),
        top + goods,
        f"<main>{top}{TEASERS}</main>",
        hidden + TEASERS,
        f"<main></main>{prose(12)}",
    ]
    assert [verdict(in_site(page)) for page in pages] == [SUCCESS] * len(pages)


@pytest.mark.parametrize(
    ("beside", "reason"),
    [
        ('<div class="skeleton"></div><div class="skeleton"></div>', "needs_browser"),
        ('<span class="LoadingSpinner"></span>', "needs_browser"),
        ('<div aria-busy="true"></div>', "needs_browser"),
        ("", None),
        ('<div class="spinner" hidden></div>', None),
        ('<p>Open at nine.</p><div class="spinner"></div>', None),
        ('<div class="loader"></div><img src="/tides.png" alt="Tides">', None),
        (f'<ul>{LINKS}</ul><div class="spinner"></div>', None),
    ],
)
def test_a_heading_over_nothing_but_a_spinner_is_a_shell(verdict, in_site, beside, reason):
    page = in_site(f"<title>Tide table</title><h1>Tide table</h1>{beside}")
    assert verdict(page).reason == reason
