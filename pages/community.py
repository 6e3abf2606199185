"""For residents: what is reported in each neighbourhood. It reads releases and nothing else."""

import streamlit as st

from crowdhawkes.figures import community as figures
from crowdhawkes.figures.style import topic_colours
from crowdhawkes.live.releases import Releases
from crowdhawkes.live.trends import RECENT_WEEKS
from crowdhawkes.live.wording import about, what_changed
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import long_date
from crowdhawkes.web import access, live_source, widgets
from crowdhawkes.web.markdown import escape

TOPICS_IN_VIEW = 6
EVERYWHERE, ALL_TOPICS = "All neighbourhoods", "All topics"
LIMITS = """
- **They count reports, not crimes.** Much is never reported, some reports are mistaken, and a
  neighbourhood where more people report will look busier. So will a larger one.
- **They are blurred on purpose.** Every weekly count has a small random number added, usually 2 or
  less either way, so that no single report stands out. That is why some are below zero.
- **A rise is only announced when chance is an unlikely cause,** allowing for the blur, for bursts
  and for the number of topics. It may still come from the season, or from more people reporting.
  A small or slow change can go unannounced.
- **A break in a line** is a week whose records are missing, or look far from complete.
- **Words are for the whole area,** and need some 30 reports in a quarter. Rarely, one is a fluke.
- **They say nothing of any street, home or person,** and they are not a forecast.
"""


def show_topics(releases: Releases, area: int | None) -> None:
    table, names = releases.table(area), releases.plan.topics
    latest = table.dropna().tail(len(names)).reset_index()
    rising = {change.series: change.rising for change in releases.changes(area)}
    order = sorted(range(len(names)), key=lambda topic: (topic not in rising, -latest.rate[topic]))
    if len(order) > TOPICS_IN_VIEW and not st.session_state.get("all-topics"):
        order = order[:TOPICS_IN_VIEW]
    for position, topic in enumerate(order):
        if position % 2 == 0:
            columns = st.columns(2)
        with columns[position % 2].container(border=True, gap="xsmall", height="stretch"):
            name, keywords = names[topic], releases.keywords(topic)
            mark = {True: " ↗ rising", False: " ↘ falling", None: ""}[rising.get(topic)]
            now = about(*latest.loc[topic, ["rate", "low", "high"]])
            st.markdown(f"**{escape(name)}{mark}**  \nLately {now}")
            weekly = table[table["topic"] == name]
            widgets.chart(figures.trend(weekly, topic_colours(names)[name]), f"trend-{topic}")
            if keywords.words:
                label = (
                    "Seed words, until enough reports share one" if keywords.are_seeds else "Words"
                )
                new = f". **New:** {', '.join(keywords.new)}" if keywords.new else ""
                st.markdown(f":small[*{label}:* {', '.join(keywords.words)}{new}]")
    if len(names) > TOPICS_IN_VIEW:
        st.toggle(f"Show all {len(names)} topics", key="all-topics")


def show_map(releases: Releases, area: int | None) -> None:
    st.header("Neighbourhoods", anchor=False)
    topic = choose("Topic", ALL_TOPICS, list(releases.plan.topics), "topic")
    st.markdown(f"Reports a week over the latest {RECENT_WEEKS} weeks. Stronger colour means more.")
    widgets.chart(figures.area_map(releases.plan.map, releases.lately(topic), area), "areas")


def choose(label: str, everything: str, names: list[str], key: str) -> int | None:
    """A choice that is kept in the page's address, so that it can be shared."""
    chosen = st.selectbox(label, [everything, *names], key=key, bind="query-params", width=420)
    return names.index(chosen) if chosen in names else None


st.title("Community", anchor=False)
releases, is_live = live_source.public_releases()
st.markdown(f"{escape(releases.plan.name)}: what people are reporting, week by week.")
if is_live:
    st.link_button("Report something", "report/", icon=":material/edit:")
coming = f"The next figures come on {long_date(to_date(releases.next_day))}." if is_live else ""

if not releases.complete.any():
    widgets.answer(f"There are no figures yet, as they cover whole weeks. {coming}")
    for name, seeds in zip(releases.plan.topics, releases.plan.seed_words, strict=True):
        if seeds:
            st.markdown(f"**{escape(name)}.** *Seed words:* {', '.join(seeds[:10])}")
else:
    areas = releases.plan.map.area_names
    area = choose("Neighbourhood", EVERYWHERE, areas, "area") if len(areas) > 1 else None
    widgets.answer(what_changed(releases, area, escape))
    st.markdown(
        f":small[Figures through {long_date(releases.through)}. {coming} "
        "The shaded band is where the true rate likely lies, nine times in ten.]"
    )
    show_topics(releases, area)
    if len(areas) > 1:
        show_map(releases, area)
    st.header("The figures", anchor=False)
    with st.expander("See them as a table"):
        st.dataframe(
            releases.table(area)[::-1],
            hide_index=True,
            column_config={"week": st.column_config.DateColumn("week of")},
        )
    if access.is_staff() and not is_live:
        widgets.downloads(releases.all_counts(), "community-preview")
    else:
        st.link_button("Download as CSV", "api/releases.csv", icon=":material/download:")

st.header("What these figures can and cannot say", anchor=False)
st.markdown(LIMITS)
