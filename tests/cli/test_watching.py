"""Rules that see the list and the last good value, and drift, over several days of one list."""

import json

import pytest

from batchscraper.compare.sides import compare
from batchscraper.contracts import contract_from_declaration, load_contract
from batchscraper.ledger import Ledger, pairs
from batchscraper.model.errors import InputError
from batchscraper.operations.folders import prune, status
from batchscraper.operations.samples import replay_samples, save_lines
from tests.support.runs import Folder, read_csv
from tests.support.shop import offer, write_contract
from tests.support.site import Reply, article

ITEMS = """
[fields]
title = "h1"
brand = { css = ".brand", required = false }
[fields.items]
css = ".item"
fields = { name = "i", cost = { css = "u", type = "number" } }
"""


def shelf(path, costs, brand="Acme"):
    items = "".join(f'<li class="item"><i>Pan {k}</i> <u>{v}</u></li>' for k, v in costs.items())
    return article(f"Shelf {path}", f'<p class="brand">{brand}</p><ul>{items}</ul>')


def write(path, text):
    path.write_text(text)
    return str(path)


def test_each_entry_is_checked_against_its_own_cell(crawl, site, tmp_path):
    site.default = lambda hit: offer(1000)
    cells = ["1.299,00 €", "999,50", "1,299", "n/a", "", "$ 1 000"]
    listed = tmp_path / "list.csv"
    listed.write_text("url,our  Price\n" + "".join(f'{site.url("/a")},"{c}"\n' for c in cells))
    rules = '[rules]\ncost = { min = "input.Our price" }'
    out = crawl(listed, contract=write_contract(tmp_path, more=rules))

    rows = out.rows
    assert [row["queue"] for row in rows] == ["quality", None, "quality", "quality", None, None]
    assert "is not at least input.Our price (1.299,00 €)" in rows[0]["detail"]
    assert "could be 1.299 or 1299" in rows[2]["detail"]
    assert '"n/a", which is not a number' in rows[3]["detail"]
    assert [note["code"] for note in rows[4]["warnings"]] == ["input_missing"]
    assert all((out.path / row["markdown_file"]).exists() for row in rows)
    assert site.paths == ["/a"]
    # The first entry that passes stands for the page.
    assert [row["duplicate_of"] for row in rows] == [None, None, 2, 2, 2, 2]
    assert json.loads((out.path / "valid.jsonl").read_text())["line"] == 3
    assert out.report["duplicate_rate"] == 4 / 6

    with pytest.raises(InputError, match="did you mean our  Price"):
        crawl(listed, contract=write_contract(tmp_path, more=rules.replace("price", "Prize")))
    with Ledger(out.path) as ledger:
        assert len(ledger.batches.all()) == 1

    site.default = lambda hit: offer(1001)
    crawl(listed, contract=write_contract(tmp_path, more=rules))
    with compare(out.path) as comparison:
        (change,) = comparison.changes()
    assert (change.entry.line, change.fields) == (3, [("cost", 1000, 1001)])


@pytest.mark.parametrize(
    ("cell", "codes"),
    [
        ("EUR 1'299.50", ["min"]), ("1,23,456.00", ["min"]), ("21,-", ["min"]), ("0,999", []),
        ("19.99€", []), ("£19.99", ["input_unreadable"]), ("$19.99", ["input_unreadable"]),
        ("199 kr", ["input_unreadable"]), ("₹19", ["input_unreadable"]),
        ("5%", ["input_unreadable"]), ("1.2.2026", ["input_unreadable"]),
        ("10-12", ["input_unreadable"]), ("nan", ["input_unreadable"]),
    ],
)  # fmt: skip
def test_numbers_as_people_type_them(cell, codes):
    fields = {"price": {"type": "price"}, "currency": {"type": "currency"}}
    contract = contract_from_declaration({"fields": fields, "rules": {"price": {"min": "input.P"}}})
    notes = contract.validate({"price": 20.0, "currency": "EUR"}, 0, {"P": cell})[1]
    assert [note["code"] for note in notes] == codes


@pytest.mark.parametrize(
    ("cell", "currency", "code"),
    [("$25", "USD", "min"), ("$25", "CAD", "min"), ("C$25", "USD", "input_unreadable")],
)
def test_dollars(cell, currency, code):
    fields = {"price": {"type": "price"}, "currency": {"type": "currency"}}
    contract = contract_from_declaration({"fields": fields, "rules": {"price": {"min": "input.P"}}})
    (note,) = contract.validate({"price": 20.0, "currency": currency}, 0, {"P": cell})[1]
    assert note["code"] == code


@pytest.mark.parametrize(
    "rules",
    [
        {"title": {"max_change": "5%"}},
        {"title": {"min": "input.P"}},
        {"price": {"max_change": "x"}},
    ],
)
def test_a_rule_that_could_never_fail_is_refused(rules):
    with pytest.raises(InputError, match=r"rules\.(title|price)\.m"):
        contract_from_declaration({"extends": "product", "rules": rules})


def test_a_python_contract_sees_each_entrys_input(crawl, site, tmp_path):
    contract = write(
        tmp_path / "packs.py",
        'CONTRACT = {"fields": {"each": {"type": "number"}}}\n'
        'def parse(page): return {"each": 60 / int(page.input["Pack"])}',
    )
    # The last duplicate is admitted long after its page could have been read.
    lines = [("/a", 0), ("/a", 2), *[("/b", 1)] * 1200, ("/a", 3)]
    text = "url,Pack\n" + "".join(f"{site.url(path)},{pack}\n" for path, pack in lines)
    out = crawl(write(tmp_path / "list.csv", text), contract=contract)
    ends = [*out.rows[:3], out.rows[-1]]
    assert [(row["reason"], row["data"]["each"], len(row["errors"])) for row in ends] == [
        ("parse_error", None, 1), (None, 30, 0), (None, 60, 0), (None, 20, 0),
    ]  # fmt: skip
    assert sorted(site.paths) == ["/a", "/b"]

    (path,) = save_lines(out.path, [3]).paths
    assert json.loads(path.read_text())["expected"]["data"] == {"each": 30}
    assert not replay_samples(load_contract(contract), contract)[0].differences


