import streamlit as st

from crowdhawkes.evaluation.backtest import iter_backtest
from crowdhawkes.evaluation.sentences import RIVALS, headline, protocol, unconfirmed_gaps
from crowdhawkes.evaluation.trial import MAX_COVERAGE, MAX_TEST_DAYS
from crowdhawkes.figures.accuracy import LABELS
from crowdhawkes.live.source import LiveSource
from crowdhawkes.web import accuracy_research, accuracy_views, session, widgets
from crowdhawkes.web.long_run import long_run

widgets.heading("Accuracy", "Would the forecast have beaten what you do now, on these reports?")
if isinstance(source := session.source(), LiveSource):
    accuracy_views.running_pai(source)
    st.stop()
replay = session.replay()
reports, has_places = replay.reports, replay.grid.has_places

left, _, right = st.columns([3, 4, 2], vertical_alignment="bottom")
rivals = [name for name in RIVALS if has_places or name != "kde"]
rival = left.selectbox(
    "Compared with", rivals, format_func=LABELS.__getitem__, key="rival", persist_state="session",
    help="Each baseline keeps the whole history, and is tuned on the days before the test.",
)  # fmt: skip
with right.popover("Advanced", width="stretch"):
    test_days = st.number_input(
        "Days to test on", 1, MAX_TEST_DAYS, None, placeholder="180, or half of a short file",
        key="test-days", persist_state="session",
    )  # fmt: skip
    coverage = 0.01 * st.number_input(
        "Area flagged (%)", 0.01, 100 * MAX_COVERAGE, 1.0, 0.5, disabled=not has_places,
        key="coverage", persist_state="session",
    )  # fmt: skip

result = long_run(
    ("backtest", test_days, coverage),
    "Forecasting each day from the days before it…",
    lambda: iter_backtest(reports, replay.settings, test_days, coverage),
    lambda so_far: so_far.done,
).latest
if result is None:
    st.stop()
if result.results.empty:
    st.info("No report falls in the days tested. Test on more days, under Advanced.")
    st.stop()

widgets.answer(headline(result, rival, strong="**"))
st.caption(protocol(result))
if caution := unconfirmed_gaps(session.found_gaps(), replay.gaps):
    st.caption(f":orange[:material/flag:] {caution} Confirm gaps under Reports.")

views = {
    "By topic": lambda: accuracy_views.by_topic(result, rival),
    "Area and time": lambda: accuracy_views.area_and_time(result),
    "One day": lambda: accuracy_views.one_day(result),
    "Patrol boxes": lambda: accuracy_views.patrol_boxes(result, rival),
    "The paper's comparison": lambda: accuracy_research.published(replay, test_days, coverage),
    "Fit one series": lambda: accuracy_research.series_fit(replay),
}
titles = list(views) if has_places else ["By topic", "Fit one series"]
for title, tab in zip(titles, st.tabs(titles, key="view", on_change="rerun"), strict=True):
    if tab.open:
        with tab, widgets.plain_errors():
            views[title]()
