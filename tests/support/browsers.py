"""Pages that need a browser, and the browsers' processes."""

import json
import os
import subprocess

import pytest

from batchscraper.crawl.browser.discovery import find_browser, how_to_get_one
from tests.support.site import article

# In CI, the tests run and fail instead.
needs_browser = pytest.mark.skipif(
    not find_browser() and not os.environ.get("CI"), reason=how_to_get_one()
)


def shell(script, inside=""):
    return (
        "<!doctype html><html><head><title>Shop</title>"
        '<link rel="canonical" href="/kettle"></head>'
        f'<body><div id="root">{inside}</div><script>{script}</script></body></html>'
    )


def fill(title="Enamel kettle", extra="''"):
    """A script that puts an article in the shell, ending in the value of the expression `extra`."""
    body = article(title, "<p>End: @</p>").partition("<body>")[2].partition("</body>")[0]
    return f"root.innerHTML = {json.dumps(body)}.replace('@', {extra});"


def descendants(process_id):
    """The command line of each process below this one, by its id."""
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    processes = [line.split(None, 2) for line in listing.splitlines()]
    found, parents = {}, {process_id}
    while parents:
        children = {int(own): args for own, parent, args in processes if int(parent) in parents}
        found |= children
        parents = set(children)
    return found


def is_running(process_id):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")
