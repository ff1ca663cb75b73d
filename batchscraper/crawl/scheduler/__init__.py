"""When a request may go: hosts in turn, each within its limits."""
