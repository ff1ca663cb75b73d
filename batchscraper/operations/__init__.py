"""The operations behind the commands and the service: run, retry, check, diff, merge, submit."""
