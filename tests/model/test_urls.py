import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batchscraper.model import urls
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import mask_passwords, parse_target

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
url_text = st.text("aB/?&=#%2fF+;.~é ", max_size=20)


def key(url):
    return parse_target(url).normalized


@pytest.mark.parametrize(
    "written",
    [
        "HTTPS://Shop.Test:443/x/../a?b=2&a=1",
        ' "shop.test/a?a=1&utm_source=mail&b=2&fbclid=1#reviews" ',
        "<https://shop.test/%61?a=%31&b=2>",
        "//shop.test/a?a=1&b=2#:~:text=x",
    ],
)
def test_spellings_of_one_page_share_a_key(written):
    assert key(written) == "https://shop.test/a?a=1&b=2"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/#/a", "/#/b"), ("/#!a", "/#!b"), ("/?a=2&a=1", "/?a=1&a=2"), ("/?q=%2B", "/?q=+"),
        ("/a%2Bb", "/a+b"), ("/a%2Fb", "/a/b"), ("/aB", "/Ab"), ("/a", "/a/"), ("/?a", "/?a="),
        ("/?a=1;b=2", "/?a=1%3Bb%3D2"), ("/?ref=a", "/?ref=b"), (":80/", "/"),
    ],
)  # fmt: skip
def test_when_in_doubt_two_urls_are_two_pages(one, other):
    assert key(f"https://shop.test{one}") != key(f"https://shop.test{other}")


@pytest.mark.parametrize(
    "written",
    [
        "", "N/A", "12.50", "ann@shop.test", "mailto:ann@shop.test", "javascript:alert(1)",
        "http://", "http://a b/", "http://shop.test:0/", "http://shop.test:99999/", "http://[::/",
        "http://shop..test/", "http://a.test/\r\nX: 1", "http://a.test/ http://b.test/",
    ],
)  # fmt: skip
def test_what_is_no_url_is_rejected(written):
    with pytest.raises(PageError) as refusal:
        parse_target(written)
    assert refusal.value.outcome.reason == "invalid_url"


@seeded
@given(st.one_of(st.text(), st.builds("http://{}".format, st.text())))
def test_any_text_is_a_fetchable_url_or_a_rejection(written):
    with suppress(PageError):
        target = parse_target(written)
        assert target.url.isascii() and target.url.isprintable() and " " not in target.url
        assert parse_target(target.url).url == target.url


@seeded
@given(url_text)
def test_a_key_is_its_own_key_and_ignores_what_does_not_count(rest):
    normalized = key(f"https://shop.test/{rest}")
    assert key(normalized) == key(f"HTTPS://SHOP.TEST:443/{rest}") == normalized
    if "?" not in rest and "#" not in rest:
        assert key(f"https://shop.test/{rest.rstrip()}?utm_medium=x#top") == normalized


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("https://ann:p@ss#1@shop.test/a@b", "https://ann:***@shop.test/a@b"),
        ('"ann:pw@shop.test"', '"ann:***@shop.test"'),
        ("see ftp://:pw@shop.test", "see ftp://:***@shop.test"),
        ("https://ann:a/b+c=@shop.test/@x", "https://ann:***@shop.test/@x"),
        ("https://t0ken@shop.test/@x", "https://***@shop.test/@x"),
        ("https://t0ken:@shop.test", "https://***@shop.test"),
        ("https://t0ken:x-oauth-basic@shop.test", "https://***@shop.test"),
        ("https://shop.test/@ann", None),
        ("https://shop.test:8080/@ann", None),
        ("https://[::1]:8080/@ann", None),
        ("https:/shop.test/@ann", None),
        ("https://shop.test:8080?to=ann@shop.test", None),
        ("Contact: ann@shop.test", None),
        ("mailto:ann@shop.test", None),
    ],
)
def test_passwords_are_masked_and_nothing_else(text, masked):
    assert mask_passwords(text) == (masked or text)


def test_the_shortcut_for_plain_urls_gives_what_the_libraries_give():
    hosts = ["a.example", "a.example.", "127.0.0.1", "0x7f.1", "localhost", "xn--a-b.example"]
    ports = ["", ":80", ":443", ":8000", ":080"]
    parts = ["/", "/", ".", "..", "a", "B", "_", "~", "-", "1", "?", "=", "&", "utm_a", "%41", ";"]
    chance, plain = random.Random(1), 0
    for _ in range(10_000):
        site = f"http{chance.choice(['', 's'])}://{chance.choice(hosts)}{chance.choice(ports)}"
        url = site + "/" + "".join(chance.choices(parts, k=chance.randrange(9)))
        if target := urls._plain_target(url):
            assert target == urls._target(url, scheme_guessed=False)
            plain += 1
    assert plain > 1000
