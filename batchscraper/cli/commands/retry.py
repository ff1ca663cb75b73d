"""Fetch rows again, into the same batch and under its options unless overridden. Without --queue or
--reason, these are the delivery queue and the budget_exceeded rows."""

import sys
from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import OPTIONS, options_with
from batchscraper.model.reasons import Queue
from batchscraper.model.traits import Trait
from batchscraper.operations.recover import Selection, retry


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    flags.add_batch(parser)
    for name, about in (
        ("queue", f"The rows of these queues, separated by commas: {', '.join(Queue)}."),
        ("reason", "The rows with these reasons, such as timeout,needs_browser."),
        ("host", "Only the rows of these hosts, without their subdomains."),
    ):
        flags.add_names(parser, f"--{name}", about)
    flags.add_overrides(parser, [name for name in OPTIONS if name not in options_with(Trait.FIXED)])
    flags.add_settings(parser)


def execute(arguments: Namespace) -> ExitCode:
    selection = Selection(arguments.queue, arguments.reason, arguments.host)
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    recovery = retry(arguments.folder, selection, options, settings, arguments.batch)
    print(f"Rows recovered: {recovery.recovered:,}.", file=sys.stderr)
    return recovery.exit_code
