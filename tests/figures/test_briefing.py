import re

import pytest

from crowdhawkes.briefing.week import brief
from crowdhawkes.figures.briefing import briefing_html
from crowdhawkes.figures.briefing_charts import share_chart
from crowdhawkes.periods import Gap
from crowdhawkes.settings import Settings
from tests.briefing.town import MARKUP, reports, stream, strips

_CLASHES = """() => {
    const box = (element) => element.getBoundingClientRect();
    const [main, footer] = ["main", "footer"].map((name) => box(document.querySelector(name)));
    const found = footer.bottom > main.bottom + 1 ? ["footer"] : [];
    const aside = document.querySelector("aside");
    if (aside.scrollHeight > aside.clientHeight + 1) found.push("aside");
    for (const cell of document.querySelectorAll("td:not(.text)"))
        if (cell.scrollWidth > cell.clientWidth + 1) found.push(cell.innerText);
    return found;
}"""


@pytest.fixture(scope="module")
def eventful():
    """Twenty long-named topics that rise, fall or are left out, around a gap: a full page."""
    names = [f"{'Drugs' if n > 12 else 'Theft'} of a kind with a long name {n}" for n in range(20)]
    streams = [stream(1, category=name, seed=n) for n, name in enumerate(names)]
    for n, name in enumerate(names[:10]):
        days = (28, 0) if n % 2 else (500, 28)
        streams.append(stream(3, days, (n / 10 + 0.05, 0.5), name, seed=n))
    return brief(reports(*streams), Settings(gaps=[Gap(start="2025-05-20", end="2025-05-23")]))


@pytest.mark.parametrize(
    ("count", "name", "shifts"),
    [
        (0, "", 3),
        (14, "A beat with a long name {}", 6),
        (60, "{}", 1),
        (60, "Ward {} " * 9, 3),
        (150, "{}", 4),
    ],
)
def test_the_fullest_briefings_print_on_one_page(browser, eventful, count, name, shifts):
    areas = strips(*(name.replace("{}", str(n)) for n in range(count)), people=[100] * count)
    hours = [{"name": f"Shift {n}", "start_hour": 4 * n} for n in range(shifts)]
    week = brief(eventful.replay, eventful.replay.settings.change(areas=areas, shifts=hours))
    page = browser.new_page()
    page.set_content(briefing_html(week))
    page.emulate_media(media="print")
    assert page.evaluate(_CLASHES) == []
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    left_off = re.search(r"(\d+) quieter areas", page.inner_text("main"))
    rows = page.locator("section:has(h2:text('By area')) tr:has(td)").count()
    assert rows + (int(left_off[1]) if left_off else 0) == len(week.shares)
    page.close()


def test_markup_in_names_stays_text_and_nothing_is_fetched(browser):
    town = reports(stream(5, category=MARKUP), stream(1, at=(0.5, 0.5)), name=MARKUP)
    town.table["address"] = town.table["category"].cat.rename_categories(lambda c: MARKUP + c)
    settings = Settings(areas=strips(MARKUP), shifts=[{"name": MARKUP, "start_hour": 0}])
    week, page, fetched = brief(town, settings), browser.new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_content(briefing_html(week))
    assert page.locator("img, script, a, link").count() == 0
    assert [url for url in fetched if not url.startswith("data:")] == []
    assert page.get_by_role("cell", name=MARKUP, exact=True).count() >= 2
    assert "Data through 30 June 2025" in page.inner_text("header")
    assert "<" not in share_chart(week.shares, {"flags_share": "Flags"}).data[0].y[0]
    page.close()
