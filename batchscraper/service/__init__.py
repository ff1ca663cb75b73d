"""The HTTP API, the MCP tools and the dashboard: three faces of operations.service."""
