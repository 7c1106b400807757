import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.sandbox import Sandbox
from tests.web.browsing import BROWSER


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as driver:
        if "firefox" in BROWSER:
            yield driver.firefox.launch(channel="moz-firefox", executable_path=shutil.which(BROWSER))
        else:
            yield driver.chromium.launch(executable_path=shutil.which(BROWSER))


@pytest.fixture(scope="package")
def window(browser):
    """Tests share a window, since a tab opens in half the time. Its blank tab keeps it open."""
    window = browser.new_context()
    window.new_page()
    return window


@pytest.fixture
def visit(browser, window):
    """Opens a project's report, or an address. Any dialog, error or request for something else fails the test."""
    pages, incidents = [], []

    def visit(where, place="", **options):
        is_live = isinstance(where, str)
        address = where if is_live else (where.root / where.json("report")["path"]).as_uri()
        page = browser.new_page(**options) if options else window.new_page()
        pages.append(page)
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: incidents.append(error))
        page.on("console", lambda message: "Failed to load" in message.text or incidents.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or incidents.append(request.url))
        page.goto(address + place)
        return page

    yield visit
    for page in pages:
        page.close()
    assert incidents == []


@pytest.fixture(scope="package")
def scenes():
    return {}


@pytest.fixture
def scene(scenes, tmp_path_factory):
    """Builds a scene once, for all the tests that only look at it."""

    def scene(build):
        if build not in scenes:
            scenes[build] = build(Sandbox(tmp_path_factory.mktemp(build.__name__) / "project"))
        return scenes[build]

    return scene
