"""Show the status of a folder's latest batch, also while it runs; or list all its batches."""

import json
from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.cli.tables import print_table
from batchscraper.model.errors import ExitCode
from batchscraper.operations.folders import all_statuses, status


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    which = parser.add_mutually_exclusive_group()
    flags.add_batch(which)
    which.add_argument("--all", action="store_true", help="List the batches, oldest first.")
    parser.add_argument("--json", action="store_true", help="Print the counts as JSON.")


def execute(arguments: Namespace) -> ExitCode:
    if arguments.all:
        return _list_batches(arguments)
    found = status(arguments.folder, arguments.batch)
    if arguments.json:
        print(json.dumps({"state": found.state} | found.counts, indent=2))
    else:
        print("{list} ({batch}), started {created_at}:".format(**found.counts), found.state)
        print(found.summary)
        if found.state == "paused":
            print("To resume it, run the command that started it.")
    return ExitCode.FINISHED


def _list_batches(arguments: Namespace) -> ExitCode:
    batches = all_statuses(arguments.folder)
    if arguments.json:
        print(json.dumps(batches, indent=2))
        return ExitCode.FINISHED
    counts = ("requested", "succeeded", "failed", "pending")
    rows = []
    for each in batches:
        notes = [
            each["stopped_by"] and f"stopped: {each['stopped_by']}",
            each["pruned"] and "no bodies",
        ]
        state = ", ".join(filter(None, [each["state"], *notes]))
        started = each["created_at"][:16].replace("T", " ")
        rows.append(
            [each["batch"], started, each["list"], state, *(f"{each[n]:,}" for n in counts)]
        )
    print_table(["batch", "started (UTC)", "list", "state", "rows", *counts[1:]], rows)
    return ExitCode.FINISHED
