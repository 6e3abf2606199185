"""The public server, as visitors and staff meet it."""

import asyncio
import json
import re
import socket

import httpx
import numpy as np
import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.util import calc_hash
from websockets.sync.client import connect

from crowdhawkes.bundled import ROOT
from crowdhawkes.example.city import example_city, example_settings
from crowdhawkes.live.client import Reporter
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.schedule import today_in, week_of
from crowdhawkes.live.store import Store
from tests.browser import Dashboard, free_port
from tests.live import town
from tests.live.provider import provider, secrets_file
from tests.live.served import Server, bodies, run, send_all

ANALYST = {"sub": "1", "email": "analyst@example.org", "email_verified": True}
STAFF_PAGES = sorted({page.stem for page in (ROOT / "pages").glob("*.py")} - {"community"})
PLACE = {"longitude": -40.0012345, "latitude": 38.0012345}
STORY = (
    "I am Zebediah Hunter of 41279z Garage Lane, call 555-0142. My parked car window was smashed."
)
PRIVATE = ["zebediah", "41279z", "555-0142", ".0012345", "garage lane", "was smashed"]


@pytest.fixture(scope="module")
def identities():
    with provider() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory, identities):
    """Twenty weeks of the example city, moved to end last Sunday."""
    home, port, city = tmp_path_factory.mktemp("served"), free_port(), example_city()
    recent = city.between(city.end_day - 140)
    recent.table["time"] += np.timedelta64(week_of(today_in("UTC") - 1) - city.end_day, "D")
    Draft.of(example_settings(), recent, name="<i>Port</i> **Averly**").create(home)
    site = f"http://127.0.0.1:{port}"
    (home / "secrets.toml").write_text(secrets_file(identities.url, site, ANALYST["email"]))
    with Server(home, "--rate", "12/hour", "--proxy", "127.0.0.1", port=port) as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    phone = Dashboard(browser, server.url, width=375, height=800)
    yield phone
    phone.context.close()
    assert phone.outside == []


def residents(server):
    return Store.open(server.home).status().reports["resident"]


def serious_violations(page, within="html"):
    page.evaluate(AXE_SCRIPT)
    found = page.evaluate("(within) => axe.run(within)", within)["violations"]
    return [
        (rule["id"], node["html"][:200])
        for rule in found
        for node in rule["nodes"]
        if rule["impact"] in ("serious", "critical")
    ]


def titles(server, **page):
    """Ask for a page as Streamlit's own script does, and return the titles that come back."""
    found, address = [], f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with connect(address, origin=server.url, proxy=None, max_size=None) as stream:
        stream.send(BackMsg(rerun_script=page).SerializeToString())
        while not (reply := ForwardMsg.FromString(stream.recv(120))).HasField("script_finished"):
            if (heading := reply.delta.new_element.heading).tag == "h1":
                found.append(heading.body)
    return found


def test_no_address_gives_a_visitor_a_staff_page_on_the_first_request_or_later(server):
    for name in ("live_model", *STAFF_PAGES):
        assert titles(server, page_name=name) == ["Community"]
    assert titles(server, page_script_hash=calc_hash("live_model")) == ["Community"]


def test_pages_work_under_the_public_name_that_a_proxy_passes_on(server):
    with socket.create_connection(("127.0.0.1", server.port)) as proxied:
        name = "reports.example.org"
        with connect(f"ws://{name}/_stcore/stream", sock=proxied, origin=f"https://{name}") as page:
            assert page.response.status_code == 101


def test_no_address_gives_a_visitor_a_file_or_takes_one(server):
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        for path in ("/_stcore/metrics", "/media/1.csv", "/_stcore/agent/openapi.json"):
            assert client.get(path, headers={"Cookie": "_streamlit_user=x"}).status_code == 403
        assert client.put("/_stcore/upload_file/a/b", content=b"x").status_code == 403
        for path in ("/live.sqlite", "/secrets.toml", "/report/%2e%2e/api.py", "/app/static/x"):
            assert not re.search(rb"SQLite|cookie_secret|import ", client.get(path).content)


