"""Serve scraping tools to one MCP client over standard input and output. Nothing else needs to be
started, and several clients can share a folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from batchscraper.cli import service_flags
from batchscraper.model.errors import ExitCode
from batchscraper.model.extras import require

# Not under the working folder, which a client chooses and which may be the root.
_FOLDER = "~/.batchscraper/mcp"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=_FOLDER,
        metavar="OUT",
        help=f"The output folder. Default: {_FOLDER}.",
    )
    service_flags.add_policy(parser)


def execute(arguments: Namespace) -> ExitCode:
    require("service", "mcp", "standardwebhooks")
    from batchscraper.service.running import serve_stdio

    serve_stdio(arguments.folder, service_flags.policy_given(arguments))
    return ExitCode.FINISHED
