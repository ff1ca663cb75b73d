"""The MCP server, for either transport."""

from collections.abc import Awaitable, Callable
from functools import wraps
from inspect import Parameter, Signature, getdoc, signature
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from batchscraper import __version__
from batchscraper.model.errors import CommandError
from batchscraper.model.options import options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.service.mcp.guide import INSTRUCTIONS
from batchscraper.service.mcp.tools import Tools
from batchscraper.service.params import option_params

_Tool = Callable[..., Awaitable[Any]]

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_FETCHES = ToolAnnotations(destructive_hint=False, open_world_hint=True)
_STOPS = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_HINTS = {
    "batch_scrape": _FETCHES,
    "wait_batch": _READS,
    "get_batch_items": _READS,
    "scrape": _FETCHES,
    "get_results": _READS,
    "retry_batch": _FETCHES,
    "cancel_batch": _STOPS,
    "get_history": _READS,
    "diff_batches": _READS,
    "help": _READS,
}


class _StrictServer(MCPServer[Any]):
    """An MCP server that refuses unknown arguments, which the SDK would silently drop."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                takes = ", ".join(known) or "none"
                raise ToolError(f"{name} has no argument {unknown[0][:60]!a}; it takes {takes}.")
        return await super().call_tool(name, arguments, context)


def tool_server(served: ServedFolder) -> MCPServer[Any]:
    server = _StrictServer(
        "batchscraper", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    tools = Tools(served)
    for name, hints in _HINTS.items():
        tool = getattr(tools, name)
        server.add_tool(
            _registered(tool),
            description=" ".join((getdoc(tool) or "").split()),
            annotations=hints,
            structured_output=name != "help",
        )
    return server


def _registered(tool: _Tool) -> _Tool:
    """The tool as the SDK needs it: every argument named, and refusals raised as ToolError."""

    @wraps(tool)
    async def call(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except CommandError as error:
            raise ToolError(str(error)) from None

    call.__signature__ = _with_options(signature(tool))  # type: ignore[attr-defined]
    return call


def _with_options(original: Signature) -> Signature:
    """Replace `**options` with an argument for each option that is open to callers."""
    named = [each for each in original.parameters.values() if each.kind != Parameter.VAR_KEYWORD]
    if len(named) == len(original.parameters):
        return original
    options = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in option_params(options_with(Trait.CALLER)).items()
    ]
    return original.replace(parameters=[*named, *options])