def test_a_story_and_a_position_never_leave_the_phone(visitor, server):
    page, traffic, posts, before = visitor.page, [], [], residents(server)
    page.on("request", lambda sent: (traffic if sent.method == "GET" else posts).append(sent))
    page.on("websocket", lambda stream: stream.on("framesent", traffic.append))
    visitor.context.set_geolocation(PLACE)
    visitor.context.grant_permissions(["geolocation"])
    visitor.open()
    assert visitor.context.cookies()
    page.goto(page.get_by_role("link", name="Report something").evaluate("(link) => link.href"))

    page.get_by_label("What happened?").fill(STORY)
    page.get_by_role("button", name="Use my location").click()
    expect(page.locator("#place")).to_contain_text("The marked square")
    page.get_by_label("Topic").select_option(label="Theft from Vehicle")
    page.get_by_role("button", name="Leave out parked").click()
    shown = json.loads(page.locator("#message").text_content())
    page.get_by_role("button", name="Send report").click()
    expect(page.get_by_text("Your report was received")).to_be_visible()

    (post,) = posts
    assert post.post_data_json == shown
    assert shown["cell"] == Store.open(server.home).plan.map.grid.locate(*PLACE.values())
    assert shown["words"] and set(shown["words"]) <= {"car", "window", "smashed"}
    assert not {"cookie", "referer"} & set(post.all_headers())
    assert residents(server) == before + 1
    sent = [
        each
        if isinstance(each, bytes)
        else repr((each.url, each.all_headers(), each.post_data)).encode()
        for each in (*traffic, post)
    ]
    assert any(isinstance(each, bytes) for each in traffic)
    stored = [file.read_bytes() for file in server.home.iterdir() if file.suffix != ".toml"]
    everything = b"".join(sent + stored).lower()
    assert not [trace for trace in PRIVATE if trace.encode() in everything]
    assert not re.search(rf"127\.0\.0\.1:(?!{server.port})", server.log.read_text())
    assert page.get_by_label("What happened?").input_value() == ""


def test_the_browser_and_python_write_the_same_message_for_a_thousand_narratives(visitor, server):
    reports = example_city().table.sample(1_000, random_state=0)
    awkward = [
        "",
        "ÉCRASÉ İcar",
        "Saw Rob Car steal\ta Bike. Window\nBroken",
        "constructor",
        "car🚗car",
    ]
    reports.iloc[: len(awkward), reports.columns.get_loc("text")] = awkward
    cases = reports[["text", "lon", "lat"]].to_numpy().tolist()
    visitor.page.goto(f"{server.url}/report/")
    in_browser = visitor.page.evaluate(
        """async (cases) => {
            const { Reader } = await import("./message.js");
            const reader = new Reader(await (await fetch("../api/checkout")).json());
            return cases.map(([text, lon, lat]) => {
                const topic = reader.topic(text);
                return [reader.cell(lon, lat), topic, reader.words(text, topic)];
            });
        }""",
        cases,
    )
    reporter = Reporter.connect(server.url)
    messages = [reporter.compose(*case) for case in cases]
    assert in_browser == [[each.cell, each.topic, each.words] for each in messages]
    assert len({each.topic for each in messages}) == 11


def test_the_form_asks_for_what_is_missing_and_retries_under_one_id(visitor, server):
    page, before = visitor.page, residents(server)
    page.goto(f"{server.url}/report")
    send = page.get_by_role("button", name="Send report")
    send.click()
    expect(page.locator("#problem")).to_contain_text("Say what happened")
    page.get_by_label("What happened?").fill("loud music")
    send.click()
    expect(page.locator("#problem")).to_contain_text("Choose where")
    page.locator("#map").click(position={"x": 6, "y": 140})
    expect(page.locator("#place-problem")).to_contain_text("outside the area")
    page.get_by_label("Neighbourhood", exact=True).select_option(label="Downtown")
    expect(page.locator("#place")).to_contain_text("Downtown: a random square")
    page.locator("#map").click()
    expect(page.locator("#place")).to_contain_text("in Downtown")

    page.route("**/reports", lambda route: (route.fetch(), route.abort()), times=1)
    send.click()
    expect(page.locator("#problem")).to_contain_text("could not be reached")
    send.click()
    expect(page.get_by_text("Your report was received")).to_be_visible()
    assert residents(server) == before + 1
    assert page.locator("#site").inner_text() == "<i>Port</i> **Averly**"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_form_and_community_are_accessible_on_a_phone(visitor, server, scheme):
    page = visitor.page
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{server.url}/report/")
    page.get_by_label("What happened?").fill(STORY)
    page.get_by_label("Neighbourhood", exact=True).select_option(label="Downtown")
    page.get_by_text("See the exact message").click()
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    visitor.open("community?area=Downtown")
    assert not page.get_by_test_id("stSidebar").count()
    assert "Downtown" in visitor.answer and "<i>Port</i> **Averly**" in visitor.text
    assert serious_violations(page, "[data-testid=stMain]") == []


