"""The entry point: finds the command, runs it, and turns errors into a message and an exit code.

Each command is a module in commands/ with `configure(parser)` and `execute(arguments)`; its
docstring is its help. Only the one that is asked for is imported.
"""

import argparse
import gc
import os
import re
import sys
from contextlib import nullcontext
from difflib import get_close_matches
from importlib import import_module
from typing import NoReturn

from batchscraper import __version__
from batchscraper.extract.launch import early_reader
from batchscraper.model.errors import CommandError, ExitCode, InputError

COMMANDS = {
    "demo": "Try it on a practice shop on this machine.",
    "check": "Show what a run would do with each entry of a list, fetching no page.",
    "run": "Fetch a list, and write one row for each entry.",
    "status": "Show the status of a folder's latest batch, or list its batches.",
    "retry": "Fetch failed rows again, into the same batch.",
    "reprocess": "Read the stored pages again, with no request.",
    "diff": "Show what changed since the previous batch, or against another folder.",
    "history": "Print every batch's line for each entry, oldest first.",
    "export": "Write a folder's files again from its ledger, or as Excel, WARC or Parquet.",
    "merge": "Join the folders of a list's shards into one.",
    "prune": "Drop old batches, and free their space.",
    "contract": "Start, try and test a contract.",
    "serve": "Serve a folder's batches over HTTP and MCP.",
    "mcp": "Serve the same operations to one MCP client over standard input and output.",
}


class _Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line."""

    def error(self, message: str) -> NoReturn:
        """One line, as for any other bad input, in place of a screen of usage."""
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def refuse(self, unknown: list[str]) -> NoReturn:
        """Only a flag's name is repeated: any other word may be part of a secret."""
        names = (word.partition("=")[0] for word in unknown if word.startswith("-"))
        if not (name := next(names, None)):
            self.error("there are too many arguments; a value with spaces needs quotes")
        if close := get_close_matches(name, re.findall(r"--[\w-]+", self.format_usage()), 1, 0.75):
            raise InputError(f"Unknown flag {name}; did you mean {close[0]}?")
        self.error(f"unknown flag {name}")


def main() -> None:
    gc.set_threshold(20_000)  # the imports make many objects, and hardly any garbage
    try:
        code = _execute(sys.argv[1:])
        sys.stdout.flush()
    except CommandError as error:
        print(f"Error: {error}", file=sys.stderr)
        code = error.exit_code
    except KeyboardInterrupt:
        code = ExitCode.INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = ExitCode.FINISHED
    sys.exit(int(code))


def _execute(argv: list[str]) -> ExitCode:
    if not argv or argv[0] not in COMMANDS:
        parser = _top_parser()
        parser.parse_args(argv)
        parser.print_help()
        return ExitCode.BAD_INPUT
    # Not for retry or reprocess, whose readers may need a project's import path.
    with early_reader() if argv[0] == "run" else nullcontext():
        return _execute_command(argv)


def _execute_command(argv: list[str]) -> ExitCode:
    from batchscraper.cli.flags import spell_out_switches
    from batchscraper.ledger.errors import DamagedLedgerError, LedgerError, disk_error, is_damage

    command = import_module(f"batchscraper.cli.commands.{argv[0]}")
    parser = _Parser(f"batchscraper {argv[0]}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    arguments, unknown = parser.parse_known_args(spell_out_switches(argv[1:]))
    if unknown:
        parser.refuse(unknown)
    try:
        return ExitCode(command.execute(arguments))
    except BrokenPipeError:
        raise
    except (OSError, LedgerError) as error:
        raise disk_error(error) from error
    except UnicodeDecodeError as error:
        if is_damage(error):
            raise DamagedLedgerError from error
        raise


def _top_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "batchscraper",
        description="A list of URLs in, exactly one row per entry out.",
        epilog="batchscraper COMMAND --help shows a command's flags.",
    )
    parser.add_argument("--version", action="version", version=f"batchscraper {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, about in COMMANDS.items():
        commands.add_parser(name, help=about)
    return parser
