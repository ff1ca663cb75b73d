import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.support.runs import ROOT, Folder, finish, start, wait_for, write_list
from tests.support.scrapyd import PASSWORD

JOB = {"project": "batchscraper", "spider": "batch"}


def files_of(folder):
    return {path for path in folder.rglob("*") if "__pycache__" not in path.parts}


def deploy(checkout, node):
    config = checkout / "scrapy.cfg"
    config.write_text(config.read_text().replace("http://127.0.0.1:6800", node.url))
    command = [sys.executable, "-m", "scrapyd_client.deploy"]
    deployed = finish(start(command, checkout, {"SCRAPYD_PASSWORD": PASSWORD}))
    assert '"spiders": 1' in deployed.stdout, deployed.stdout


def status_of(node, job):
    answer = node.get(f"logs/batchscraper/batch/{job}.json")
    return answer.json() if answer.ok else {}


def feed_of(node, job):
    lines = node.get(f"items/batchscraper/batch/{job}.jl").content.splitlines()
    return sorted((row["line"], row["status"]) for row in map(json.loads, lines))


def test_a_job_runs_from_the_egg_and_resumes_after_a_cancel_and_a_kill(
    checkout, new_node, site, gate, tmp_path
):
    # An installed batchscraper comes before an egg on Scrapyd's path, and must not be what runs.
    (installed := tmp_path / "installed/batchscraper").mkdir(parents=True)
    (installed / "__init__.py").write_text("raise ImportError('not the egg')")
    node = new_node(env={"PYTHONPATH": str(installed.parent), "KEY": "X-Key: k3y-of-the-shop"})
    before = files_of(checkout)
    deploy(checkout, node.wait_until_up())
    assert files_of(checkout) == before
    assert requests.get(f"{node.url}/listjobs.json", timeout=30).status_code == 401

    site.routes["/p3"] = gate
    write_list(node.folder / "kettles.txt", site.urls(4))
    job = JOB | {"urls": "kettles.txt", "contract": "article", "delay": 0, "header": "$KEY"}
    for signal, fetches in (("INT", 1), ("KILL", 2)):
        node.post("schedule.json", jobid="daily", **job)
        wait_for(lambda: len(site.hits("/p3")) == fetches)  # noqa: B023
        wait_for(lambda: status_of(node, "daily").get("pending") == 1)
        node.post("cancel.json", project="batchscraper", job="daily", signal=signal)
        node.wait_until_idle()
        if signal == "INT":
            assert status_of(node, "daily")["state"] == "paused"
            assert feed_of(node, "daily")[3:] == [(4, "pending")]

    gate.set()
    node.post("schedule.json", jobid="daily", **job)
    node.post("schedule.json", jobid="typo", urls="-", **JOB)
    node.wait_until_idle()
    status = status_of(node, "daily")
    assert (status["state"], status["exit_code"], status["succeeded"]) == ("finished", 0, 4)
    assert feed_of(node, "daily") == [(line, "success") for line in (1, 2, 3, 4)]
    assert Path(status["folder"]) == node.folder / "output/kettles"
    assert Folder(status["folder"]).outcomes == ["success"] * 4
    assert [len(site.hits(f"/p{n}")) for n in range(3)] == [1, 1, 1]
    assert site.hits("/p0")[0].headers["X-Key"] == "k3y-of-the-shop"
    assert Folder(node.folder).contains("k3y-of-the-shop") == []

    refused = status_of(node, "typo")
    assert (refused["state"], refused["exit_code"]) == ("refused", 2)
    assert "no standard input" in refused["error"]


def test_the_example_configuration_does_not_start_without_a_password(tmp_path):
    (tmp_path / "scrapyd.conf").write_bytes((ROOT / "scrapyd.conf").read_bytes())
    env = {name: value for name, value in os.environ.items() if name != "SCRAPYD_PASSWORD"}
    command = [sys.executable, "-m", "scrapyd"]
    with pytest.raises(subprocess.CalledProcessError) as failure:
        subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, timeout=60, check=True)
    assert b"set SCRAPYD_PASSWORD" in failure.value.stderr