def test_each_sender_behind_the_proxy_has_a_limit_that_a_forged_header_does_not_lift(server):
    messages = bodies(Store.open(server.home).checkout(), 14)

    def status(forwarded):
        headers = {"Content-Type": "application/json", "X-Forwarded-For": forwarded}
        url = f"{server.url}/api/reports"
        return client.post(url, content=next(messages), headers=headers).status_code

    with httpx.Client(trust_env=False) as client:
        assert [status(f"198.51.100.{n}, 192.0.2.1") for n in range(13)] == [200] * 12 + [429]
        assert status("192.0.2.2") == 200
    assert not any(b"192.0.2." in file.read_bytes() for file in server.home.iterdir())


def sign_in(browser, server, identities, claims):
    identities.claims, person = claims, Dashboard(browser, server.url)
    person.open().page.get_by_role("button", name="Staff sign-in").click()
    person.page.get_by_role("button", name="Sign out").wait_for()
    return person


def test_signing_in_is_not_enough_without_being_on_the_list(browser, server, identities):
    stranger = sign_in(browser, server, identities, {**ANALYST, "email": "other@example.org"})
    assert "not on the staff list" in stranger.settle().text
    assert not stranger.page.get_by_test_id("stSidebarNavLink").count()
    assert stranger.page.request.get(f"{server.url}/_stcore/metrics").status == 403
    stranger.context.close()


def test_staff_sign_in_see_the_live_model_and_alone_can_fetch_its_backup(
    browser, server, identities
):
    analyst = sign_in(browser, server, identities, ANALYST)
    assert "agency records" in analyst.go("Live model").answer
    with analyst.page.expect_download() as saving:
        analyst.page.get_by_role("button", name="Download a backup").click()
    assert saving.value.path().read_bytes().startswith(b"SQLite format 3")
    assert httpx.get(saving.value.url, trust_env=False).status_code == 403

    before = residents(server)
    reporter = Reporter.connect(server.url)
    reporter.send(reporter.compose("loud music", area="Westfold"))
    expect(analyst.page.locator(".st-key-answer")).to_contain_text(f"{before + 1} resident report")

    analyst.page.get_by_role("button", name="Sign out").click()
    expect(analyst.page.locator("h1")).to_have_text("Community")
    analyst.context.close()


def test_fifty_clients_count_exactly_once_through_a_kill_and_a_restart(tmp_path):
    store = town.draft(on_the_real_clock=True).create(tmp_path)
    count, acknowledged = store.plan.map.grid.n_cells * 4 * 2, []

    async def load(server):
        sending = asyncio.create_task(
            send_all(server.port, bodies(store.checkout(), count), acknowledged)
        )
        while len(acknowledged) < count / 3 and not sending.done():
            await asyncio.sleep(0.001)
        server.kill()
        assert len(acknowledged) <= store.status().reports["resident"] < count
        server.start()
        await sending

    # Each cell and topic gets two, so the cap of three would not hide a report counted twice.
    with Server(tmp_path, "--rate", "100000/hour") as server:
        run(load(server))
    assert store.status().reports["resident"] == len(acknowledged) == count
    assert "Staff pages are off" in server.log.read_text()
    store.check()
