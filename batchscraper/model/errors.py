"""Errors that end a command, and its exit codes."""

from enum import IntEnum


class ExitCode(IntEnum):
    """The exit codes of every command."""

    FINISHED = 0
    UNFINISHED = 1
    BAD_INPUT = 2
    BELOW_VALID_RATE = 3
    CHANGED = 4  # diff --exit-code
    INTERRUPTED = 130


class CommandError(Exception):
    """An error that ends a command. Its message tells the user the cause, and what to do."""

    exit_code = ExitCode.UNFINISHED


class InputError(CommandError):
    """A bad option, list, contract or folder. Nothing was changed."""

    exit_code = ExitCode.BAD_INPUT
