"""Start a practice shop on this machine, run a list against it, and show the result."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from batchscraper.cli.tables import print_table
from batchscraper.demo.shop import practice_shop
from batchscraper.model.errors import ExitCode
from batchscraper.model.row import Row
from batchscraper.operations.run import run


def configure(parser: ArgumentParser) -> None:
    about = "The output folder. Default: %(default)s."
    parser.add_argument("--out", type=Path, default="output/demo", help=about)


def execute(arguments: Namespace) -> ExitCode:
    with practice_shop() as shop:
        print(f"A practice shop is open at {shop.origin}.", flush=True)
        options = {"urls": " ".join(shop.urls), "out": str(arguments.out), "contract": "product"}
        exit_code = run(options, {})
    if exit_code != ExitCode.FINISHED:
        return exit_code
    with (arguments.out / "results.jsonl").open(encoding="utf-8") as results:
        rows = [json.loads(line) for line in results]
    print()
    print_table(
        ["page", "the shop's trick", "status", "reason", "price"],
        [
            (row["url"].removeprefix(shop.origin), trick, row["status"], _why(row), _price(row))
            for row, trick in zip(rows, shop.urls.values(), strict=True)
        ],
    )
    for row in rows:
        if row["reason"] in ("needs_browser", "browser_unavailable"):
            print(f"\n{row['url'].removeprefix(shop.origin)}: {row['detail']}")
    print(f"\nOne row for each entry. Open {arguments.out / 'report.html'}, or results.csv.")
    print("The shop is closed now. For your own list: batchscraper run LIST")
    return exit_code


def _why(row: Row) -> str | None:
    if row["duplicate_of"]:
        return f"(duplicate of {row['duplicate_of']})"
    if row["lane"] == "browser" and not row["reason"]:
        return "(rendered)"
    if row["attempts"] > 1 and not row["reason"]:
        return f"(attempt {row['attempts']})"
    return row["reason"]


def _price(row: Row) -> str | None:
    data = row["data"] or {}
    return None if data.get("price") is None else f"{data['price']:.2f} {data['currency']}"
