"""Chromium on a console. Any error in the page, or any request to elsewhere, fails the test."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from broker import HOST, PATIENCE_SECONDS

# Chromium takes this name for loopback, and yet does not count it as a secure context.
PLAIN_HOST = "koine.internal"
OFF_THE_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {PLAIN_HOST} {HOST}, MAP * ~NOTFOUND, EXCLUDE {HOST}",
]

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


def origin_of(broker, host=HOST):
    return f"http://{host}:{broker.ports['http']}"


class Console:
    def __init__(self, page, origin):
        self.page = page
        self.origin = origin
        self.requests = []
        self.errors = []
        # Chromium logs each request that fails. A test that makes one fail names it here.
        self.expected_errors = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def visit(self, route):
        self.page.goto(f"{self.origin}/#/{route}")

    def poll(self):
        """Does what a return to the tab does, which saves waiting for the next poll."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def choose(self, name, option):
        self.page.get_by_role("combobox", name=name).select_option(label=option)

    def figure(self, label):
        return self.page.locator(f".stats dt:text-is('{label}') + dd").first

    def log_in(self, user, password):
        self.field("Name").fill(user)
        self.field("Password").fill(password)
        self.page.keyboard.press("Enter")

    @property
    def main(self):
        return self.page.get_by_role("main")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def messages(self):
        return self.page.locator("details.message")

    def check(self):
        assert [it for it in self.requests if not it.startswith(f"{self.origin}/")] == []
        assert [it for it in self.errors if not any(map(it.count, self.expected_errors))] == []


# Playwright runs an event loop on this thread, which must not outlast the file's tests.
@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFF_THE_NETWORK)
        yield browser
        browser.close()


@pytest.fixture
def open_console(chromium, start_broker):
    """`open_console(broker, route, **context options)` returns a `Console` in a new profile.

    It asks for `start_broker` so as to be closed before the brokers stop.
    """
    with ExitStack() as cleanup:

        def open_one(broker, route="", host=HOST, **options):
            context = cleanup.enter_context(chromium.new_context(**options))
            context.set_default_timeout(1000 * PATIENCE_SECONDS)
            console = Console(context.new_page(), origin_of(broker, host))
            cleanup.callback(console.check)
            console.visit(route)
            return console

        yield open_one
