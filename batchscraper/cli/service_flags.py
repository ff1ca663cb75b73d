"""The flags that `serve` and `mcp` share: what the operator allows."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.model.options import options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.served.policy import KEEP_DAYS, MAX_AGE, Policy


def add_policy(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--contract",
        action="append",
        default=[],
        metavar="FILE",
        help=f"A contract that callers may name, besides {', '.join(BUILT_IN)}. Repeatable.",
    )
    parser.add_argument(
        "--keep-days",
        type=float,
        default=KEEP_DAYS,
        metavar="DAYS",
        help=f"How long a submitted batch is kept once it is finished. Default: {KEEP_DAYS:g}.",
    )
    max_age = f"Default: {MAX_AGE}, unless the caller says otherwise."
    flags.add_options(parser, options_with(Trait.OPERATOR), max_age=max_age)
    flags.add_settings(parser)


def policy_given(arguments: Namespace) -> Policy:
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    return Policy.of(options, settings, arguments.contract, arguments.keep_days)
