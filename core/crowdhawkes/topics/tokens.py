"""Text as bags of known words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdhawkes.topics.words import WordTable

_ASCII_LETTERS = re.compile("[a-z]+")
_TEXTS_AT_ONCE = 50_000

Texts = pd.Series | list[str]


def tokenise(text: str) -> list[str]:
    r"""Lower-case runs of letters: in JavaScript, ``text.toLowerCase().match(/\p{L}+/gu)``."""
    text = text.lower()
    if text.isascii():
        return _ASCII_LETTERS.findall(text)
    return "".join(letter if letter.isalpha() else " " for letter in text).split()


@dataclass(frozen=True, eq=False)
class Bags:
    """Each text's known words, as rows of a word table: ``words[starts[i]:starts[i + 1]]``."""

    words: NDArray[np.int32]
    starts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, texts: slice) -> Self:
        first, end, _ = texts.indices(len(self))
        starts = self.starts[first : max(first, end) + 1]
        return type(self)(self.words[starts[0] : starts[-1]], starts - starts[0])

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def distinct(self) -> Self:
        """The same bags with no word twice in one, so that counting words counts texts."""
        pairs = np.sort(self.owners << 32 | self.words)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        starts = np.searchsorted(pairs >> 32, np.arange(len(self) + 1))
        return type(self)((pairs & 0xFFFFFFFF).astype(np.int32), starts)


def encode(texts: Texts, table: WordTable) -> Bags:
    """``tokenise`` each text and keep the words that are in the table."""
    column = pa.array(pd.Series(texts, dtype="str").fillna(""), pa.large_string())
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    batches = [
        _encode(column[first : first + _TEXTS_AT_ONCE], table.index)
        for first in range(0, len(column), _TEXTS_AT_ONCE)
    ]
    words = _join(np.int32, (batch.words for batch in batches))
    return Bags(words, np.r_[0, _join(np.int64, (batch.lengths for batch in batches)).cumsum()])


def _encode(texts: pa.Array, index: dict[str, int]) -> Bags:
    # Texts repeat the same few thousand pieces between spaces, so each is tokenised only once.
    split = pc.ascii_split_whitespace(texts)
    pieces = split.flatten().dictionary_encode()
    known = [
        [index[word] for word in tokenise(piece) if word in index]
        for piece in pieces.dictionary.to_pylist()
    ]
    words = pa.array(known, pa.large_list(pa.int32())).take(pieces.indices)
    return Bags(words.flatten().to_numpy(), words.offsets.to_numpy()[split.offsets.to_numpy()])


def _join(dtype: type, parts: Iterable[NDArray]) -> NDArray:
    return np.concatenate([np.empty(0, dtype), *parts])
