"""What the operator allows, and how a caller's wishes become a batch's options under that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Self

from batchscraper.contracts import Contract, contract_from_declaration, load_contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.crawl.browser.discovery import require_browser
from batchscraper.crawl.llm.endpoint import require_model
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.proxies import Proxies
from batchscraper.operations.served.errors import RefusedError

MAX_AGE = 300
KEEP_DAYS = 7.0
OPERATOR_OPTIONS = (
    "lane", "max_age", "concurrency", "per_host", "delay", "timeout", "retries", "allow_private",
    "header", "proxy", "user_agent", "model_url", "model_name",
)  # fmt: skip
CALLER_OPTIONS = (
    "formats", "main_content", "lane", "wait_for", "max_age", "max_pages", "max_time",
)  # fmt: skip

# A registered contract's name, a declaration, or None for the contract `page`.
ContractChoice = str | dict[str, Any] | None


@dataclass(frozen=True)
class Terms:
    options: Options  # how requests are sent; lane and max_age are the callers' defaults
    settings: Mapping[str, str]  # Scrapy's
    contracts: Mapping[str, Contract]
    keep_days: float
    guard: AddressGuard

    @classmethod
    def of(
        cls,
        given: Mapping[str, Any],
        settings: Mapping[str, str],
        contract_files: Iterable[str] = (),
        keep_days: float = KEEP_DAYS,
    ) -> Self:
        """Raises InputError for anything that would keep the crawler from working."""
        options = Options.parse({"max_age": MAX_AGE, **given})
        if not 0 < keep_days <= 36_500:
            raise InputError("--keep-days takes a number above 0, and up to 36500.")
        if unaimed := [each.name for each in options.headers if each.is_secret and not each.host]:
            raise InputError(
                f"Callers choose the hosts, so the header {unaimed[0]} must name the one it is "
                f"for: 'HOST={unaimed[0]}: ...'."
            )
        Proxies(options.proxy)
        _check_lane(options)
        contracts = {name: load_contract(name) for name in BUILT_IN}
        for contract in map(load_contract, contract_files):
            require_model(options, contract)
            if contracts.setdefault(contract.name, contract).stored != contract.stored:
                raise InputError(f"Two contracts are named {contract.name}; rename one.")
        return cls(options, settings, contracts, keep_days, AddressGuard(options.allow_private))

    def contract(self, choice: ContractChoice) -> Contract:
        if isinstance(choice, dict):
            contract = contract_from_declaration(choice)
            require_model(self.options, contract)
            return contract
        if (name := choice or "page") not in self.contracts:
            # The Olostep SDK knows this error by its first words.
            raise RefusedError(
                "parser_not_found",
                f"No parser with this name and/or version found: {name[:80]!r}. "
                f"The contracts here are {', '.join(self.contracts)}.",
            )
        return self.contracts[name]

    def batch_options(self, wishes: Mapping[str, Any]) -> Options:
        """A wish of None is one that was not made."""
        made = {name: wishes[name] for name in CALLER_OPTIONS if wishes.get(name) is not None}
        options = Options.parse({"lane": self.options.lane, "max_age": self.options.max_age} | made)
        _check_lane(options)
        return options

    def forbids(self, host: str) -> bool:
        """As far as can be told without a look-up; every connection is checked again."""
        addresses = literal_addresses(host)
        return bool(addresses) and not any(map(self.guard.allows, addresses))


def literal_addresses(host: str) -> list[str]:
    if host == "localhost":
        return ["127.0.0.1", "::1"]
    if ":" in host or host[-1].isdigit():
        try:
            return [str(ip_address(host))]
        except ValueError:
            return []
    return []


def _check_lane(options: Options) -> None:
    if options.lane == "my-browser":
        raise InputError("A service never uses the lane my-browser.")
    require_browser(options)
