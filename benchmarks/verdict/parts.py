"""The HTML that training pages are made of: frames, forms and the names of walls."""

import re
from dataclasses import dataclass

from turbohtml import Element, Text

from batchscraper.extract.dom import Dom
from benchmarks.verdict.texts import REAL

SLOT, TITLE = "%%content%%", "%%title%%"
_MAX_FRAME = 40_000  # characters of HTML
BARE_FRAMES = (
    f"{TITLE}{SLOT}",
    f"{TITLE}<main>{SLOT}</main>",
    f"{TITLE}<div class='wrap'><div>{SLOT}</div></div><script src='/site.js'></script>",
    f"{TITLE}<nav><a href='/'>Home</a> <a href='/a'>About</a></nav>{SLOT}<footer>© 2024</footer>",
)
PASSWORD = "<form method='post'><input name='u'><input type='password'><button>→</button></form>"
NAME_FIRST = "<form action='/login'><input type='email' autocomplete='username'></form>"
_MESSAGE = "<input name='name'><input type='email'><textarea></textarea>"
_WIDGET = "<div class='g-recaptcha' data-sitekey='k'></div>"
TRACE = "<p>IP: 198.51.100.7 ID: 5d41402abc4b2a76</p>"
_SIGN_UP = "<form><input type='email'><button>OK</button></form>"
_FORWARD = "<script>location.href = '/new'</script>"
_PICTURE = "<img src='/media/a.jpg'>"
# What may follow the text of each kind.
EXTRAS = {
    "login_wall": (PASSWORD, PASSWORD, PASSWORD, NAME_FIRST, "<a href='/login'>→</a>", ""),
    "captcha": (f"<form>{_WIDGET}</form>", "<form><img src='/captcha.png'><input></form>", ""),
    "access_denied": (TRACE, "<p>198.51.100.7</p>", "", ""),
    "bot_challenge": (TRACE, "<script src='/check.js'></script>", ""),
    "parked": (_SIGN_UP, f"<form>{_MESSAGE}</form>", "<p>$1,900</p>", _PICTURE, "", ""),
    "needs_browser": (_FORWARD, _FORWARD, ""),
    "soft_404": ("<a href='/'>←</a>", "<form><input name='q'></form>", _PICTURE, "", ""),
    REAL: (
        *(f"<form>{_MESSAGE}</form>", f"<form>{_MESSAGE}{_WIDGET}</form>", _SIGN_UP),
        *("<a href='/'>←</a>", "<a href='/login'>→</a>", _PICTURE, _PICTURE * 4, *[""] * 16),
    ),
}
MARKS = {
    "soft_404": ("error404", "not-found", "page-404"),
    "maintenance": ("maintenance", "site-offline"),
    "parked": ("coming-soon", "suspended"),
    "consent_wall": ("age-gate",),
    "access_denied": ("forbidden",),
    "region_block": ("geo-block",),
    "rate_limit": ("rate-limit",),
}

CODES = {"soft_404": 404, "access_denied": 403, "server_error": 500, "rate_limit": 429}


@dataclass(frozen=True)
class Donor:
    """What a real page lends: its frame, its site's name and its text."""

    frame: str | None
    site_name: str
    heading: str
    sentences: list[str]


def frame_of(dom: Dom) -> str | None:
    """The page's HTML, with slots for its title and for the part that holds its heading."""
    body = dom.copy_body()
    part = body.select_one("main, article, #content, #main") or body.find("h1")
    if not part:
        return None
    while isinstance(part.parent, Element) and len(part.text) < len(body.text) / 2:
        if part.parent.tag == "body":
            break
        part = part.parent
    part.replace_with(Text(SLOT))
    for heading in body.select("h1"):
        heading.extract()
    html = re.sub(r"\s+", " ", body.html)
    return f"{TITLE}{html}<script src='/site.js'></script>" if len(html) < _MAX_FRAME else None