def test_max_change_holds_until_the_value_returns_or_is_accepted(
    crawl, batchscraper, site, tmp_path
):
    contract = write_contract(tmp_path, more='[rules]\ncost = { max_change = "50%" }')
    paths = ["/blip", "/sale", "/broken", "/edge"]

    def day(*costs):
        for path, cost in zip(paths, costs, strict=True):
            site.routes[path] = offer(cost) if cost else Reply("", 404)
        out = crawl([site.url(path) for path in paths], contract=contract)
        prune(out.path, keep=1)
        return out

    bad, good = "rule_violation", "success"
    assert day(100, 100, 100, 100).outcomes == [good] * 4
    out = day(1, 40, None, 50)
    assert out.outcomes == [bad, bad, "http_error", good]
    assert len(read_csv(out.path / "queues/quality.csv")) == 2
    assert day(100, 40, 3, 25).outcomes == [good, bad, bad, good]
    assert "3.0 is more than 50% from the last good value, 100.0" in out.rows[2]["detail"]
    assert "--accept" in (out.path / "report.html").read_text()

    refused = batchscraper("reprocess", "out", "--accept", "1,2")
    assert (refused.returncode, "Line 1 does not break" in refused.stdout) == (2, True)
    assert batchscraper("reprocess", "out", "--accept", "2").returncode == 0
    assert Folder(out.path).outcomes == [good, good, bad, good]
    assert day(100, 41, 3, 25).outcomes == [good, good, bad, good]


def test_max_change_follows_the_members_of_a_group(crawl, site, tmp_path):
    contract = write(tmp_path / "shop.toml", ITEMS + '[rules]\n"items.cost" = { max_change = 5 }')

    def day(**costs):
        site.routes["/"] = shelf("/", costs)
        return [note["path"] for note in crawl([site.url("/")], contract=contract).row["errors"]]

    assert day(a=10, b=50, c=90) == []
    assert day(new=500, c=90, b=5, a=12) == ["items.2.cost"]
    assert day(b=5, a=16, c=90) == ["items.0.cost"]


def test_drift(crawl, new_site, tmp_path, capsys):
    shop, calm = new_site(), new_site()
    contract = write(tmp_path / "shop.toml", ITEMS)
    full, few = dict.fromkeys(range(12), 5), dict.fromkeys(range(2), 5)
    shop.default = calm.default = lambda hit: shelf(hit.path, full)
    crawl(shop.urls(10) + calm.urls(10), contract=contract)

    # No drift: a few pages that shrink, and small pages in place of large ones in the list.
    calm.routes |= {f"/p{n}": shelf(n, few, "") for n in range(3)}
    calm.routes |= {f"/new{n}": shelf(n, few, "") for n in range(20)}
    urls = calm.urls(8) + calm.urls(20, "/new") + shop.urls(10)
    out = crawl(urls, contract=contract, ramp="6,6")
    assert (out.exit_code, out.report["warnings"]) == (0, [])

    shop.default = lambda hit: shelf(hit.path, few, "")
    for _ in range(2):  # the stopped batch is no standard for the next
        capsys.readouterr()
        out = crawl(shop.urls(10), contract=contract, ramp="5")
        assert (out.exit_code, out.outcomes) == (3, ["success"] * 5 + ["gate"] * 5)
    assert "A stage gave much less" in capsys.readouterr().err

    out = crawl(urls, contract=contract)
    (warning,) = out.report["warnings"]
    assert (out.exit_code, warning["host"], warning["pages"]) == (0, "127.0.0.1", 10)
    assert [tuple(fall.values()) for fall in warning["falls"]] == [
        ("items", "items", 120, 20),
        ("completion", "brand", 1, 0),
    ]
    assert status(out.path).summary.startswith(f"Warning: {warning['message']}\n38 rows")
    assert crawl(urls, contract=contract).report["warnings"] == []


def test_drift_on_a_large_host_is_told_from_a_sample(crawl, site, tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "_PAGES_OF_HOST", 4)
    for brand in ("Acme", ""):
        site.default = lambda hit, brand=brand: shelf(hit.path, {"a": 5}, brand)
        out = crawl(site.urls(7), contract=write(tmp_path / "shop.toml", ITEMS))
    assert "on 4 pages: brand fell from 100% to 0% filled" in status(out.path).summary
    assert "brand fell from 100% to 0% filled" in (out.path / "report.html").read_text()


def test_a_shorter_text_stops_a_ramp_once(crawl, batchscraper, site):
    long = "".join(f"<p>Step {n}: rinse the kettle, and dry its rim well.</p>" for n in range(40))
    site.default = lambda hit: article(hit.path, long)
    crawl(site.urls(12))
    site.default = lambda hit: article(hit.path)
    out = crawl(site.urls(12), ramp="5,5")
    assert (out.exit_code, out.report["stages"][0]["drift"]) == (3, ["127.0.0.1"])
    done = batchscraper("retry", "out")
    assert (done.returncode, out.outcomes) == (0, ["success"] * 12)
    assert "on 12 pages: the text fell from" in done.stdout
