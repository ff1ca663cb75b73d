"""The declared options as flags. Their values stay text, and are parsed as spider arguments are."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from batchscraper.contracts.builtin import BUILT_IN
from batchscraper.model.errors import InputError
from batchscraper.model.options import OPTIONS, Options
from batchscraper.model.traits import Trait

_BOOLEAN_WORDS = {"true", "false", "yes", "no", "on", "off", "1", "0"}
_SWITCHES = [
    name
    for name, field in Options.model_fields.items()
    if bool in (field.annotation, *get_args(field.annotation))
]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_options(parser: argparse.ArgumentParser, names: Iterable[str], **notes: str) -> None:
    """Add a flag for each option. `notes` replace the defaults that the help would show."""
    for name in names:
        declared = OPTIONS[name]
        parser.add_argument(
            flag(name),
            dest=f"option_{name}",
            action="append" if Trait.REPEATABLE in declared.traits else "store",
            metavar="true|false" if name in _SWITCHES else declared.metavar or name.upper(),
            help=f"{_help(name)} {notes.get(name, _default(name))}".strip().replace("%", "%%"),
        )


def add_overrides(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Add flags that show no default, since the batch's own values apply."""
    notes = dict.fromkeys(names, "")
    add_options(parser, notes, **notes)


def _help(name: str) -> str:
    if name == "urls":
        return "The same as LIST."
    field = Options.model_fields[name]
    text = (field.description or "").replace("{contracts}", ", ".join(BUILT_IN))
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    if choices:
        text += f" Choose from {', '.join(choices)}."
    return f"{text} Repeatable." if Trait.REPEATABLE in OPTIONS[name].traits else text


def _default(name: str) -> str:
    default = Options.model_fields[name].default
    if default in (None, ()):
        return ""
    shown = ",".join(default) if isinstance(default, tuple) else str(default)
    return f"Default: {shown.lower() if name in _SWITCHES else shown}."


def add_list(parser: argparse.ArgumentParser) -> None:
    about = Options.model_fields["urls"].description
    parser.add_argument("list", nargs="*", metavar="LIST", help=about)


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="OUT", help="The output folder.")


def add_batch(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--batch", metavar="ID", help="A batch that status --all lists. Default: the latest."
    )


def add_names(
    parser: argparse.ArgumentParser, name: str, about: str, metavar: str | None = None
) -> None:
    """A flag that takes names separated by commas, and may be repeated."""
    parser.add_argument(
        name,
        action="extend",
        default=[],
        type=lambda text: text.split(","),
        metavar=metavar,
        help=about,
    )


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-s",
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="A Scrapy setting, such as ROBOTSTXT_OBEY=False for your own site.",
    )


def options_given(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {
        name.removeprefix("option_"): value
        for name, value in vars(arguments).items()
        if name.startswith("option_") and value is not None
    }
    if inline := getattr(arguments, "list", None):
        if "urls" in given:
            raise InputError("Give the list once: as an argument, or with --urls.")
        if len(inline) > 1 and (file := next(filter(os.path.isfile, inline), None)):
            raise InputError(f"{file} is a list file, and a batch takes one list; give it alone.")
        given["urls"] = " ".join(inline)
    return given


def settings_given(arguments: argparse.Namespace) -> dict[str, str]:
    if not all("=" in setting for setting in arguments.set):
        raise InputError("Write a setting as -s NAME=VALUE.")
    return dict(setting.split("=", 1) for setting in arguments.set)


def spell_out_switches(argv: list[str]) -> list[str]:
    """Let `--resume` and `--no-resume` mean `--resume true` and `--resume false`."""
    negated = {flag(f"no_{name}"): f"{flag(name)}=false" for name in _SWITCHES}
    bare = set(map(flag, _SWITCHES))
    return [
        f"{word}=true"
        if word in bare and following.lower() not in _BOOLEAN_WORDS
        else negated.get(word, word)
        for word, following in zip(argv, [*argv[1:], ""], strict=False)
    ]
