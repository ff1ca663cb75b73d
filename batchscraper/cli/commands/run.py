"""Fetch a list, and write one row for each entry. The same command resumes an unfinished batch."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.options import OPTIONS
from batchscraper.operations.run import run


def configure(parser: ArgumentParser) -> None:
    flags.add_list(parser)
    flags.add_options(parser, OPTIONS)
    flags.add_settings(parser)
    parser.add_argument(
        "-O",
        dest="feeds",
        action="append",
        metavar="FILE",
        help="Also write this Scrapy feed, in order of completion; or FILE.xlsx, the workbook.",
    )
    parser.add_argument(
        "--nodes",
        metavar="URL,URL",
        help="Run on these Scrapyd servers, and merge here. Their password is in SCRAPYD_PASSWORD.",
    )
    parser.add_argument(
        "--shards",
        type=int,
        metavar="N",
        help="With --nodes, the number of jobs to cut the list into. Default: 2 for each node.",
    )


def execute(arguments: Namespace) -> ExitCode:
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    if arguments.nodes is None:
        if arguments.shards is not None:
            raise InputError(
                "--shards goes with --nodes; for one share of a list, use --shard i/n."
            )
        return run(options, settings, arguments.feeds)
    if arguments.feeds:
        raise InputError("Nodes write no feed here; the merged folder has results.jsonl and .csv.")

    from batchscraper.operations.cluster.run import run_on_nodes

    return run_on_nodes(options, settings, arguments.nodes, arguments.shards)
