from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crowdhawkes.cli.options import with_dataset
from crowdhawkes.cli.output import Out, emit, show

if TYPE_CHECKING:
    from crowdhawkes.replay import Replay

app = typer.Typer()


@app.command()
@with_dataset
def topics(
    replay: "Replay",
    out: Out = None,
    ranking: Annotated[
        Literal["frequency", "distinctiveness"], typer.Option(help="How keywords are ranked.")
    ] = "frequency",
    lda: Annotated[
        bool, typer.Option("--lda", help="Score gensim's LDA too, which takes some seconds.")
    ] = False,
) -> None:
    """Topics with their keywords and coherence; --out saves each report's topic."""
    import numpy as np
    import pandas as pd

    from crowdhawkes.phrases import counted
    from crowdhawkes.topics.quality import topic_quality

    history, names = replay.topics, replay.names
    if out:
        labelled = {"row": replay.reports.table["row"], "topic": np.array(names)[history.labels]}
        emit(pd.DataFrame(labelled).sort_values("row"), out)

    quality = topic_quality(history, lda=lda) if lda or history.has_words else None
    uci = quality.own_topics(ranking)["uci"].dropna() if quality else {}
    sizes, keywords = history.summary()["reports"], history.keywords(ranking=ranking)
    for topic, name in enumerate(names):
        coherence = f", UCI coherence {uci[topic]:.2f}" if topic in uci else ""
        show(f"{name}: {counted(sizes[topic], 'report')}{coherence}")
        if keywords[topic]:
            show(f"    {', '.join(keywords[topic])}")
    if quality:
        table = quality.models.rename(
            columns={name: name.upper() for name in ("uci", "npmi", "nmi")}
        )
        show("\n" + table.to_string(index=False, float_format="{:.2f}".format, na_rep="-"))
    else:
        show("\nThere are no keywords or coherence, since these reports have no known words.")
