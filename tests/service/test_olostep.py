"""Olostep's own SDK, unmodified. A warning about a response would fail these tests."""

from importlib import import_module

import pytest

from tests.service.serving import KEY, in_thread
from tests.support.site import Reply, article

# What the SDK says of its own code, whatever the server answers.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def sdk(service, monkeypatch):
    # It reads the address once, on import, and would otherwise call the real service.
    monkeypatch.setenv("OLOSTEP_BASE_API_URL", f"{service.url}/v1")
    sdk = import_module("olostep")
    assert import_module("olostep.config").BASE_API_URL.startswith(service.url)
    return sdk


def test_a_batch_from_creation_to_content(sdk, site):
    site.routes["/gone"] = Reply("", 404)
    urls = [{"url": url, "custom_id": url[-3:]} for url in [*site.urls(5), site.url("/gone")]]

    def use():
        batch = sdk.Olostep(api_key=KEY).batches.create(urls, parser="heading")
        batch.wait_till_done(check_every_n_secs=1)
        assert (batch.info().status, batch.info().completed_urls) == ("completed", 6)
        items = {item.custom_id: item for item in batch.items(batch_size=2, status="completed")}
        assert sorted(items) == [f"/p{n}" for n in range(5)]
        content = items["/p3"].retrieve(["markdown", "json", "html"])
        assert "Note 0 on Kettle /p3" in content.markdown_content
        assert content.json_content["heading"] == "Kettle /p3"
        assert content.html_content == article("Kettle /p3")
        (failure,) = batch.items(status="failed")
        assert failure.retrieve(["markdown"]).page_metadata["reason"] == "http_error"

    in_thread(use)


def test_a_scrape_with_its_links(sdk, site):
    site.routes["/a"] = article(extra='<a href="/blog/1">One</a> <a href="/shop">Shop</a>')

    def use():
        client = sdk.Olostep(api_key=KEY)
        scrape = client.scrapes.create(
            site.url("/a"),
            formats=["markdown", "text"],
            links_on_page={"include_links": ["/blog/*"]},
        )
        assert "Note 0 on Enamel kettle" in scrape.text_content
        assert scrape.links_on_page == [site.url("/blog/1")]
        assert client.scrapes.get(scrape.id).markdown_content == scrape.markdown_content

    in_thread(use)


def test_refusals_arrive_as_the_sdks_own_errors(sdk, site):
    errors = import_module("olostep.errors")

    def use():
        with pytest.raises(errors.OlostepServerError_AuthFailed):
            sdk.Olostep(api_key="wrong").batches.create([site.url("/")])
        client = sdk.Olostep(api_key=KEY)
        with pytest.raises(errors.OlostepServerError_ResourceNotFound):
            client.batches.info("batch_0")
        with pytest.raises(errors.OlostepServerError_InvalidEndpointCalled):
            client.maps.create(site.url("/"))
        with pytest.raises(errors.OlostepServerError_UnknownIssue, match="country"):
            client.scrapes.create(site.url("/"), country="DE")

    in_thread(use)
    assert not site.log
