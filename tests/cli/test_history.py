"""The daily job: three runs of one list, and the commands that look back on them."""

import csv
import io
import json
import sys

import pyarrow.parquet as pq
import pytest

from batchscraper.cli.main import main
from tests.support.shop import offer, write_contract
from tests.support.site import Reply, in_turn


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs a command that does not crawl, in this process: its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["batchscraper", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return command


@pytest.fixture
def days(crawl, site, tmp_path):
    site.routes.update(
        {
            "/down": in_turn(offer(9), offer(9), Reply("", 503), offer(9)),
            "/same": offer(5),
            "/cents": in_turn(offer(100), offer(100), offer(101)),
            "/sale": in_turn(offer(20), offer(15), offer(10)),
        }
    )
    skus = {"/down": "=1+1", "/same": "00417", "/cents": "C", "/sale": "S"}
    lines = [f"{site.url(path)},{sku}" for path, sku in skus.items()]
    (tmp_path / "list.csv").write_text("\n".join(["url,sku", *lines, "nonsense,N"]))
    options = {"contract": write_contract(tmp_path), "retries": 0}
    return [crawl(tmp_path / "list.csv", **options).report["batch"] for _ in range(3)]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_history(days, command, site, tmp_path):
    def lines(*flags):
        return list(map(json.loads, command("history", "out", "--json", *flags)[1].splitlines()))

    everything, rows = lines(), table(command("history", "out")[1])
    assert [line["batch"] for line in everything] == [day for day in days for _ in range(5)]
    assert [row["data.cost"] for row in rows[10:]] == ["", "5.0", "101.0", "10.0", ""]
    assert [row["input.sku"] for row in rows[:2]] == ["'=1+1", "00417"]
    results = map(json.loads, (tmp_path / "out/results.jsonl").read_text().splitlines())
    for line, row in zip(everything[10:], results, strict=True):
        keys = ("url", "fetched_at", "status", "reason", "data", "input")
        assert [line[key] for key in keys] == [row[key] for key in keys]

    sale = lines("--url", site.url("/sale?utm_source=x"), "--fields", "cost")
    assert [line["data"] for line in sale] == [{"cost": 20}, {"cost": 15}, {"cost": 10}]
    changes = [(days.index(x["batch"]), x["input"]["sku"]) for x in lines("--changes-only")]
    assert changes[5:] == [(1, "S"), (2, "=1+1"), (2, "C"), (2, "S")]
    assert len(lines("--changes-only", "--fields", "title")) == 6
    started = json.loads(command("status", "out", "--json")[1])["created_at"]
    assert lines("--since", started) == everything[10:]
    assert (lines("--since", "1d"), lines("--since", "2999-01-01")) == (everything, [])

    assert command("history", "out", "--to", "h.parquet")[0] == 0
    stored = pq.read_table(tmp_path / "h.parquet").to_pylist()
    assert [row["data"] for row in stored] == [line["data"] for line in everything]
    for flags, message in {
        ("--fields", "cots"): "Unknown field 'cots'; choose from title, cost",
        ("--since", "03/04/2026"): "Write since as",
        ("--url", "no url"): "neither a URL",
        ("--to", "h.parquet"): "is there already",
    }.items():
        code, output, errors = command("history", "out", *flags)
        assert (code, output, message in errors) == (2, "", True)


def test_diff_for_cron(days, command, site):
    code, listing, _ = command("diff", "out")
    assert code == 0
    assert [line.split() for line in listing.splitlines()[2:7:2]] == [
        ["changed", site.url("/cents"), "[sku:", "C]"],
        ["changed", site.url("/sale"), "[sku:", "S]"],
        ["unknown", site.url("/down"), "(HTTP", "503)", "[sku:", "=1+1]"],
    ]
    code, output, _ = command("diff", "out", "--csv", "--min-change", "5%", "--exit-code")
    assert (code, [list(row.values())[:5] for row in table(output)]) == (
        4,
        [
            ["changed", "S", "cost", "15.0", "10.0"],
            ["unknown", "'=1+1", "", "", ""],
            ["unknown", "N", "", "", ""],
        ],
    )
    for flags in (["--fields", "title"], ["--min-change", "6"], ["--only", "gone,unknown"]):
        assert command("diff", "out", "--exit-code", *flags)[0] == 0
    for batches, cost in (([days[1]], [20, 15]), ([days[2], days[0]], [20, 10])):
        flags = [f"--batch={batch}" for batch in batches]
        sale = json.loads(command("diff", "out", "--json", *flags)[1].splitlines()[3])
        assert (sale["input"], list(sale["fields"]["cost"].values())) == ({"sku": "S"}, cost)


def test_commands_act_on_the_batch_that_is_named(days, command, crawl, batchscraper, tmp_path):
    out = crawl(tmp_path / "list.csv", contract=write_contract(tmp_path))
    listed = json.loads(command("status", "out", "--all", "--json")[1])
    assert [each["batch"] for each in listed] == [*days, out.report["batch"]]
    assert all(day in command("status", "out", "--all")[1] for day in days)
    assert f"retry out --batch {days[2]}" in command("status", "out", "--batch", days[2])[1]
    code, _, errors = command("status", "out", "--batch", "batch_0")
    assert (code, "status --all" in errors) == (2, True)

    rows = out.rows
    done = batchscraper("retry", "out", "--batch", days[2])
    assert (done.returncode, "Rows recovered: 1." in done.stdout) == (0, True)
    broken = write_contract(tmp_path, ".none")
    assert (
        batchscraper("reprocess", "out", "--batch", days[0], "--contract", broken).returncode == 0
    )
    assert out.rows == rows
    costs = [row["data.cost"] for row in table(command("history", "out")[1])]
    assert costs[::5] == ["", "9.0", "9.0", "9.0"]

    command("export", "out", "--batch", days[1])
    assert (out.report["batch"], out.rows[3]["data"]["cost"]) == (days[1], 15)
