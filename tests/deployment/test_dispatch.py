"""Moments that a real Scrapyd cannot be made to repeat, played by a plain server."""

import json

from batchscraper.operations.cluster.dispatch import Dispatcher
from batchscraper.operations.cluster.node import nodes_at
from batchscraper.operations.cluster.project import Project
from tests.support.site import DROP, Reply, in_turn

IDLE = json.dumps({"status": "ok", "pending": [], "running": []})
FINISHED = json.dumps(
    {"state": "finished", "requested": 2, "succeeded": 2, "failed": 0, "pending": 0}
)


def test_a_node_keeps_its_shard_through_a_moment_of_silence_and_a_cut_status(new_site, tmp_path):
    idle = new_site({"/listjobs.json": IDLE, "/items/p/parts/1.json": Reply("", 404)})
    holder = new_site(
        {
            "/listjobs.json": in_turn(DROP, IDLE),
            "/items/p/parts/1.json": in_turn(FINISHED[:-3], FINISHED),
            "/items/p/parts/1/ledger.sqlite": "its rows",
        }
    )
    nodes = nodes_at(f"{idle.origin},{holder.origin}")
    (part,) = Dispatcher(Project("p", 1, is_new=False), nodes, None, tmp_path, 60).run(2)
    assert (part / "ledger.sqlite").read_text() == "its rows"
    assert set(idle.paths) == {"/listjobs.json", "/items/p/parts/1.json"}
