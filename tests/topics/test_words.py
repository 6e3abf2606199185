import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

from crowdhawkes import InputError, Settings
from crowdhawkes.bundled import DATA
from crowdhawkes.topics.seeding import builtin_topics, seed_topics, topics_from_state
from crowdhawkes.topics.words import builtin_table, load_table


def save_vectors(path, words, seed=0):
    keyed = KeyedVectors(16)
    keyed.add_vectors(words, np.random.default_rng(seed).normal(size=(len(words), 16)))
    keyed.save_word2vec_format(str(path), binary=".bin" in path.suffixes)
    return str(path)


def test_the_table_is_small_and_is_the_one_that_stored_models_were_made_with():
    assert (DATA / "words.npz").stat().st_size < 6_000_000
    assert builtin_table().fingerprint.startswith("68076474b69c583c")


def test_it_knows_public_safety_words_and_no_names_or_stop_words():
    known = builtin_table().index.keys()
    assert known >= {"catalytic", "carjacking", "graffiti", "burglarized", "vandalised", "fentanyl"}
    assert known >= {word for words in builtin_topics().values() for word in words}
    assert not known & {"smith", "john", "maria", "mark", "chicago", "ford", "june", "the", "ten"}


def test_a_word_that_is_also_a_name_is_understood_but_not_everyday():
    table = builtin_table()
    everyday = {table.words[row] for row in table.everyday}
    assert {"rose", "lane", "rob"} <= table.index.keys() - everyday
    assert {"house", "catalytic"} <= everyday


def test_as_keyed_vectors_like_words_are_near():
    keyed = builtin_table().to_keyed_vectors()
    assert "bike" in dict(keyed.most_similar("bicycle", topn=5))
    assert keyed.similarity("stole", "theft") > 0.5 > keyed.similarity("stole", "music")


def test_the_default_path_imports_neither_gensim_nor_numba():
    script = (
        "import sys; from crowdhawkes import Settings; from crowdhawkes.topics import history;"
        "history.seed_topics(None, Settings()).classify(['bike stolen']);"
        "sys.exit('gensim' in sys.modules or 'numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("name", ["words.txt", "words.bin", "words.bin.gz"])
def test_a_word2vec_file_in_any_language_replaces_the_table(tmp_path, name):
    words = ["the", "Madrid", "new_york", "robo", "música", "ruido", "house", "smith"]
    path = save_vectors(tmp_path / name, words)
    model = seed_topics(None, Settings(vectors=path, seed_words={"A": ("robo",), "B": ("música",)}))
    assert model.table.words == ("robo", "música", "ruido", "house", "smith")
    assert model.classify(["¡MÚSICA!", "un robo", "bicycle"]).tolist() == [1, 0, 2]
    assert model.nearest_words() == [["house"], ["house"], []]


def test_a_stored_model_refuses_vectors_that_have_changed(tmp_path):
    path = save_vectors(tmp_path / "words.txt", ["car", "music", "dog"])
    state = seed_topics(None, Settings(vectors=path)).state()
    assert "Car break-ins" in topics_from_state(state).names
    save_vectors(tmp_path / "words.txt", ["car", "music", "dog"], seed=1)
    with pytest.raises(InputError, match="other word vectors"):
        topics_from_state(state)


@pytest.mark.parametrize(
    "content", [None, b"", b"a,b\n1,2\n", b"\xff\xfe\x00", b"5 3\ncar 1 2 3\n"]
)
def test_a_file_that_is_not_word2vec_is_refused_plainly(tmp_path, content):
    if content is not None:
        (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(InputError, match="word2vec file"):
        load_table(str(tmp_path / "words.txt"))
