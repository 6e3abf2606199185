"""Text as bags of known words."""

import re
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdhawkes.topics.words import WordTable

_ASCII_TO_LETTERS = re.sub(rb"[^a-z\x80-\xff]", b" ", bytes(range(256)).lower())
"""Lowers ASCII letters and turns the rest of ASCII into spaces, leaving other UTF-8 as it is."""
_TEXTS_AT_ONCE = 50_000

Texts: TypeAlias = pd.Series | list[str]


def tokenise(text: str) -> list[str]:
    r"""Lower-case runs of letters: in JavaScript, ``text.toLowerCase().match(/\p{L}+/gu)``."""
    return "".join(letter if letter.isalpha() else " " for letter in text.lower()).split()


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
    words, lengths = [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        for first in range(0, len(chunk), _TEXTS_AT_ONCE):
            bags = _encode(chunk[first : first + _TEXTS_AT_ONCE], table.index)
            words.append(bags.words)
            lengths.append(bags.lengths)
    return Bags(np.concatenate(words), np.concatenate(lengths).cumsum())


def _encode(texts: pa.Array, index: dict[str, int]) -> Bags:
    """Split all the texts at once as bytes, and then look up each distinct piece once."""
    # Concatenating one array copies out just its own slice of a longer column's buffers.
    _, offsets, data = pa.concat_arrays([texts]).buffers()
    spaced = pa.py_buffer(data.to_pybytes().translate(_ASCII_TO_LETTERS))
    split = pc.ascii_split_whitespace(pa.LargeStringArray.from_buffers(len(texts), offsets, spaced))
    pieces = split.flatten().dictionary_encode()
    # A piece is one word, known or not, unless it holds more than ASCII, such as a curly quote.
    known = [
        [index[piece]] if piece in index
        else () if piece.isascii()
        else [index[word] for word in tokenise(piece) if word in index]
        for piece in pieces.dictionary.to_pylist()
    ]  # fmt: skip
    words = pa.array(known, pa.large_list(pa.int32())).take(pieces.indices)
    return Bags(words.flatten().to_numpy(), words.offsets.to_numpy()[split.offsets.to_numpy()])
