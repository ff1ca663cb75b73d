"""The service's policy: what its operator allows, and the defaults that callers get."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from batchscraper.contracts import Contract, contract_from_declaration, load_contract
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.crawl.browser.discovery import require_browser
from batchscraper.crawl.llm.endpoint import require_model
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options, options_with
from batchscraper.model.traits import Trait
from batchscraper.net.addresses import AddressGuard
from batchscraper.net.proxies import Proxies
from batchscraper.operations.entries import is_forbidden_address
from batchscraper.operations.served.errors import RefusedError

MAX_AGE = 300
KEEP_DAYS = 7.0

# A registered contract's name, a declaration, or None for the contract `page`.
ContractChoice = str | dict[str, Any] | None


@dataclass(frozen=True)
class Policy:
    """The options, settings and contracts that a service was started with."""

    options: Options  # how requests are sent, and the defaults of those that callers may set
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
        if "DEFAULT_REQUEST_HEADERS" in settings:
            # It loads Scrapy, which this process otherwise does without.
            from batchscraper.crawl.setting_options import with_default_headers

            options = with_default_headers(options, dict(settings))
        if not 0 < keep_days <= 36_500:
            raise InputError("--keep-days takes a number above 0, and up to 36500.")
        if hostless := [each.name for each in options.headers if each.is_secret and not each.host]:
            raise InputError(
                f"Callers choose the hosts, so the header {hostless[0]} must name the one it is "
                f"for: 'HOST={hostless[0]}: ...'."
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

    def batch_options(self, params: Mapping[str, Any]) -> Options:
        """Merge a caller's options over the service's defaults. None means not given."""
        shared = set(options_with(Trait.CALLER)) & set(options_with(Trait.OPERATOR))
        allowed = ("formats", *options_with(Trait.CALLER | Trait.BUDGET))
        given = {name: params[name] for name in allowed if params.get(name) is not None}
        options = Options.parse(self.options.model_dump(include=shared) | given)
        _check_lane(options)
        return options

    def forbids(self, host: str) -> bool:
        """Whether the host is a forbidden literal address. Names are checked on connecting."""
        return is_forbidden_address(host, self.guard)


def _check_lane(options: Options) -> None:
    if options.lane == "my-browser":
        raise InputError("A service never uses the lane my-browser.")
    require_browser(options)
