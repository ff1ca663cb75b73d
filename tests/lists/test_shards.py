import pytest

from batchscraper.lists.shards import Shard
from batchscraper.lists.source import open_list
from batchscraper.model.options import Options
from tests.support.runs import write_list


def shard_of(url, of=1000):
    (number,) = [n for n in range(1, of + 1) if Shard(n, of).holds(url)]
    return number


@pytest.mark.parametrize(
    "spellings",
    [
        ["https://shop.co.uk/a", "WWW.Shop.co.uk", "<http://me:pw@cdn.shop.co.uk.:8080/b>"],
        ["https://bücher.de/", "http://www.xn--bcher-kva.de?x"],
        ["https://a.wiki.internal/", "https://b.wiki.internal/"],
        ["http://127.0.0.2:81/", "http://0x7f.0.0.2/"],
    ],
)
def test_a_site_is_in_one_shard_however_it_is_written(spellings):
    assert len(set(map(shard_of, spellings))) == 1


def test_sites_under_one_suffix_or_network_are_spread():
    for pattern in ("https://s{}.co.uk/", "http://10.{}.0.1/", "https://s{}.internal/"):
        assert {shard_of(pattern.format(n), 4) for n in range(40)} == {1, 2, 3, 4}


def test_entries_without_a_host_are_in_the_first():
    assert {shard_of(entry) for entry in ("", "nonsense", "mailto:a@b.com", "http://")} == {1}


def test_the_share_is_the_same_in_every_process_and_release():
    assert [shard_of(f"https://example.{suffix}/") for suffix in ("com", "org")] == [310, 863]


def test_shards_keep_lines_and_what_is_known_of_the_whole_list(tmp_path):
    urls = [f"https://s{n}.example/" for n in range(20)]
    path = write_list(tmp_path / "a.txt", ["# sites", *urls, "http://127.0.0.2/"])
    entries, names = [], set()
    for shard in ("1/3", "2/3", "3/3"):
        with open_list(Options(urls=str(path), shard=shard)) as part:
            entries += part
            names.add(part.name)
            assert part.granted == {"127.0.0.2"}
    with open_list(Options(urls=str(path))) as whole:
        assert sorted(entries) == list(whole)
        assert len(names | {whole.name}) == 4
