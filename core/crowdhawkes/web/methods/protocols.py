"""The part on Algorithm 1 and on the protocol that is served in its place."""

import streamlit as st

from crowdhawkes.figures.methods import release_figure
from crowdhawkes.live import privacy
from crowdhawkes.methods.protocols import STORY, walk_through
from crowdhawkes.periods import to_times
from crowdhawkes.phrases import listed
from crowdhawkes.web.markdown import escape
from crowdhawkes.web.methods.experiment import prose, reproduce, run_once, seed_input
from crowdhawkes.web.widgets import chart


def protocols() -> None:
    prose("""
        In Algorithm 1 a resident's device checks out the whole model, updates it with the report,
        and pushes it back, so the text is never sent. But the update can be undone: anyone who
        checks out before and after can solve Eq. 10 for the words, and read the cell and time.""")
    st.latex(r"w' = (1 - dt)\,w + dt\,v \quad\Longrightarrow\quad v = w + (w' - w)\,/\,dt")
    text = st.text_input("A made-up report", STORY, max_chars=400)
    slots = st.columns(4, gap="medium")
    step = slots[0].slider("Steps shown", 1, 10, 10)
    arguments = {
        "text": text,
        "hour": slots[1].slider("Hour", 0.0, 23.75, 21.5, 0.25),
        "others": slots[2].slider("Others like it that week", 0, 30, 4),
        "seed": seed_input(slots[3], "protocols"),
    }
    run = run_once(walk_through, arguments)
    st.table(run.steps.head(step).map(escape).rename(columns=str.capitalize).set_index("Step"))

    published, ours = st.columns(2, border=True)
    heard = run.overheard
    published.subheader("An observer of Algorithm 1", anchor=False)
    published.markdown(
        f"Two checkouts give away:\n- the cell: **{heard.cell}**\n"
        f"- the time: **{to_times(heard.time).item()}**\n"
        f"- the topic: **{escape(run.overheard_topic)}**\n"
        f"- the words: **{listed(heard.words) or 'none'}**"
    )
    with ours:
        st.subheader("An observer of our protocol", anchor=False)
        st.markdown(
            f"The device sends only cell {run.message.cell}, the topic {escape(run.message_topic)} "
            f"and {listed([f'“{word}”' for word in run.message.words]) or 'no words'}, "
            "which only the operator sees. Nothing public changes until the week's count for the "
            "neighbourhood, with noise. From it, one who knows every other report guesses whether "
            f"this one was sent **{run.best_guess:.0%}** of the time; a coin gets 50%. "
            f"With the quarterly words, ε = {privacy.epsilon():g}."
        )
        chart(release_figure(run), "release")
    reproduce(walk_through, [release_figure], arguments)
