import pytest

from tests.extract.fields.pages import html, parsed, value_of


@pytest.mark.parametrize(
    ("attributes", "is_shown"),
    [
        ("hidden", False),
        ('class="ng-hide"', False),
        ('style="display : none"', False),
        ('class="hidden md:table"', True),
        ('class="overflow-hidden"', True),
        ('hidden id="S:1"', True),
    ],
)
def test_price_button_and_title_agree_on_what_is_hidden(attributes, is_shown):
    def data(body):
        return parsed(html(body.format(attributes)), "product").data

    price = data('<h1>Kettle</h1><div {}><p class="price">$20.00</p></div>')["price"]
    stock = data("<h1>Kettle</h1><div {}><button>Add to cart</button></div>")["availability"]
    title = data("<h1>Kettle <span {}>2 l</span></h1>")["title"]
    shown, hidden = (20, "InStock", "Kettle 2 l"), (None, None, "Kettle")
    assert (price, stock, title) == (shown if is_shown else hidden)


def test_a_screen_reader_gets_the_price_but_adds_nothing_to_the_title():
    body = '<h1><span class="sr-only">Details about</span> Kettle</h1>'
    data = parsed(html(f'{body}<p class="price sr-only">$20.00</p>'), "product").data
    assert (data["title"], data["price"]) == ("Kettle", 20)


@pytest.mark.parametrize(
    ("markup", "price", "currency"),
    [
        ("<div>₩</div><div>20,000</div>", 20_000, "KRW"),
        ("<div>450</div><div>₴</div>", 450, "UAH"),
        ("£19<sup><span>99</span></sup>", 19.99, "GBP"),
    ],
)
def test_a_price_in_several_elements(markup, price, currency):
    data = parsed(html(f'<h1>Kettle</h1><div class="price">{markup}</div>'), "product").data
    assert (data["price"], data["currency"]) == (price, currency)


def test_selectors_read_what_the_visible_text_leaves_out():
    body = "<select><option>S</option><option>M</option></select><p hidden>A7</p>"
    assert [value_of(css, body) for css in ("select", "p", "title")] == ["S M", "A7", "Kettle"]
