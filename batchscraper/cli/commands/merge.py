"""Join the folders of all of a list's shards into one ordinary folder, in the list's order. The
parts are left as they are. In a folder that has batches already, this becomes the latest."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode
from batchscraper.operations.merge import merge


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument(
        "parts", nargs="+", type=Path, metavar="PART", help="The folder of each shard."
    )


def execute(arguments: Namespace) -> ExitCode:
    return merge(arguments.folder, arguments.parts)
