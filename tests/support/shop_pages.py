"""Pages of one small site: products, stories, categories and its home page."""

import json


def _page(title, main, canonical=None, head=""):
    head += f'<link rel="canonical" href="{canonical}">' if canonical else ""
    return (
        f"<!doctype html><html><head><title>{title} | Fernway</title>{head}</head><body>"
        '<nav><a href="/">Start</a> <a href="/help">Help</a></nav>'
        f"<main><h1>{title}</h1>{main}</main><footer>Fernway Ltd</footer></body></html>"
    )


def _paragraphs(subject):
    return "".join(
        f"<p>Part {letter} of what there is to say about {subject} was written up with some care "
        "by the people who know most about it, and is reviewed by them every spring.</p>"
        for letter in "ABCD"
    )


def story(title, about=None, **page):
    return _page(title, _paragraphs(about or title), **page)


def product(title, sku=None, gtin=None, price="24.00", **page):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    markup = {"@type": "Product", "name": title, "sku": sku, "gtin13": gtin, "offers": offer}
    main = f'<p class="price">€{price}</p><button>Add to cart</button>{_paragraphs(title)}'
    head = f'<script type="application/ld+json">{json.dumps(markup)}</script>'
    return _page(title, main, head=head, **page)


def category(title, **page):
    cards = "".join(
        f'<li class="tile"><a href="/item/{name}"><img src="/{name}.jpg" alt=""><h2>The {name} '
        f'model</h2></a> <span class="price">€{n + 11}.99</span></li>'
        for n, name in enumerate(["alder", "birch", "cedar", "hazel", "larch", "rowan"])
    )
    intro = "<p>All that is shown here leaves our warehouse within two working days.</p>"
    return _page(title, f"{intro}<ul>{cards}</ul>", **page)


def home(**page):
    return _page("Good things, well made", _paragraphs("us") + '<a href="terms">Terms</a>', **page)


def news_index(**page):
    """A list without prices or pictures."""
    topics = ["ferry strike", "library hours", "harbour fair", "new school", "road works"]
    teasers = "".join(
        f'<li><h2><a href="/news/{topic.replace(" ", "-")}">What we know of the {topic}</a></h2>'
        f"<p>Our reporters have followed the {topic} all week, and tell what comes next.</p></li>"
        for topic in topics
    )
    return _page("From the island", f"<ul>{teasers}</ul>", **page)
