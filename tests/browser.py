"""Driving the dashboard in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000
"""Milliseconds. A first run compiles the engine, and a busy machine is not a failure."""

_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
_SOFTWARE_WEBGL = ["--use-angle=swiftshader-webgl", "--enable-unsafe-swiftshader"]
_FAILURE = "Something went wrong on this page"

# The page looks idle between asking for a run and hearing that it has begun, however long that is.
_NOTE_REQUESTS = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    window.unanswered = true;
    this.addEventListener('message', () => { window.unanswered = false }, {once: true});
    send.call(this, message);
};
"""
# Polls are counted, not timed, so that a browser that was starved of CPU is not taken for idle.
_IDLE = """() => {
    const busy = window.unanswered || document.querySelector(
        '[data-test-script-state]:not([data-test-script-state="notRunning"]),'
        + '[data-testid="stSkeleton"]');
    window.idlePolls = busy ? 0 : (window.idlePolls ?? 0) + 1;
    return window.idlePolls > 7;
}"""

expect.set_options(timeout=PATIENCE)


def find_chromium():
    names = ["chromium", "chromium-browser", "google-chrome"]
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=_QUIET + _SOFTWARE_WEBGL
        )
        yield browser
        browser.close()


@contextmanager
def running(*arguments, env=None, command=(sys.executable, "-m", "crowdhawkes"), flag="--port"):
    """Start ``crowdhawkes ARGUMENTS`` on a free port, with an empty home, and yield its URL."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "CROWDHAWKES_HOME": home, **(env or {})}
        server = subprocess.Popen(
            [*command, *arguments, flag, str(port)], env=environment, cwd=home
        )
        try:
            _wait_for(url, server)
            yield url
        finally:
            server.kill()
            server.wait()


def _wait_for(url, server):
    deadline = time.monotonic() + PATIENCE / 1000
    with httpx.Client(trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            try:
                return client.get(f"{url}/_stcore/health")
            except httpx.TransportError:
                time.sleep(0.05)
    raise RuntimeError("the server did not start")


class Dashboard:
    """One visitor. Requests for any other host are blocked, and listed in ``outside``."""

    def __init__(self, browser, url, width=1440, height=1000, dark=False):
        self.url, self.outside = url, []
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(PATIENCE)
        self.context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", self._block)
        self.context.add_init_script(_NOTE_REQUESTS)
        self.page = self.context.new_page()

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def open(self, path=""):
        """Start a new visit."""
        self.page.goto(f"{self.url}/{path}")
        self.page.locator("h1").wait_for()
        return self.settle()

    def go(self, title):
        """Change page within the visit."""
        self.page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
        expect(self.page.locator("h1")).to_contain_text(title)
        return self.settle()

    def settle(self):
        """Wait until the page has been idle for a moment, and fail if it has crashed."""
        self.page.evaluate("window.idlePolls = 0")
        self.page.wait_for_function(_IDLE, polling=50)
        assert _FAILURE not in self.text
        assert not self.page.get_by_test_id("stException").count()
        return self

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def answer(self):
        """The sentence that the page leads with."""
        return self.page.locator(".st-key-answer").inner_text()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def choose(self, label, option):
        """Pick from a select box."""
        box = self.page.get_by_test_id("stSelectbox").filter(
            has=self.page.get_by_text(label, exact=True)
        )
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)  # A scroll that lands late would close the list.
        box.get_by_role("combobox").click()
        box.get_by_role("combobox").fill(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def upload(self, *paths, label="Your reports"):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            uploader.locator("input[type=file]").set_input_files([str(path) for path in paths])
        return self.settle()

    def download(self, name):
        """Press a download button, and return the path of what it saved."""
        with self.page.expect_download() as saving:
            self.page.get_by_role("button", name=name).first.click()
        return saving.value.path()
