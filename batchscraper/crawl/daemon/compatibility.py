"""Batches that a service must leave alone, as it would not fetch them the way they were begun."""

from ipaddress import ip_network

from batchscraper.contracts import restore_contract
from batchscraper.crawl.llm.endpoint import require_model
from batchscraper.ledger import Ledger
from batchscraper.model.actions import SECRET_LABEL
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.options import USER_AGENT, Options
from batchscraper.model.secrets import require_secrets
from batchscraper.net.addresses import AddressGuard


def why_incompatible(ledger: Ledger, batch: Batch, service: Options) -> str | None:
    """Why a crawler with the service's options cannot carry the batch on, and what to do."""
    own = Options.parse(batch.options)
    if own.lane == "my-browser":
        return "It uses your own browser, which a service never does; carry it on with its command."
    try:
        # A caller has no command to carry on with: where its values are gone, its rows say so.
        own_secrets = {SECRET_LABEL} if ledger.submissions.of(batch.id) else set()
        require_secrets(set(batch.withheld) - own_secrets, service)
    except InputError:
        return (
            f"It ran with secrets, which are not stored ({', '.join(batch.withheld)}); "
            "carry it on with its command."
        )
    lacking = _other_identity(own, service) + _other_networks(own, service)
    lacking += _other_addresses(ledger.batches.granted(batch), service)
    contract = restore_contract(batch.contract)
    if contract.model_fields:
        lacking += _other_model(own, service)
    if lacking:
        return f"It needs {', '.join(lacking[:5])}; start the service with that."
    try:
        require_model(service, contract)
    except InputError as error:
        return str(error)
    return None


def _other_identity(own: Options, service: Options) -> list[str]:
    """A site may well answer these differently: in another language, or at another price."""
    headers = [header for header in own.headers if header not in service.headers]
    lacking = [f"--header '{header.label}: {header.value}'" for header in headers]
    if own.proxy and own.proxy != service.proxy:
        lacking.append(f"--proxy {own.proxy}")
    if own.user_agent not in (USER_AGENT, service.user_agent):
        lacking.append(f"--user-agent '{own.user_agent}'")
    return lacking


def _other_model(own: Options, service: Options) -> list[str]:
    """Its pages' text must go to no endpoint but the one that its command named."""
    flags = {
        "--model-url": (own.model_url, service.model_url),
        "--model-name": (own.model_name, service.model_name),
    }
    return [
        f"{flag} {value}" for flag, (value, given) in flags.items() if value not in (None, given)
    ]


def _other_networks(own: Options, service: Options) -> list[str]:
    allowed = list(map(ip_network, service.allow_private))
    return [
        f"--allow-private {network}"
        for network in own.allow_private
        if not any(map(ip_network(network).overlaps, allowed))
    ]


def _other_addresses(granted: list[str], service: Options) -> list[str]:
    guard = AddressGuard(service.allow_private)
    # The name localhost grants both of its addresses, and needs only one.
    needed = [address for address in granted if address != "::1" or "127.0.0.1" not in granted]
    return [f"--allow-private {address}" for address in needed if not guard.allows(address)]
