"""The viewer, in headless Chromium."""

import re
import shutil

import pytest
from pages import TOKEN, rewind
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        found = next(filter(None, map(shutil.which, names)), None)
        if not found:
            pytest.skip(
                "needs Chromium: run `apt install chromium` or `.venv/bin/playwright install chromium`"
            )
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser):
    """A page that must raise no error, break no policy and ask only its own server."""
    context, faults, hosts = browser.new_context(viewport={"width": 1280, "height": 800}), [], set()
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: hosts.update(re.findall(r"^https?://[^/]+", request.url)))
    yield page
    context.close()
    assert not faults and len(hosts) == 1


@pytest.fixture
def server(serve):
    return serve(env={"HAMELIN_TOKEN": TOKEN})


@pytest.fixture
def watch(page, server):
    """Opens a link, waits for its episodes to be played, and pauses at their start."""

    def open_link(query):
        page.goto(f"{server.http}/?{query}&token={TOKEN}")
        rewind(page)

    return open_link
