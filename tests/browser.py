"""Debian's Chromium, and a dashboard for it to look at."""

import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
PHONE = {"width": 360, "height": 700}
MARKUP = "Error: </script><img src=x onerror=document.title=1><b>bold</b>"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@contextmanager
def dashboard(env, *paths, port=0):
    """Yields its address."""
    with dashboard_process(env, *paths, port=port) as (_, address):
        yield address


@contextmanager
def dashboard_process(env, *paths, port=0):
    command = ["loopwarden", "dashboard", "--no-open", "--port", str(port), *map(str, paths)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.terminate()


def report(user, *paths):
    """The address of a report on the paths."""
    user.run("scan", *paths, "--html", "report.html")
    return (user.project / "report.html").as_uri()


def fits(page):
    return page.locator("html").evaluate("html => html.scrollWidth <= innerWidth")
