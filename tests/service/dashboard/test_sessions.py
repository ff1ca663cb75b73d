import httpx
import pytest
from playwright.sync_api import expect

from tests.service.dashboard.browsing import press, sees, sign_in
from tests.service.serving import KEY
from tests.support.browsers import needs_browser
from tests.support.firefox import needs_firefox, started_firefox
from tests.support.shop_pages import product


@pytest.fixture
def batch(service, site):
    site.default = product("Enamel kettle", price="24.50")
    batch = service.submit([site.url("/kettle")], contract="product")
    service.finished(batch)
    return batch


@needs_browser
def test_signing_in_and_reading_a_row(page, service, batch):
    page.goto(service.url)
    expect(page.get_by_label("API key")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)

    sign_in(page, service)
    assert KEY not in page.url
    page.reload()
    page.locator(f"a[href$='{batch}']").click()
    page.get_by_role("link", name="Line 1").click()
    sees(page, "24.50", within="#fields")
    sees(page, "Part A of what there is to say", within="#text")
    assert page.evaluate("document.cookie") == ""

    row = page.url
    press(page, "Sign out")
    expect(page.get_by_label("API key")).to_be_visible()
    page.goto(row)
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    sees(page, "That is not this service's key.")
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    sees(page, "24.50", within="#fields")


@needs_firefox
def test_signing_in_and_reading_a_row_in_firefox(service, batch, tmp_path):
    with started_firefox(tmp_path) as firefox:
        firefox.send("Navigate", url=f"{service.url}/#key={KEY}")
        firefox.visible("textarea")
        assert KEY not in firefox.send("GetCurrentURL")
        firefox.send("Refresh")
        firefox.click(f"a[href$='{batch}']")
        firefox.visible("#table", "24.50")
        firefox.click("a[aria-label='Line 1']")
        firefox.visible("#fields", "24.50")
        firefox.visible("#text", "Part A of what there is to say")
        firefox.visible("#prices circle")

        row = firefox.send("GetCurrentURL")
        firefox.click(".top button", "Sign out")
        firefox.visible("#key")
        firefox.send("Navigate", url=row)
        firefox.send("ElementSendKeys", id=firefox.visible("#key"), text=KEY)
        firefox.click("main button", "Sign in")
        firefox.visible("#fields", "24.50")


@pytest.fixture
def client(service):
    with httpx.Client(base_url=service.url, timeout=60) as client:
        yield client


def test_a_session_is_needed_and_ends_for_good(client, service):
    batch, own = service.submit(["nonsense"]), {"Origin": service.url}
    row = f"/batches/{batch}/rows/1"
    below = ["", "/changes", "/download/results.csv", "/rows/1/text", "/rows/1/screenshot.png"]
    for path in ["/", "/lists/1", row, *(f"/batches/{batch}{each}" for each in below)]:
        assert client.get(path).headers["location"].startswith("/sign-in")
    assert client.post(f"/batches/{batch}/again", headers=own).headers["location"] == "/sign-in"

    signed_in = client.post("/sign-in", data={"key": KEY, "next": "//elsewhere.test"}, headers=own)
    cookie = signed_in.headers["set-cookie"]
    assert signed_in.headers["location"] == "/"
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and KEY not in cookie
    page = client.get(row)
    assert page.status_code == 200
    assert "unsafe" not in page.headers["content-security-policy"]
    assert client.get("/v1/batches").status_code == 401

    client.post("/sign-out", headers=own)
    assert client.get(row, headers={"Cookie": cookie.partition(";")[0]}).status_code == 303


@pytest.mark.parametrize("origin", [None, "null", "http://127.0.0.1:1", "https://elsewhere.test"])
def test_a_form_from_elsewhere_is_refused(client, service, origin):
    batch = service.submit(["nonsense"])
    client.post("/sign-in", data={"key": KEY}, headers={"Origin": service.url})
    for path in (f"/batches/{batch}/again", "/lists", "/sign-out", "/sign-in"):
        headers = {"Origin": origin} if origin else {}
        assert client.post(path, data={"key": KEY}, headers=headers).status_code == 403


def test_a_bad_address_gets_a_page_that_says_so(client, service):
    batch = service.submit(["nonsense"])
    client.post("/sign-in", data={"key": KEY}, headers={"Origin": service.url})
    for path, status, words in [
        ("/batches/batch_0", 404, "There is no batch"),
        (f"/batches/{batch}/rows/2", 404, "no entry on line 2"),
        (f"/batches/{batch}/rows/{2**64}", 422, "bad value for line"),
        (f"/batches/{batch}?after=x", 422, "bad value for after"),
        (f"/batches/{batch}?q=%00%25[é^]%22&host=%ff&status=no", 200, "No row matches"),
        (f"/batches/{batch}/download/api-key", 404, "The downloads are"),
        ("/lists/0", 404, "no longer kept"),
    ]:
        page = client.get(path)
        assert (page.status_code, words in page.text) == (status, True), path
