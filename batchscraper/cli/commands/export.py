"""Write a folder's files again from its ledger."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode
from batchscraper.operations.folders import export_folder


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)


def execute(arguments: Namespace) -> ExitCode:
    report = export_folder(arguments.folder)
    print(f"Wrote {report['requested']:,} rows to {arguments.folder}.")
    return ExitCode.FINISHED
