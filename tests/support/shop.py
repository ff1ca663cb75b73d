"""Product pages, and a contract that reads them."""

from tests.support.site import article

CONTRACT = """
[fields]
title = "h1"
cost = {{ css = "{}", type = "number" }}
"""


def offer(cost, title="Enamel kettle", css_class="cost", extra=""):
    return article(title, f'<p>Only <b class="{css_class}">{cost}</b> today.</p>{extra}')


def write_contract(folder, selector=".cost", more=""):
    path = folder / "shop.toml"
    path.write_text(CONTRACT.format(selector) + more)
    return str(path)
