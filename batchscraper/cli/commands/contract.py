"""Write a contract: start one, try it on a page, keep golden samples, and test it against them."""

import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from batchscraper.cli import flags
from batchscraper.cli.tables import plain, print_table, show_value
from batchscraper.contracts import load_contract
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.samples import replay_samples, save_lines
from batchscraper.operations.trial import Trial, try_page, write_starter


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def add(name: str, action: object, about: str) -> ArgumentParser:
        added = actions.add_parser(name, help=about, description=about, allow_abbrev=False)
        added.set_defaults(action=action)
        return added

    init = add("init", _init, "Write a commented starter.")
    about = "The file to write. Default: %(default)s."
    init.add_argument(
        "file", type=Path, nargs="?", default="contract.toml", metavar="FILE", help=about
    )

    trial = add("try", _try, "Show one page's fields, their sources and the violations.")
    trial.add_argument("page", metavar="URL-or-file", help="A URL is fetched as a run would.")
    trial.add_argument("--url", help="Where a file was saved from: for [sites], and for links.")
    trial.add_argument(
        "--input",
        type=name_and_value,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="A column that the list would give the page; repeat it for more.",
    )
    trial.add_argument("--json", action="store_true", help="Print the result as JSON.")
    flags.add_options(trial, options_with(Trait.TRY))
    flags.add_settings(trial)

    save = add("save", _save, "Keep rows of a batch as golden samples.")
    flags.add_folder(save)
    save.add_argument(
        "--line",
        type=line_numbers,
        nargs="+",
        action="extend",
        required=True,
        metavar="N",
        help="The rows' lines in the list.",
    )
    save.add_argument("--contract", help="Expect what this contract gives, not the batch's own.")

    test = add("test", _test, "Replay the golden samples offline. Exits 1 if any differs.")
    test.add_argument("contract", metavar="CONTRACT", help="A contract file, or product.")
    for each in (save, test):
        about = "The samples' folder. Default: NAME.samples beside the contract."
        each.add_argument("--samples", type=Path, metavar="DIR", help=about)


def line_numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def name_and_value(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name.strip(), value


def execute(arguments: Namespace) -> ExitCode:
    return ExitCode(arguments.action(arguments))


def _init(arguments: Namespace) -> ExitCode:
    write_starter(arguments.file)
    file = shlex.quote(str(arguments.file))
    print(f"Wrote {file}. Edit it, then: batchscraper contract try URL --contract {file}")
    return ExitCode.FINISHED


def _try(arguments: Namespace) -> ExitCode:
    options, settings = flags.options_given(arguments), flags.settings_given(arguments)
    trial = try_page(arguments.page, options, settings, arguments.url, dict(arguments.input))
    if arguments.json:
        print(json.dumps(trial.as_json(), indent=2))
    else:
        _print_trial(trial)
    return ExitCode.FINISHED


def _print_trial(trial: Trial) -> None:
    if trial.data:
        rows = ((k, show_value(v, 400), trial.sources.get(k)) for k, v in trial.data.items())
        print_table(["Field", "Value", "Source"], rows)
        print()
    for kind, notes in (("Violation", trial.errors), ("Warning", trial.warnings)):
        for note in notes:
            place = note["path"] and f" in {note['path']}"
            print(plain(f"{kind}{place} ({note['code']}): {note['message']}"))
    outcome = trial.outcome
    queue = f" ({outcome.queue} queue)" if outcome.queue else ""
    why = f": {outcome.reason}{queue}. {outcome.detail}" if outcome.reason else ""
    print(plain(f"{outcome.status}{why}"))
    if trial.wants_browser:
        print("Scripts seem to fill this page; a run would render it in a browser.")


def _save(arguments: Namespace) -> ExitCode:
    lines = [line for group in arguments.line for line in group]
    saved = save_lines(arguments.folder, lines, arguments.contract, arguments.samples)
    if saved.note:
        print(saved.note, file=sys.stderr)
    for path in saved.paths:
        print(f"Saved {path}")
    command = ["contract", "test", saved.reference, "--samples", str(saved.paths[0].parent)]
    print(plain(f"Replay them with: batchscraper {shlex.join(command)}"))
    return ExitCode.FINISHED


def _test(arguments: Namespace) -> ExitCode:
    contract = load_contract(arguments.contract)
    replays = replay_samples(contract, arguments.contract, arguments.samples)
    differing = [replay for replay in replays if replay.differences]
    for replay in differing:
        print(plain(f"{replay.name} ({replay.url})"))
        for path, expected, actual in replay.differences:
            shown = f"expected {show_value(expected, 400)}, got {show_value(actual, 400)}"
            print(plain(f"  {path}: {shown}"))
    print(f"{len(replays) - len(differing):,} of {len(replays):,} samples pass.")
    return ExitCode.UNFINISHED if differing else ExitCode.FINISHED
