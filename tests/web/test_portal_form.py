from datetime import date, timedelta

from streamlit.testing.v1 import AppTest

from crowdhawkes.web import access
from tests.stand_ins import ArcGis, Reply, Socrata, StandIn, incidents

RECORDS = incidents(300, first=str(date.today() - timedelta(days=40)))


def test_a_pasted_address_replaces_the_example_and_a_refusal_stays_text(dashboard):
    refusal = Reply({"message": "![x](http://127.0.0.1/x.png)"}, 400)
    with ArcGis(RECORDS, first=[refusal]) as portal:
        dashboard.open().go("Reports").click("From a portal", role="tab")
        dashboard.page.get_by_role("textbox", name="The dataset's address").fill(portal.address)
        assert "answered 400 (![x](http" in dashboard.click("Fetch reports").text
        assert "simulated" in dashboard.answer
        assert "Incidents: 300 reports" in dashboard.click("Fetch reports").answer


def form():
    script = "from crowdhawkes.web.portal_form import portal_form; portal_form()"
    return AppTest.from_string(script, default_timeout=120).run()


def test_a_token_is_not_left_in_the_form_for_the_next_portal():
    page = form()
    with StandIn() as first, StandIn() as second:
        page.text_input[0].set_value(f"{first.origin}/d/abcd-1234").run()
        page.text_input[1].set_value("s3cret")
        page.button[0].click().run()
        page.text_input[0].set_value(f"{second.origin}/d/abcd-1234")
        page.button[0].click().run()
    assert [s.requests[0].headers.get("X-App-Token") for s in (first, second)] == ["s3cret", None]


def test_a_served_instance_does_not_fetch_from_its_own_network(monkeypatch):
    monkeypatch.setattr(access, "is_served", lambda: True)
    page = form()
    with Socrata(RECORDS) as portal:
        page.text_input[0].set_value(portal.address)
        page.button[0].click().run()
    assert "private network" in page.error[0].value
    assert portal.requests == []
