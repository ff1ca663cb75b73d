"""Read the stored pages again, with no request: under the contract that the batch has stored, or
under the one that --contract names. A model is asked only if --model-url is given here."""

import sys
from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.recover import reprocess


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    flags.add_batch(parser)
    parser.add_argument(
        "--accept",
        type=lines_or_all,
        metavar="LINES",
        help="Take the values that broke max_change as right: on lines such as 7,12, or on all.",
    )
    flags.add_overrides(parser, options_with(Trait.REPROCESS))
    flags.add_settings(parser)


def lines_or_all(text: str) -> list[int]:
    return [] if text.strip().lower() == "all" else [int(word) for word in text.split(",")]


def execute(arguments: Namespace) -> ExitCode:
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    recovery = reprocess(arguments.folder, options, settings, arguments.batch, arguments.accept)
    print(f"Rows recovered: {recovery.recovered:,}. Rows lost: {recovery.lost:,}.", file=sys.stderr)
    return recovery.exit_code
