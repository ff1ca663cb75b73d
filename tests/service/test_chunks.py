import json
import os
import sys

from mcp import Client, StdioServerParameters

from tests.service.serving import FLAGS, run_async
from tests.service.test_mcp import call
from tests.support.site import article

CARE = "<h2>Care</h2>" + "".join(
    f"<p>Rinse part {n} and dry it with a cloth.</p>" for n in range(20)
)


def test_chunks_are_served_for_a_scrape_and_for_a_batch(service, site):
    site.routes["/care"] = article(extra=CARE)
    body = {"url_to_scrape": site.url("/care"), "formats": ["chunks"], "chunk_size": 200}
    scrape = service.post("scrapes", **body)
    chunks = scrape["result"]["chunks"]
    assert len(chunks) > 4
    assert max(len(chunk["text"]) for chunk in chunks) <= 200
    assert service.get(f"scrapes/{scrape['id']}")["result"]["chunks"] == chunks

    batch = service.submit([site.url("/care")] * 2, chunk_size=200)
    service.finished(batch)
    lines = service.http.get(f"/v1/batches/{batch}/chunks.jsonl").text.splitlines()
    assert [json.loads(line)["id"] for line in lines] == [chunk["id"] for chunk in chunks]


def test_an_agent_reads_one_chunk_a_line(site, tmp_path):
    site.routes["/care"] = article(extra=CARE)
    arguments = ["-m", "batchscraper", "mcp", str(tmp_path / "out"), *FLAGS]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def scrape():
        async with Client(command) as client:
            return await call(client, "scrape", url=site.url("/care"), format="chunks")

    chunks = map(json.loads, run_async(scrape())["content"].splitlines())
    assert [chunk["headings"] for chunk in chunks] == [["Enamel kettle"], ["Enamel kettle", "Care"]]
