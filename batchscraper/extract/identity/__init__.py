"""Whether a real page is the one that was listed, or another in its place."""

from batchscraper.extract.identity.fingerprint import fingerprint_of
from batchscraper.extract.identity.redirects import redirected_away
from batchscraper.extract.identity.subject import Subject

__all__ = ["Subject", "fingerprint_of", "redirected_away"]
