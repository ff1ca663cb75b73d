"""Splits a list into shards by site, so that all of a site's entries are in one."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple, Self

from tldextract import TLDExtract

from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target

# With the suffix list that comes in the package: nothing is fetched.
split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)

# Most URLs show their host plainly, and every shard has to look at all of the list.
_PLAIN_HOST = re.compile(r"https?://([a-z0-9.-]+\.[a-z]+)(?::\d+)?(?:[/?#]|$)")


class Shard(NamedTuple):
    """One share of a list, written `2/8`."""

    number: int  # from 1
    of: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """From the option, which has been validated."""
        return cls(*map(int, text.split("/")))

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    @property
    def suffix(self) -> str:
        """Of the list's name, and so of the default folder."""
        return f"-shard-{self.number}-of-{self.of}"

    def holds(self, url: str) -> bool:
        if plain := _PLAIN_HOST.match(url):
            host = plain[1]
        else:
            try:
                host = parse_target(url).host
            except PageError:
                return self.number == 1
        return _site_hash(host) % self.of == self.number - 1


@lru_cache(maxsize=2**16)
def _site_hash(host: str) -> int:
    parts = split_host(host)
    if ":" in host or parts.ipv4:
        site = host
    else:  # A suffix that the list lacks, such as .internal, counts as one label.
        site = parts.top_domain_under_public_suffix or ".".join(host.rstrip(".").split(".")[-2:])
    return int.from_bytes(sha256(site.encode()).digest()[:8])
