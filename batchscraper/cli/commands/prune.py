"""Drop a folder's old batches from its ledger, and free their space. This cannot be undone."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import ExitCode
from batchscraper.operations.folders import prune


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument(
        "--keep",
        type=int,
        default=2,
        metavar="N",
        help="The newest batches that stay in any case. Default: 2, which diff needs.",
    )
    parser.add_argument(
        "--older-than",
        type=float,
        default=0,
        metavar="DAYS",
        help="Drop only batches that were last active over this many days ago.",
    )
    parser.add_argument(
        "--bodies-only",
        action="store_true",
        help="Free only their bodies and text, and keep their rows for history and diff.",
    )
    parser.add_argument("--dry-run", action="store_true", help="List them, and drop nothing.")


def execute(arguments: Namespace) -> ExitCode:
    pruned = prune(
        arguments.folder,
        arguments.keep,
        arguments.older_than,
        arguments.dry_run,
        arguments.bodies_only,
    )
    verb = "Would drop" if arguments.dry_run else "Dropped"
    if arguments.bodies_only:
        verb += " the bodies of"
    for batch in pruned.dropped:
        print(f"{verb} {batch.uid} of {iso_time(batch.created_at)}: {batch.total:,} rows.")
    freed = "" if arguments.dry_run else f" Freed {pruned.freed_bytes / 10**6:,.1f} MB."
    print(
        f"{verb} {len(pruned.dropped):,} of {len(pruned.dropped) + pruned.kept:,} batches.{freed}"
    )
    return ExitCode.FINISHED
