"""items.jsonl and items.csv, and what a contract's groups mean for the other files."""

import pytest

from batchscraper.contracts import Contract, contract_from_declaration, load_contract
from batchscraper.contracts.groups import without_fields
from batchscraper.export.summary import summarize
from batchscraper.ledger import Ledger
from tests.extract.fields.pages import json_ld
from tests.support.runs import read_csv, read_jsonl
from tests.support.site import article

NAMES = ["Stump teapot", "=Glass teapot", "Iron tetsubin"]


def category(*prices):
    cards = "".join(
        f'<li class="card"><a href="/t/{n}"><img src="/{n}.jpg">{name}</a><p class="price">{price}'
        for n, (name, price) in enumerate(zip(NAMES, prices, strict=True))
    )
    return article("Teapots", f"<ul>{cards}</ul>")


def teapot(name):
    offers = [
        {"sku": sku, "price": 20, "priceCurrency": "EUR", "url": f"?size={sku}"} for sku in "SL"
    ]
    return article(name, head=json_ld({"@type": "Product", "name": name, "offers": offers}))


def test_the_items_of_a_listing_are_the_list_of_the_next_run(crawl, site, tmp_path):
    site.routes["/c"] = category("€19.50", "Call for price", "€30.00")
    site.routes.update({f"/t/{n}": teapot(name) for n, name in enumerate(NAMES)})
    (tmp_path / "list.csv").write_text(f"url,shelf\n{site.url('/c')},007\n{site.url('/c')},8\n")
    first = crawl(tmp_path / "list.csv", contract="listing", out=tmp_path / "first")
    assert first.outcomes == ["success"] * 2
    items = read_jsonl(first.path / "items.jsonl")
    assert [item["data"] for item in items] == first.rows[0]["data"]["items"]
    assert [[note["code"] for note in item["warnings"]] for item in items] == [[], ["no_price"], []]
    parent = {"line": 2, "url": site.url("/c"), "group": "items", "input": {"shelf": "007"}}
    assert all(parent.items() <= item.items() for item in items)
    assert read_csv(first.path / "items.csv")[1]["data.title"] == "'=Glass teapot"

    second = crawl(first.path / "items.csv", contract="product", out=tmp_path / "second")
    assert [(row["url"], row["status"], row["input"]["data.title"]) for row in second.rows] == [
        (site.url(f"/t/{n}"), "success", name) for n, name in enumerate(NAMES)
    ]
    assert [row["data.sku"] for row in read_csv(second.path / "items.csv")] == ["S", "L"] * 3
    columns = list(read_csv(second.path / "results.csv")[0])
    assert columns[columns.index("data.price_max") + 1] == "input.line"
    assert columns[-1] == "data.variants"

    crawl([site.url("/c")], out=tmp_path / "second")
    assert not list(second.path.glob("items.*"))


def test_a_bad_member_costs_the_page_only_if_most_are_bad(crawl, site, tmp_path):
    site.routes["/one"] = category("€19.50", "Call for price", "€30.00")
    site.routes["/most"] = category("€19.50", "Soon", "Soon")
    contract = tmp_path / "pots.toml"
    contract.write_text(
        '[fields.pots]\ncss = ".card"\n[fields.pots.fields]\n'
        'photo = { css = "img", type = "url" }\nshown_at = { css = "a", type = "url" }\n'
        'cost = { css = ".price", type = "price" }\n'
    )
    folder = crawl([site.url("/one"), site.url("/most")], contract=contract)
    assert folder.outcomes == ["success", "schema_violation"]
    assert [note["path"] for note in folder.rows[0]["errors"]] == ["pots.1.cost"]
    items = read_jsonl(folder.path / "items.jsonl")
    assert [(item["status"], len(item["errors"])) for item in items] == [
        ("success", 0),
        ("invalid", 1),
        ("success", 0),
    ]
    members = crawl(folder.path / "items.csv", out=tmp_path / "members")
    assert [row["url"] for row in members.rows] == [site.url(f"/t/{n}") for n in range(3)]


@pytest.mark.parametrize("declared", [None, {"extends": "product", "fields": {"genre": "i"}}])
def test_a_contract_from_before_variants_is_the_same_contract(declared):
    now = contract_from_declaration(declared) if declared else load_contract("product")
    before = Contract.of(without_fields(now.definition, ["variants"]))
    assert "variants" not in before.stored
    assert now.is_same(before.stored)
    assert not now.is_same(load_contract("article").stored)


def test_a_folders_items_are_not_run_into_that_folder(crawl, batchscraper, site):
    site.routes["/c"] = category("€19.50", "€24.00", "€30.00")
    out = crawl([site.url("/c")], contract="listing").path
    before = (out / "items.csv").read_bytes()
    refused = batchscraper("run", out / "items.csv", "--out", "out", "--contract", "product")
    assert (refused.returncode, (out / "items.csv").read_bytes()) == (2, before)
    assert "Choose another output folder" in refused.stdout


def test_the_summary_does_not_blame_the_contract_for_a_page(crawl, site):
    offers = [{"price": n, "priceCurrency": "EUR", "url": f"?variant=700{n}"} for n in (1, 2)]
    markup = json_ld({"@type": "Product", "name": NAMES[0], "offers": offers})
    site.routes["/c"] = category("€19.50", "€24.00", "€30.00")
    site.routes["/t"] = site.routes["/t?variant=7009"] = article(NAMES[0], head=markup)
    out = crawl([site.url("/c"), site.url("/t?variant=7009")], contract="product")
    with Ledger(out.path) as ledger:
        summary = summarize(ledger, ledger.latest_batch(), out.report)
    assert "1 with a price in doubt" in summary
    assert "1 with a list of products" in summary
    assert "contract is fixed" not in summary
