import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.topics import tokens
from crowdhawkes.topics.tokens import encode, tokenise
from crowdhawkes.topics.words import builtin_table

PIECES = ["car", "STOLEN", "Bike", "the", "zzz", " ", "\n", "’", "é", "½", "7", "_", "-", "\0", "İ"]
TEXTS = st.lists(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), max_size=8
)


def as_words(bags):
    table = builtin_table()
    return [[table.words[row] for row in bags[at : at + 1].words] for at in range(len(bags))]


def test_tokens_are_lower_case_runs_of_letters():
    assert tokenise("José’s BIKE,2nd-floor ½x") == ["josé", "s", "bike", "nd", "floor", "x"]


@given(TEXTS)
def test_encoding_in_bulk_is_tokenising_each_text(texts):
    table = builtin_table()
    expected = [[word for word in tokenise(text) if word in table.index] for text in texts]
    assert as_words(encode(texts, table)) == expected


@pytest.mark.parametrize("at_once", [2, 100])
def test_a_sliced_column_in_several_chunks_with_blanks_is_read_in_order(monkeypatch, at_once):
    monkeypatch.setattr(tokens, "_TEXTS_AT_ONCE", at_once)
    column = pd.concat([pd.Series(["dog", "car", None, "bike"]), pd.Series(["", "loud party"])])
    bags = encode(column.iloc[1:], builtin_table())
    assert as_words(bags) == [["car"], [], ["bike"], [], ["loud", "party"]]


@given(TEXTS)
def test_distinct_bags_hold_each_word_once(texts):
    bags = encode(texts, builtin_table())
    assert list(map(sorted, as_words(bags.distinct()))) == [sorted(set(b)) for b in as_words(bags)]
