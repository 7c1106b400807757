import os
import shutil

import locket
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
            yield driver.chromium.launch(executable_path=shutil.which(BROWSER), args=["--renderer-process-limit=1"])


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


@pytest.fixture
def scene(tmp_path_factory, tmp_path):
    """Builds a scene once for all the workers, and gives each test that looks at it a copy."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def scene(build):
        folder = shared / f"scene-{build.__name__}"
        with locket.lock_file(f"{folder}.lock"):
            if not (folder / "built").exists():
                shutil.rmtree(folder, ignore_errors=True)
                build(Sandbox(folder / "project"))
                (folder / "built").touch()
        return Sandbox(shutil.copytree(folder / "project", tmp_path / build.__name__))

    return scene
