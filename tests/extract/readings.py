"""Pages for the reader's tests, and ways to read them."""

from batchscraper.contracts import load_contract
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.options import ReadingOptions
from batchscraper.model.reading import ReadSpec

URL = "https://shop.example/kettles/tern"
OPENING = (
    "This enamel kettle holds almost two litres, suits gas and induction hobs, and should be "
    "dried after each use to keep the rim bright."
)
CLOSING = "Every kettle is checked by hand before it leaves the workshop."


def reading(
    body,
    content_type="text/html; charset=utf-8",
    *,
    formats=("markdown",),
    main_content=True,
    status=200,
    **capture,
):
    body = body.encode() if isinstance(body, str) else body
    headers = {"content-type": content_type} if content_type else {}
    spec = ReadSpec(
        load_contract("page").stored,
        ReadingOptions(formats=formats, main_content=main_content).reading,
    )
    return read(Capture(URL, URL, status, headers, body, **capture), spec)


def article(inner, head=""):
    return (
        f"<!doctype html><html><head>{head}<title>Enamel kettle</title></head><body>"
        '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><main><article>'
        f"<h1>Enamel kettle</h1><p>{OPENING}</p>{inner}<p>{CLOSING}</p></article></main>"
        "<footer>All rights reserved</footer></body></html>"
    )


def markdown_of(inner, head=""):
    """The Markdown of a fragment that stands between two paragraphs of an article."""
    markdown = reading(article(inner, head)).markdown
    start = f"# Enamel kettle\n\n{OPENING}\n\n"
    assert markdown.startswith(start)
    assert markdown.endswith(CLOSING)
    return markdown[len(start) : -len(CLOSING)].removesuffix("\n\n")


def crowded(content, words=("Offers", "Garden", "Kitchen", "Contact", "Stories", "Careers")):
    """A page with as much around its content as real sites have, so that the model must judge."""

    def links(name, count):
        items = "".join(
            f'<li class="{name}-item {name}-{n}"><a href="/{name}/{n}">{words[n % 6]} {n}</a></li>'
            for n in range(count)
        )
        return f'<div class="{name}"><ul>{items}</ul></div>'

    return (
        f'<!doctype html><body><div class="top">{links("menu", 30)}</div>'
        f'<div class="page"><div class="content">{content}</div>{links("sidebar", 8)}</div>'
        f'<div class="footer">{links("legal", 12)}<p>© 2024 Tern</p></div>'
    )
