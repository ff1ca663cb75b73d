"""A folder that release 0.1.0 wrote, and the site that it read. To make the archive again:

python -m tests.ledger.released CHECKOUT_OF_COMMIT_d502267
"""

import json
import re
import sys
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.support.runs import BATCHSCRAPER, finish, start, wait_for
from tests.support.site import HANG, Reply, Site, article

ARCHIVE = Path(__file__).with_name("format-1.tar.xz")
ADDRESS, PORT = "127.0.77.1", 18431  # the ledger holds them
PATHS = ["/kettle", "/pan", "/missing", "/slow"]
FLAGS = ["--delay", "0", "--retries", "0", "-s", "BATCHSCRAPER_READERS=1"]


def product(name, price):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    markup = json.dumps({"@type": "Product", "name": name, "offers": offer})
    return article(
        name, f"<p>€{price}</p>", f'<script type="application/ld+json">{markup}</script>'
    )


def shop(kettle):
    routes = {path: product(path[1:].title(), 30) for path in PATHS}
    routes |= {"/kettle": product("Kettle", kettle), "/missing": Reply("", 404)}
    return Site(ADDRESS, routes, port=PORT)


def listing(site):
    return "url,sku\n" + "".join(f"{site.url(path)},00{n}\n" for n, path in enumerate(PATHS))


def run_command(*flags):
    return [*BATCHSCRAPER, "run", "-", "--out", "out", "--contract", "product", *FLAGS, *flags]


def make(checkout, home):
    """Two finished batches, two of a service (one unfinished), and a run that was killed."""
    env = {"PYTHONPATH": checkout, "BATCHSCRAPER_API_KEY": "key-of-the-tests"}
    for day, price in enumerate((20, 15), 1):
        with closing(shop(price)) as site:
            finish(start(run_command(), home, env, stdin=-1), listing(site))
        (home / "out/results.jsonl").rename(home / f"day-{day}.jsonl")
    with closing(shop(12)) as site:
        site.routes["/slow"] = site.routes["/later"] = HANG
        serve = [*BATCHSCRAPER, "serve", "out", "--port", "0", "--allow-private", ADDRESS, *FLAGS]
        with start(serve, home, env) as service:
            url = re.search(r" at (http\S+)", service.stdout.readline())[1]
            api = httpx.Client(base_url=url, headers={"Authorization": "Bearer key-of-the-tests"})
            body = {"items": [site.url("/served"), site.url("/missing")]}
            uid = api.post("/v1/batches", json=body).json()["id"]
            api.get(f"/v1/batches/{uid}?wait=60", timeout=90)
            (home / "served.jsonl").write_bytes(api.get(f"/v1/batches/{uid}/results.jsonl").content)
            api.post("/v1/batches", json={"items": [site.url("/later")]})
            wait_for(lambda: "/later" in site.paths)
            service.terminate()
        with start(run_command(), home, env, stdin=-1) as run:
            run.stdin.write(listing(site))
            run.stdin.close()
            status = [*BATCHSCRAPER, "status", "out"]
            wait_for(lambda: "1 failed, 1 pending" in finish(start(status, home, env)).stdout)
            run.kill()
        finish(start([*BATCHSCRAPER, "export", "out"], home, env))
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for path in [*home.glob("*.jsonl"), *home.glob("out/[!.]*")]:
            if path.name not in ("report.html", "webhook-secret"):
                archive.add(path, path.relative_to(home), filter=_anonymous)


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        make(sys.argv[1], Path(folder))
