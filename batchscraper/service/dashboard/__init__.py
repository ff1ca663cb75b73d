"""The dashboard: pages rendered on the server, each with its own address."""
