"""What a user does in the dashboard."""

import re

from playwright.sync_api import expect

from tests.service.serving import KEY


def sign_in(page, service):
    page.goto(f"{service.url}/#key={KEY}", wait_until="commit")
    expect(page.get_by_label("Paste a list")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def paste(page, service, text):
    page.goto(service.url)
    page.get_by_label("Paste a list").fill(text)
    press(page, "Check the list")


def start(page, name, contract="page"):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Contract").select_option(contract)
    press(page, "Start batch")
    page.wait_for_url(re.compile("/batches/"))
    return page.url


def sees(page, *texts, within="main"):
    for text in texts:
        found = page.locator(within).get_by_text(text).filter(visible=True)
        expect(found.first).to_be_visible()


def settles(page, *counts):
    """Waits, with no reload, until the batch's page shows these counts and its last state."""
    sees(page, *counts, within="#statuses")
    expect(page.locator("[data-refresh]")).to_have_count(0)


def shows_lines(page, *lines):
    shown = page.locator("#table tbody th").filter(visible=True)
    expect(shown).to_have_text(list(map(str, lines)))
