import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from crowdhawkes import InputError, Settings, read_reports
from crowdhawkes.topics.history import TopicHistory
from crowdhawkes.topics.quality import LDA, LDA_WHOLE, coherence, nmi, topic_quality
from crowdhawkes.topics.tokens import encode
from crowdhawkes.topics.words import builtin_table
from tests.topics.made_up import reports_of


@pytest.mark.parametrize("measure", ["uci", "npmi"])
def test_coherence_agrees_with_gensim(measure):
    table, generator = builtin_table(), np.random.default_rng(0)
    words = list(table.words[100:160])
    # No word comes twice in a text, where gensim drops it from a window that still holds it.
    texts = [generator.permutation(words)[: generator.integers(1, 25)].tolist() for _ in range(40)]
    topics = [words[:10], words[20:30]]
    theirs = CoherenceModel(
        topics=topics, texts=texts, dictionary=Dictionary(texts), coherence=f"c_{measure}",
        processes=1,
    )  # fmt: skip
    rows = [np.array([table.index[word] for word in topic]) for topic in topics]
    ours = coherence(encode([" ".join(text) for text in texts], table), rows)
    np.testing.assert_allclose(ours[measure], theirs.get_coherence_per_topic(), rtol=1e-6)


def test_nmi_in_worked_cases():
    assert nmi(["a", "a", "b", "b", None], np.array([1, 1, 0, 0, 1])) == pytest.approx(1)
    assert nmi([*"aabb"], np.array([0, 1, 0, 1])) == pytest.approx(0)
    # One bit shared, between entropies of one bit and two.
    assert nmi([*"aabb"], np.arange(4)) == pytest.approx(2 / 3)
    assert np.isnan(nmi([*"aa"], np.zeros(2, int)))


def test_on_two_plain_subjects_every_model_scores_the_same():
    reports = reports_of(["bike lock rack", "loud music party"] * 20, ["Theft", "Noise"] * 20)
    models = topic_quality(TopicHistory(reports, Settings()), lda=True).models.set_index("model")
    assert set(models.index) == {"SOWMD", LDA, LDA_WHOLE}
    scores = models.loc[["SOWMD", LDA_WHOLE], ["uci", "npmi", "diversity", "nmi"]]
    np.testing.assert_allclose(scores, [[np.log(2), 1, 1, 1]] * 4, atol=1e-6)


def test_quality_needs_text():
    with pytest.raises(InputError, match="measured on text"):
        topic_quality(TopicHistory(reports_of(category=[*"ab"]), Settings()))


def test_on_real_narratives_topics_agree_with_categories_and_cohere_better_than_lda(real_data):
    reports = read_reports(real_data / "cities" / "uchicago_narratives.parquet")
    categories = reports.table["category"]
    reports = reports.take(categories.isin(categories.value_counts().index[:10]).to_numpy())
    quality = topic_quality(TopicHistory(reports, Settings()), lda=True, since=reports.days[1000])
    scores = quality.models.query("ranking == 'frequency'").set_index("model")
    assert scores.loc["SOWMD", "nmi"] >= 0.62
    assert scores.loc["SOWMD", "uci"] > scores.loc[LDA, "uci"] + 0.7
