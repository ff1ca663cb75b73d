"""The practice shop's pages."""

import json

ROBOTS = "User-agent: *\nDisallow: /staff/\n"


def page(title: str, body: str, head: str = "") -> str:
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title} | Practice Shop</title>{head}</head>
<body>
<nav><a href="/">Practice Shop</a> <a href="/kitchen">Kitchen</a> <a href="/cart">Cart</a></nav>
<main>{body}</main>
<footer>Practice Shop sells nothing. <a href="/terms">Terms</a></footer></body></html>"""


def product(name: str, price: str, about: str) -> str:
    offer = {
        "@type": "Offer",
        "price": price,
        "priceCurrency": "EUR",
        "availability": "https://schema.org/InStock",
    }
    data = {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offer}
    return page(
        name,
        f"""<h1>{name}</h1><p class="price">€{price}</p><p>{about}</p>
<p>It leaves our workshop within two days. Read the <a href="/care">care guide</a> before you first
use it, and it will last for many years.</p><button>Add to cart</button>""",
        f'<script type="application/ld+json">{json.dumps(data)}</script>',
    )


KETTLE = product("Enamel kettle", "39.00", "Holds two litres, and suits gas and induction hobs.")
TEAPOT = product("Glass teapot", "24.50", "Heatproof glass with a steel filter, for four cups.")
GRINDER = product("Hand grinder", "58.00", "Ceramic burrs with twelve steps, from fine to coarse.")
TRIVET = product("Cork trivet", "0.00", "Keeps a hot pot off the table, and wipes clean.")
# Its content is in a script, so only a browser shows it.
SCALE = page(
    "Practice Shop",
    '<div id="app">Loading…</div>',
    '<script src="/scale.js" defer></script>',
)
SCALE_SCRIPT = "document.documentElement.innerHTML = " + json.dumps(
    product("Kitchen scale", "19.90", "Weighs up to five kilos, to the gram.")
)
NOT_FOUND = page("Page not found", "<h1>Page not found</h1><p>We no longer have this page.</p>")
BUSY = page("Busy", "<h1>Service unavailable</h1>")
LOGIN = page(
    "Sign in",
    """<h1>Sign in</h1><p>Trade prices are for members.</p><form method="post">
<input name="email"><input type="password" name="password"><button>Sign in</button></form>""",
)
