"""The HTTP API, the MCP tools and the dashboard: three interfaces to operations.served."""
