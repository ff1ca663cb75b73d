"""What to do about each kind of failure. OUT stands for the output folder."""

from typing import NamedTuple

from batchscraper.ledger.tallies import Tally
from batchscraper.model.outcomes import Queue, Status


class Step(NamedTuple):
    advice: str
    command: str | None = None


_RETRY = "batchscraper retry OUT"
_REPROCESS = "batchscraper reprocess OUT --contract CONTRACT"
_FIX_THE_LIST = Step("Correct the URL, or take it off the list.")
# Advice, and what to add to a retry of this reason; None where a retry would not help.
_BY_REASON = {
    "rate_limit": ("Fetch again, more slowly.", "--delay 5"),
    "needs_browser": ("Render it in a browser.", "--lane browser"),
    "browser_unavailable": ("Install Chrome or Chromium, and fetch again.", ""),
    "empty_content": ("Look at the page; if scripts fill it, render it.", "--lane browser"),
    "login_wall": ("Fetch it signed in.", "--lane my-browser"),
    "paywall": ("Fetch it as a subscriber.", "--lane my-browser"),
    "consent_wall": ("Answer the notice in your own browser.", "--lane my-browser"),
    "private_address": ("Allow the address if it is yours.", "--allow-private ADDRESS"),
    "tls_error": ("Check the certificate; SSL_CERT_FILE trusts your own.", ""),
    "internal_error": ("Fetch it again, and report the fault if it stays.", ""),
    "robots_disallowed": ("Ask the site for permission, or take it off the list.", None),
    "not_eligible": ("Nothing, unless the list marks it wrongly.", None),
    "truncated": ("Use the text as far as it goes, or download it another way.", None),
    "too_large": ("Download it another way.", None),
    "unsupported_content": ("Download it another way, or take it off the list.", None),
}


def next_step(kind: Tally) -> Step:
    if kind.reason in _BY_REASON:
        advice, flags = _BY_REASON[kind.reason]
        command = None if flags is None else f"{_RETRY} --reason {kind.reason} {flags}".strip()
        return Step(advice, command)
    if kind.reason == "gate":
        return Step("Fix what stopped the stage, then carry on.", _RETRY)
    if kind.status == Status.BUDGET_EXCEEDED:
        return Step("Carry on.", _RETRY)
    if kind.queue == Queue.DELIVERY:
        return Step("Fetch again.", _RETRY)
    if kind.queue == Queue.PARSING:
        return Step("Fix the contract, and read the stored pages again.", _REPROCESS)
    if kind.queue == Queue.QUALITY:
        return Step("Check the value on the page; if it is right, change the rule.", _REPROCESS)
    if kind.status == Status.BLOCKED:
        return Step(
            "Ask the site for access, then fetch again.", f"{_RETRY} --reason {kind.reason}"
        )
    return _FIX_THE_LIST
