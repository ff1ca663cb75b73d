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
    flags.add_overrides(parser, options_with(Trait.REPROCESS))
    flags.add_settings(parser)


def execute(arguments: Namespace) -> ExitCode:
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    recovery = reprocess(arguments.folder, options, settings, arguments.batch)
    print(f"Rows recovered: {recovery.recovered:,}. Rows lost: {recovery.lost:,}.", file=sys.stderr)
    return recovery.exit_code
