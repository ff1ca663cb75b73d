"""What each command, API body and MCP tool offers. As a script, it prints that as JSON."""

import asyncio
import json
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from batchscraper.cli.main import COMMANDS
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.operations.served.policy import Policy
from batchscraper.service.app import create_app
from batchscraper.service.mcp.server import tool_server


async def offered(folder):
    served = ServedFolder(folder, Policy.of({}, {}))
    schemas = create_app(served, "key", []).openapi()["components"]["schemas"]
    tools = await tool_server(served).list_tools()
    return (
        {command: option_flags(command) for command in COMMANDS}
        | {name: schema.get("properties") for name, schema in schemas.items()}
        | {tool.name: tool.input_schema.get("properties") for tool in tools}
    )


def option_flags(command):
    parser = ArgumentParser()
    import_module(f"batchscraper.cli.commands.{command}").configure(parser)
    actions = (action for action in parser._actions if action.dest.startswith("option_"))
    return {action.dest.removeprefix("option_"): action.help for action in actions}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(offered(Path(sys.argv[1])))))
