"""The cache key: equal for runs whose requests a site cannot tell apart."""

from hashlib import sha256

from batchscraper.model.options import USER_AGENT, Options, options_with
from batchscraper.model.secrets import storable
from batchscraper.model.traits import Trait


def cache_key(options: Options) -> str | None:
    """None for a run that may be signed in: its fetches are never reused."""
    stored, withheld = storable(options)
    if set(withheld) - {"proxy"}:  # a proxy's password does not reach the site
        return None
    # Keys are stored, so these three keep their form, and any other counts only when it is set.
    parts = {
        "header": sorted(map(repr, options.headers)),
        "user_agent": "" if options.user_agent == USER_AGENT else options.user_agent,
        "proxy": (options.proxy or "").rpartition("@")[2],
    }
    names = [name for name in options_with(Trait.CACHE_KEY) if name in stored and name not in parts]
    others = [(name, stored[name]) for name in sorted(names)]
    return sha256(repr((*parts.values(), *others)).encode()).hexdigest()[:8]
