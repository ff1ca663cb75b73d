import signal

import pytest

from batchscraper.model.errors import InputError
from batchscraper.operations.cluster.run import run_on_nodes
from tests.support.browsers import fill, needs_browser, shell
from tests.support.runs import BATCHSCRAPER, Folder, finish, start, wait_for
from tests.support.scrapyd import PASSWORD
from tests.support.site import Reply

CONTRACT = '[fields.heading]\ntype = "text"\ncss = "h1"\n'
SECRET = "k3y-of-the-shop"


def start_on(nodes, tmp_path, *arguments):
    addresses = ",".join(node.wait_until_up().url for node in nodes)
    command = [*BATCHSCRAPER, "run", *arguments, "--nodes", addresses, "--delay", "0"]
    return start(command, tmp_path, {"SCRAPYD_PASSWORD": PASSWORD})


def comparable(folder):
    return [row | {"fetched_at": None} for row in folder.rows]


def test_a_node_dies_in_mid_batch_and_the_rows_are_those_of_a_single_run(
    new_node, new_site, gate, batchscraper, tmp_path
):
    dying, surviving = new_node(), new_node()
    sites = [new_site({"/p2": gate, "/p1": Reply("", 404)}) for _ in range(4)]
    urls = [url for site in sites for url in site.urls(3)]
    entries = [*urls, urls[0] + "?utm_source=x", "nonsense"]
    lines = [f"{url},{n:05d}\n" for n, url in enumerate(entries)]
    (tmp_path / "list.csv").write_text("url,sku\n" + "".join(lines))
    (tmp_path / "mine.toml").write_text(CONTRACT)
    options = ["list.csv", "--contract", "mine.toml", "--header", f"X-Key: {SECRET}"]
    patience = ["--shards", "2", "-s", "BATCHSCRAPER_NODE_PATIENCE=5"]

    cluster = start_on([dying, surviving], tmp_path, *options, *patience)
    wait_for(lambda: all(site.hits("/p2") for site in sites))
    dying.kill()
    gate.set()
    result = finish(cluster)
    assert result.returncode == 0, result.stdout
    assert f"{dying.url} does not answer. Other nodes take over shards 1." in result.stdout
    assert {len(site.hits("/p0")) for site in sites} == {1, 2}
    assert {hit.headers["X-Key"] for site in sites for hit in site.hits("/p0")} == {SECRET}

    assert batchscraper("run", *options, "--delay", "0", "--out", "single").returncode == 0
    merged, single = Folder(tmp_path / "output/list"), Folder(tmp_path / "single")
    assert comparable(merged) == comparable(single)
    assert merged.rows[0]["data"] == {"heading": "Kettle /p0"}
    assert {path.name for path in merged.path.iterdir()} == {p.name for p in single.path.iterdir()}

    assert surviving.get("listprojects.json").json()["projects"] == []
    assert not list(surviving.folder.rglob("ledger.sqlite"))
    assert Folder(surviving.folder).contains(SECRET) == merged.contains(SECRET) == []
    assert SECRET not in dying.log
    assert urls[0] not in surviving.log


def test_an_interrupted_command_reattaches_and_a_restarted_node_resumes(
    new_node, site, gate, tmp_path
):
    node = new_node()
    site.routes["/p2"] = gate
    options = [*site.urls(3), "--out", "out", "--shards", "1"]
    first = start_on([node], tmp_path, *options)

    def succeeded():
        found = node.folder.glob("items/*/parts/1.json")
        return any('"succeeded":2' in path.read_text() for path in found)

    wait_for(succeeded)
    first.send_signal(signal.SIGINT)
    assert finish(first).returncode == 130
    assert node.get("daemonstatus.json").json()["running"] == 1
    assert [egg.stat().st_mode & 0o777 for egg in node.folder.rglob("*.egg")] == [0o600]

    second = start_on([node], tmp_path, *options)
    assert "Reattaching" in second.stdout.readline()
    node.kill()
    node.start()
    gate.set()
    assert finish(second).returncode == 0
    assert Folder(tmp_path / "out").outcomes == ["success"] * 3
    assert sorted(site.paths) == ["/p0", "/p1", "/p2", "/p2"]


@needs_browser
def test_a_page_is_rendered_from_the_egg_and_its_screenshot_merged(new_node, site, tmp_path):
    site.routes["/app"] = shell(fill("Rendered kettle"))
    options = [site.url("/app"), "--formats", "screenshot", "--out", "out", "--shards", "1"]
    result = finish(start_on([new_node()], tmp_path, *options))
    assert result.returncode == 0, result.stdout
    row = Folder(tmp_path / "out").row
    assert (row["status"], row["lane"]) == ("success", "browser")
    assert "Rendered kettle" in row["markdown"]
    (screenshot,) = (path for path in tmp_path.glob("out/pages/*") if path.suffix != ".md")
    assert screenshot.stat().st_size > 1000


def test_a_node_that_cannot_be_used_says_why(new_node, site, tmp_path, monkeypatch):
    node = new_node(items_dir="").wait_until_up()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="refused the login") as refusal:
        run_on_nodes({"urls": site.url("/a")}, {}, node.url.replace("//", "//me:wrong@"), None)
    assert "wrong" not in str(refusal.value)
    assert not (tmp_path / "output").exists()

    result = finish(start_on([node], tmp_path, site.url("/a"), "--shards", "1"))
    assert (result.returncode, "needs a local items_dir" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("options", "nodes", "cause"),
    [
        ({"max_pages": 5}, "127.0.0.1:1", "page budget"),
        ({"shard": "1/2"}, "127.0.0.1:1", "leave out --shard"),
        ({}, "ftp://127.0.0.1", "Bad node"),
        ({}, "127.0.0.1:1,http://me:pass,word@127.0.0.1:1", "^Bad node 2 of --nodes: write"),
        ({}, ",", "names no node"),
    ],
)
def test_bad_input_is_refused(options, nodes, cause):
    with pytest.raises(InputError, match=cause):
        run_on_nodes({"urls": "http://127.0.0.1:1/"} | options, {}, nodes, None)
