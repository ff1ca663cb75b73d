from batchscraper.ledger import Ledger
from tests.support.site import Reply, article


def test_a_page_whose_stored_body_is_pruned_during_revalidation_is_fetched(crawl, site, tmp_path):
    def answer(hit):
        if not hit.headers["If-None-Match"]:
            return Reply(article(), headers={"ETag": '"1"'})
        with Ledger(tmp_path / "out") as ledger:
            ledger.pruning.drop([min(batch.id for batch in ledger.batches.all())])
        return Reply("", 304)

    site.routes["/p0"] = answer
    crawl(site.urls(1))
    row = crawl(site.urls(1)).row
    assert (row["status"], row["http_status"], len(site.paths)) == ("success", 200, 3)
