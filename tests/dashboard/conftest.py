from contextlib import closing

import pytest
from browser import chromium
from clients import need
from direct import Direct
from playwright.sync_api import expect

from loopwarden.live.warden import Warden

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")  # and no longer, since it keeps an event loop running
def browser():
    need("chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert errors == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "file:", "data:"))] == []


@pytest.fixture
def hooked(user):
    """Makes agents whose hooks need no process."""
    with closing(Warden(user.state)) as warden:
        yield lambda *arguments, **env: Direct(user, warden, *arguments, **env)
