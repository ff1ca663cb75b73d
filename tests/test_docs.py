"""The manual's links lead somewhere, its flags exist, and the README lists every page."""

import re
from argparse import ArgumentParser
from importlib import import_module

from batchscraper.cli.main import COMMANDS
from tests.support.runs import ROOT

README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The file and the anchor of each link within the project."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in (README, ROOT / "CHANGELOG.md", *DOCS)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS} - {target for target, _ in links(README)} == set()


def test_the_files_that_the_architecture_names_exist():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    named = re.findall(r"`(?!tests/)(\w+/[\w/]+\.py)`", text)
    assert len(named) > 20
    assert [name for name in named if not (ROOT / "batchscraper" / name).exists()] == []


def flags_of(command):
    """The flags of a command, with those of its actions."""
    parser = ArgumentParser()
    import_module(f"batchscraper.cli.commands.{command}").configure(parser)
    nested = [each.choices for each in parser._actions if isinstance(each.choices, dict)]
    parsers = [parser, *(each for actions in nested for each in actions.values())]
    return {flag for each in parsers for flag in each._option_string_actions}


def test_the_commands_in_the_manual_have_the_flags_that_it_gives_them():
    shown = [
        (command, flag)
        for page in (README, *DOCS)
        for command, rest in re.findall(
            rf"\bbatchscraper ({'|'.join(COMMANDS)})\b([^`#|&\n]*)", page.read_text("utf-8")
        )
        for flag in re.findall(r" (--[\w-]+)", rest)
    ]
    assert len(shown) > 50
    assert [(command, flag) for command, flag in shown if flag not in flags_of(command)] == []
