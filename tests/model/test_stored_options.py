import pytest

from batchscraper.model.cache_key import cache_key
from batchscraper.model.options import OPTIONS, Options, options_with
from batchscraper.model.secrets import storable
from batchscraper.model.traits import Trait

GERMAN = {
    "header": "Accept-Language: de",
    "user_agent": "Mine/1",
    "proxy": "http://u:p@proxy.example:3128",
}


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ({}, "1ac7c43b"),
        ({"delay": 3}, "1ac7c43b"),
        (GERMAN, "b4585e04"),
        ({"header": "Cookie: a=b"}, None),
    ],
)
def test_cache_keys_are_those_that_version_0_1_0_stored(given, key):
    assert cache_key(Options.parse(given)) == key


def test_another_option_joins_the_cache_key_only_when_it_is_set(monkeypatch):
    names = (*options_with(Trait.CACHE_KEY), "delay")
    monkeypatch.setattr("batchscraper.model.cache_key.options_with", lambda _: names)
    assert cache_key(Options()) == "1ac7c43b" != cache_key(Options(delay=3))


def test_a_batch_stores_neither_secrets_nor_what_is_local_to_its_command():
    given = GERMAN | {"header": "Accept-Language: de\nX-Key: s3cret", "out": "here"}
    assert storable(Options.parse(given)) == (
        {"header": ["Accept-Language: de"], "user_agent": "Mine/1"},
        ["header x-key", "proxy"],
    )


def test_a_redacted_option_is_also_kept_out_of_messages():
    redacted = {name for name, declared in OPTIONS.items() if declared.redact}
    assert redacted <= set(options_with(Trait.SECRET))
