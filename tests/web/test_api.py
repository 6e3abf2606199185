import json
import re

import httpx
import pytest
from starlette.applications import Starlette

from crowdhawkes.live.checkout import Checkout
from crowdhawkes.web import api
from tests.live import town
from tests.live.served import run

PUBLIC = ["/api/checkout", "/api/releases", "/api/releases.csv", "/api/docs", "/api/openapi.json"]


class InProcess(httpx.BaseTransport):
    def __init__(self, store, rate):
        self.app = Starlette(routes=api.routes(store.file.parent, rate, store.today))

    def handle_request(self, request):
        async def call():
            request.read()
            response = await httpx.ASGITransport(self.app).handle_async_request(request)
            body = b"".join([part async for part in response.stream])
            return httpx.Response(response.status_code, headers=response.headers, content=body)

        return run(call())


def client_of(store, rate="100/hour"):
    transport = InProcess(store, rate)
    return httpx.Client(transport=transport, base_url="http://127.0.0.1", follow_redirects=True)


@pytest.fixture
def store(tmp_path):
    return town.create(tmp_path)


@pytest.fixture
def client(store, monkeypatch):
    monkeypatch.setattr(api, "RELEASES_SECONDS", 1e-6)  # A cache must not be what hides a report.
    return client_of(store)


def post(client, store, **changes):
    return client.post("/api/reports", json={**town.message(store).model_dump(), **changes})


def seen(response):
    return response.status_code, dict(response.headers), response.content


def test_no_public_response_changes_with_a_report_until_the_next_release(client, store):
    store.today.day += 7
    paths = [*PUBLIC, "/report/", "/report/form.js"]
    before = [seen(client.get(path)) for path in paths]
    replies = [seen(post(client, store, cell=9, words=["bike", "lock"])) for _ in range(40)]
    assert store.status().reports["resident"] == 3
    assert replies == [replies[0]] * 40 and replies[0][0] == 200
    for _ in range(6):
        store.today.day += 1
        assert [seen(client.get(path)) for path in paths] == before
    store.today.day += 1
    changed = [p for p, old in zip(paths, before, strict=True) if seen(client.get(p)) != old]
    assert changed == ["/api/releases", "/api/releases.csv"]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"checkout": "stale"}, 409),
        *(({"cell": cell}, 422) for cell in (-1, 10**30, 1.5, "1", True, None)),
        *(({"words": words}, 422) for words in (["Maria"], ["bike"] * 4, "bike", [1])),
        ({"topic": 99}, 422),
        ({"id": "Maria"}, 422),
        ({"Maria": "was here"}, 422),
        ({"words": ["Maria" * 300]}, 413),
    ],
)
def test_a_bad_message_gets_a_4xx_that_echoes_nothing_and_changes_nothing(
    client, store, changes, status
):
    before = store.file.read_bytes()
    response = post(client, store, **changes)
    assert response.status_code == status
    assert "Maria" not in response.text and response.json()["detail"]
    assert store.file.read_bytes() == before


def test_only_a_small_json_body_is_read(client, store):
    as_json = {"Content-Type": "application/json"}
    sound = json.dumps(town.message(store).model_dump())
    assert client.post("/api/reports", content=sound).status_code == 415
    for body in (b"", b"\xff{", b"[" * 1_000):
        assert client.post("/api/reports", content=body, headers=as_json).status_code == 422
    unannounced = iter([b" " * 600, b" " * 600, sound.encode()])
    assert client.post("/api/reports", content=unannounced, headers=as_json).status_code == 413


def test_a_sender_over_the_rate_is_told_when_to_come_back(store):
    with client_of(store, "2/hour") as client:
        *taken, refused = (post(client, store, cell=cell) for cell in range(3))
    assert [each.status_code for each in (*taken, refused)] == [200, 200, 429]
    assert int(refused.headers["Retry-After"]) > 3_000
    assert store.status().reports["resident"] == 2


def test_the_checkout_is_sent_compressed_or_plain_and_only_when_it_has_changed(client, store):
    packed = client.get("/api/checkout")
    plain = client.get("/api/checkout", headers={"Accept-Encoding": "identity"})
    assert packed.headers["Content-Encoding"] == "gzip" and "Content-Encoding" not in plain.headers
    assert Checkout.model_validate_json(plain.content).id == packed.json()["id"]
    again = client.get("/api/checkout", headers={"If-None-Match": packed.headers["ETag"]})
    assert again.status_code == 304


def test_a_failing_file_is_explained_to_the_operator_and_not_to_visitors(client, store, caplog):
    sent = town.message(store).model_dump()
    store.file.write_bytes(b"damaged" * 100)
    response = client.post("/api/reports", json=sent)
    assert response.status_code == 503 and "sqlite" not in response.text
    assert "is damaged" in caplog.text
    store.file.unlink()
    assert "not been set up" in client.get("/api/checkout").json()["detail"]


@pytest.mark.parametrize("path", ["/api/docs", "/report"])
def test_pages_load_nothing_from_elsewhere_and_set_no_cookie(client, path):
    page = client.get(path)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert not page.cookies
    addresses = re.findall(r'<(?:link|script|img)[^>]*(?:href|src)="([^"]*)"', page.text)
    assert addresses and not any("//" in address for address in addresses)
    assert all(client.get(page.url.join(address)).is_success for address in addresses)


def test_the_api_page_describes_every_endpoint_and_field(client):
    page, described = client.get("/api/docs").text, client.get("/api/openapi.json").json()
    assert set(described["paths"]) == {"/checkout", "/reports", "/releases", "/releases.csv"}
    assert all(f"/api{path}" in page for path in described["paths"])
    assert all(f"<code>{field}</code>" in page for field in ("cell", "words", "distances"))
