"""Serve a folder's batches over HTTP and MCP, with a dashboard, and keep a crawler running for
them. Every unfinished batch in the folder is resumed."""

from argparse import ArgumentParser, Namespace

from batchscraper.cli import flags, service_flags
from batchscraper.model.errors import ExitCode
from batchscraper.model.extras import require


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument(
        "--port", type=int, default=8787, help="The port; 0 picks a free one. Default: 8787."
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1."
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="A name that callers reach the service by, besides loopback's. Repeatable.",
    )
    service_flags.add_policy(parser)


def execute(arguments: Namespace) -> ExitCode:
    require("service", "fastapi", "mcp", "standardwebhooks", "uvicorn")
    from batchscraper.service.running import serve_http

    policy = service_flags.policy_given(arguments)
    serve_http(arguments.folder, policy, arguments.host, arguments.port, arguments.allow_host)
    return ExitCode.FINISHED
