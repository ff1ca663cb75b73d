"""The flags that `serve` and `mcp` share: what the operator allows."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.operations.served.policy import KEEP_DAYS, MAX_AGE, OPERATOR_OPTIONS, Terms


def add_terms(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--contract",
        action="append",
        default=[],
        metavar="FILE",
        help="A contract that callers may name, besides page, article and product. Repeatable.",
    )
    parser.add_argument(
        "--keep-days",
        type=float,
        default=KEEP_DAYS,
        metavar="DAYS",
        help=f"How long a submitted batch is kept once it is finished. Default: {KEEP_DAYS:g}.",
    )
    parser.add_argument(
        "--max-age",
        dest="option_max_age",
        metavar="SECONDS",
        help="Seconds for which a stored success may stand in for a fetch, unless the caller "
        f"says otherwise. Default: {MAX_AGE}.",
    )
    flags.add_options(parser, [name for name in OPERATOR_OPTIONS if name != "max_age"])
    flags.add_settings(parser)


def terms_given(arguments: Namespace) -> Terms:
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    return Terms.of(options, settings, arguments.contract, arguments.keep_days)
