"""Word vectors: the built-in table, or a word2vec file of the user's."""

import hashlib
import zlib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.bundled import DATA
from crowdhawkes.errors import InputError

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

MAX_ENTRIES_READ = 200_000
"""Word2vec files list their commonest words first, so the rest of a larger one is left unread."""


def snap(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    """Round to multiples of 2⁻¹¹, on which float32 dot products of unit vectors are exact.

    Exact sums are the same in any order, so labels depend on neither batch size nor BLAS.
    """
    return (np.rint(vectors * 2048) / 2048).astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class WordTable:
    """Lower-case words, commonest first, with a unit vector each. Stop words are left out."""

    words: tuple[str, ...]
    vectors: NDArray[np.float32]
    everyday: NDArray[np.int64]
    """The rows of common English words that are not names: the only ones a reporter may send."""
    path: str = ""
    """The word2vec file that it came from, if it is not the built-in table."""

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def fingerprint(self) -> str:
        """Tells a stored model whether this is still the table that it was made with."""
        return hashlib.sha256(" ".join(self.words).encode() + self.vectors.tobytes()).hexdigest()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @classmethod
    def from_keyed_vectors(cls, keyed: "KeyedVectors", path: str = "") -> Self:
        """The lower-case words of any gensim model, centred and normalised."""
        stop_words = set((DATA / "stop_words.txt").read_text(encoding="utf-8").split())
        words = tuple(
            word
            for word in map(str, keyed.key_to_index)
            if len(word) > 1 and word.isalpha() and word == word.lower() and word not in stop_words
        )
        if len(words) < 2 or not np.isfinite(vectors := keyed[words]).all():
            raise InputError("These word vectors cannot be used: they need lower-case words.")
        public = {builtin_table().words[row] for row in builtin_table().everyday}
        everyday = np.flatnonzero([word in public for word in words])
        return cls(words, _unit(vectors - vectors.mean(axis=0)), everyday, path)

    def to_keyed_vectors(self) -> "KeyedVectors":
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vectors.shape[1])
        keyed.add_vectors(list(self.words), self.vectors)
        return keyed


def load_table(path: str | None = None) -> WordTable:
    """The built-in table, or else a word2vec file, which is binary if its name has ``.bin``."""
    if not path:
        return builtin_table()
    file = Path(path).expanduser().resolve()
    if not file.is_file():
        raise InputError(f"There is no word2vec file at {path}. Check the path of the vectors.")
    return _read_word2vec(file, file.stat().st_mtime_ns)


@cache
def builtin_table() -> WordTable:
    with np.load(DATA / "words.npz") as stored:
        words, levels = tuple(stored["words"].tobytes().decode().split()), stored["levels"]
        everyday = np.arange(stored["everyday"])
    # Each byte holds two numbers of four bits.
    pairs = np.stack(np.divmod(np.arange(256), 16), axis=1).astype(np.float32) - 7.5
    return WordTable(words, _unit(pairs.take(levels, axis=0).reshape(len(words), -1)), everyday)


@lru_cache(maxsize=1)
def _read_word2vec(file: Path, modified: int) -> WordTable:
    from gensim.models import KeyedVectors

    try:
        keyed = KeyedVectors.load_word2vec_format(
            str(file), binary=".bin" in file.suffixes, limit=MAX_ENTRIES_READ
        )
    except (ValueError, EOFError, OSError, MemoryError, zlib.error):
        raise InputError(
            f"{file.name} is not a word2vec file. Its first line must give the number of words "
            "and of dimensions, and a binary file needs .bin in its name."
        ) from None
    return WordTable.from_keyed_vectors(keyed, str(file))


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return snap(vectors / np.maximum(lengths, 1e-12)[:, None])
