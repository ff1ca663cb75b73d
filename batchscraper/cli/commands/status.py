"""Show the status of a folder's latest batch, also while it runs."""

import json
from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode
from batchscraper.operations.folders import status


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument("--json", action="store_true", help="Print the counts as JSON.")


def execute(arguments: Namespace) -> ExitCode:
    found = status(arguments.folder)
    if arguments.json:
        print(json.dumps({"state": found.state} | found.counts, indent=2))
    else:
        print("{list} ({batch}), started {created_at}:".format(**found.counts), found.state)
        print(found.summary)
        if found.state == "paused":
            print("To resume it, run the command that started it.")
    return ExitCode.FINISHED
