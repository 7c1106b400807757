"""Reading the page in a real browser. It needs a `chromium` on the PATH or, with TEST_BROWSER=firefox-esr, that."""

import os
import shutil

import pytest
from playwright.sync_api import expect

BROWSER = os.environ.get("TEST_BROWSER", "chromium")
needs_a_browser = pytest.mark.skipif(not shutil.which(BROWSER), reason=f"{BROWSER} is not installed")
emulated = pytest.mark.skipif("firefox" in BROWSER, reason="Playwright cannot set this in Firefox")

VIEWS = ("Overview", "Requirements", "Board", "Tree", "Dependencies", "Deltas", "PRD")
CUT_OFF = """[...document.querySelectorAll(".view:not([hidden]) *, nav, header, form")]
  .filter((part) => part.offsetParent && (part.getBoundingClientRect().right > innerWidth
    || (getComputedStyle(part).overflowX !== "visible" && part.scrollWidth > Math.max(part.clientWidth, 1) + 1)))
  .filter((part) => !part.matches("h2")).map((part) => part.outerHTML.slice(0, 100))"""


def show(page, view):
    page.locator("nav").get_by_text(view).click()
    expect(shown(page)).to_have_id(view.lower())


def back(page):
    page.evaluate("new Promise((done) => { addEventListener('popstate', () => done()); history.back(); })")


def shown(page):
    return page.locator(".view:visible")


def says(part, *texts):
    for text in texts:
        expect(part).to_contain_text(text)


def cards(page):
    return sorted(card.get_attribute("data-item") for card in page.locator(".card:visible").all())
