"""The options as flags. Their values stay text, and are judged as spider arguments are."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from batchscraper.model.errors import InputError
from batchscraper.model.options import Format, Lane, Options

_REPEATABLE = ("header", "allow_private", "formats")
_BOOLEAN_WORDS = {"true", "false", "yes", "no", "on", "off", "1", "0"}
_SWITCHES = [
    name
    for name, field in Options.model_fields.items()
    if bool in (field.annotation, *get_args(field.annotation))
]
_CHOICES = {"formats": get_args(Format), "lane": get_args(Lane)}
# What stands for the value in the help, where the option's own name would not tell.
_PLACEHOLDERS = {
    **dict.fromkeys(_SWITCHES, "true|false"),
    **dict.fromkeys(("concurrency", "per_host", "retries", "max_pages"), "N"),
    **dict.fromkeys(("delay", "timeout", "max_time", "max_age"), "SECONDS"),
    **dict.fromkeys(("urls_from", "cdp_url", "proxy", "model_url"), "URL"),
    "urls": "LIST",
    "url_column": "COLUMN",
    "wait_for": "SELECTOR",
    "ramp": "N,N",
    "min_valid_rate": "RATE",
    "allow_private": "CIDRS",
    "user_agent": "TEXT",
    "model_name": "NAME",
    "shard": "I/N",
}

# What identifies a batch cannot change once it has begun.
OF_THE_LIST = ("urls", "urls_from", "url_column", "out", "resume", "shard")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_options(
    parser: argparse.ArgumentParser, names: Iterable[str], defaults: bool = True
) -> None:
    for name in names:
        field = Options.model_fields[name]
        about = (field.description or "").replace("%", "%%")
        if name == "urls":
            about = "The same as LIST."
        if name in _CHOICES:
            about += f" Choose from {', '.join(_CHOICES[name])}."
        if defaults and field.default not in (None, ()):
            shown = ",".join(field.default) if isinstance(field.default, tuple) else field.default
            about += f" Default: {str(shown).lower() if name in _SWITCHES else shown}."
        parser.add_argument(
            flag(name),
            dest=f"option_{name}",
            action="append" if name in _REPEATABLE else "store",
            metavar=_PLACEHOLDERS.get(name, name.upper()),
            help=about,
        )


def add_list(parser: argparse.ArgumentParser) -> None:
    about = Options.model_fields["urls"].description
    parser.add_argument("list", nargs="*", metavar="LIST", help=about)


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="OUT", help="The output folder.")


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
    """Let `--resume` and `--no-resume` stand for `--resume true` and `--resume false`."""
    negated = {flag(f"no_{name}"): f"{flag(name)}=false" for name in _SWITCHES}
    bare = set(map(flag, _SWITCHES))
    return [
        f"{word}=true"
        if word in bare and following.lower() not in _BOOLEAN_WORDS
        else negated.get(word, word)
        for word, following in zip(argv, [*argv[1:], ""], strict=False)
    ]
