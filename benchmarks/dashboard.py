"""The dashboard as its users wait for it, in headless Chromium."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.measure import city, show
from tests.browser import Dashboard, chromium, running

PAGES = (
    "Topics",
    "Hotspots",
    "Briefing",
    "Accuracy",
    "Missing events",
    "Community",
    "Live model",
    "Methods",
    "Reports",
)

_CHOICES = (("One day", "Night"), ("28 days", "Day"), ("7 days", "Evening"))

# Times each run of the page in the browser, from the user's last input until the page is idle.
_STOPWATCH = """
for (const kind of ['pointerup', 'keydown', 'change'])
    addEventListener(kind, () => { window.askedAt = performance.now() }, true);
new MutationObserver(() => { window.answeredAt = performance.now() }).observe(
    document, {subtree: true, attributeFilter: ['data-test-script-state']});
"""


def visitor(browser, url):
    dashboard = Dashboard(browser, url)
    dashboard.page.add_init_script(_STOPWATCH)
    return dashboard


def waited(dashboard):
    """Seconds that the last action took."""
    return dashboard.page.evaluate("(answeredAt - askedAt) / 1000")


def first_map(browser, label, env=None):
    page = browser.new_page()
    start = time.perf_counter()
    with running("--no-browser", env=env) as url:
        page.goto(url)
        page.locator("canvas#deckgl-overlay").wait_for(timeout=120_000)
        show(f"{label}: command to first map", time.perf_counter() - start, "s")
    page.close()


def hotspot_controls(dashboard):
    seconds = {"window": [], "shift": [], "date": []}
    for part, (window, shift) in enumerate(_CHOICES):
        seconds["window"].append(waited(dashboard.choose("For", window)))
        seconds["shift"].append(waited(dashboard.choose("Shift", shift)))
        before = dashboard.answer
        date = dashboard.page.get_by_test_id("stDateInput").get_by_role("spinbutton")
        date.nth(part).press("ArrowUp" if part else "ArrowDown")
        dashboard.page.keyboard.press("Escape")
        seconds["date"].append(waited(dashboard.settle()))
        assert dashboard.answer != before
    return seconds


def tour(browser, url, label, file=None):
    dashboard = visitor(browser, url).open()
    if file:
        show(f"{label}: upload to results", waited(dashboard.upload(file)), "s")
    for page in PAGES:
        show(f"{label}: opening {page}", waited(dashboard.go(page)), "s")
    for control, seconds in hotspot_controls(dashboard.go("Hotspots")).items():
        show(f"{label}: Hotspots' {control}, median", statistics.median(seconds), "s")
    dashboard.context.close()


def crowd(url, people=5):
    def work(_):
        with chromium() as browser:
            dashboard = visitor(browser, url).open().upload(city("st_louis")).go("Hotspots")
            return [wait for waits in hotspot_controls(dashboard).values() for wait in waits]

    with ThreadPoolExecutor(people) as pool:
        waits = [wait for person in pool.map(work, range(people)) for wait in person]
    show(
        f"{people} people on St. Louis, browsers included: a control, median",
        statistics.median(waits),
        "s",
    )


def server_megabytes():
    servers = (p for p in psutil.Process().children() if "crowdhawkes" in p.cmdline())
    return next(servers).memory_info().rss / 1e6


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as cache:
        for label in ("First ever, compiling", "Warm"):
            first_map(browser, label, {"NUMBA_CACHE_DIR": str(Path(cache))})
    with running("--no-browser") as url:
        with chromium() as browser:
            tour(browser, url, "Example city")
            tour(browser, url, "St. Louis", city("st_louis"))
            tour(browser, url, "New York, 34,000 cells", city("new_york_vehicle_theft"))
        crowd(url)
        show("Server's memory as they leave", server_megabytes(), "MB")
        time.sleep(150)
        show("Server's memory 150 s later", server_megabytes(), "MB")


if __name__ == "__main__":
    main()
