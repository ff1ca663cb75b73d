"""Fetch a list, and write one row for each entry. The same command resumes an unfinished batch."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import Options
from batchscraper.operations.run import run


def configure(parser: ArgumentParser) -> None:
    flags.add_list(parser)
    flags.add_options(parser, Options.model_fields)
    flags.add_settings(parser)
    parser.add_argument(
        "-O",
        dest="feeds",
        action="append",
        metavar="FILE",
        help="Also write the rows to this Scrapy feed, in order of completion.",
    )


def execute(arguments: Namespace) -> ExitCode:
    return run(flags.options_given(arguments), flags.settings_given(arguments), arguments.feeds)
