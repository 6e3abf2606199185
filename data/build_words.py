"""Build words.npz, the built-in word table.

    apt install scowl; pip install huggingface_hub numpy onnxruntime "tokenizers<1"
    python data/build_words.py [SCOWL_FOLDER]

Stored models refer to this table, so a rebuild that changes it makes them unreadable.
"""

import re
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

HERE = Path(__file__).parent
ENCODER = "Xenova/all-MiniLM-L6-v2"
CASED_VOCABULARY = "google-bert/bert-base-cased"
DIMENSIONS = 128
SPELLINGS = ("english", "american", "british", "variant_1")

NAMES_KEPT = {"bush", "chase", "hall", "hill", "lane", "rob"}
"""Mostly names in print, but ordinary words in reports."""
NAMES_MISSED = {
    *("amir", "aria", "belle", "butch", "jade", "josh", "ken", "lam", "linden", "matt", "piper"),
    *("raja", "reeve", "roe", "serge", "shah", "sol", "surrey", "tam", "tang", "wan", "wen"),
}

# Keywords are shown to the public, so the table leaves out obscenities and slurs.
OFFENSIVE = re.compile(
    r".*(fuck|shit|bitch|whore|asshole).*|(nigg(er|a|az)|negro|fag|faggot|dyke|cunt|slut|retard"
    r"|retarded|chink|coon|gook|squaw|redskin|wetback|honky|bastard|ass|piss|pissed|cock|pussy)"
    r"(e?s)?"
)


def scowl(folder: Path, kind: str, largest: int) -> dict[str, int]:
    """SCOWL's words of one kind, each with its size class: 10 is the commonest."""
    sizes: dict[str, int] = {}
    for spelling in SPELLINGS:
        for file in folder.glob(f"{spelling}-{kind}.*"):
            if (size := int(file.suffix[1:])) <= largest:
                for word in file.read_text(encoding="utf-8").split():
                    sizes[word] = min(size, sizes.get(word, size))
    return sizes


def choose_words(folder: Path) -> tuple[list[str], int]:
    """Lower-case words, commonest first, and how many of them are everyday words."""
    sizes = scowl(folder, "words", 50)
    names = scowl(folder, "upper", 50) | scowl(folder, "proper-names", 50)
    added = set((HERE / "words_added.txt").read_text().split())
    stop_words = set((HERE / "stop_words.txt").read_text().split())
    # This vocabulary is in order of frequency and keeps case, so it tells "Smith" from "street".
    cased = Path(hf_hub_download(CASED_VOCABULARY, "vocab.txt")).read_text(encoding="utf-8")
    rank = {word: position for position, word in enumerate(cased.split())}

    def is_mostly_a_name(word: str) -> bool:
        return word.title() in names and rank.get(word.title(), np.inf) < rank.get(word, np.inf)

    ordinary = {
        word
        for word, size in sizes.items()
        if re.fullmatch("[a-z]{3,}" if size > 10 else "[a-z]{2,}", word)
        and not is_mostly_a_name(word)
        and not OFFENSIVE.fullmatch(word)
    }
    words = (ordinary | added | NAMES_KEPT) - stop_words - NAMES_MISSED
    # A word that is also a name, such as rose or lane, is understood but can never be sent.
    everyday = {w for w in words if w in added or (w in rank and w.title() not in names)}
    return sorted(
        words, key=lambda w: (w not in everyday, rank.get(w, len(rank)), sizes.get(w, 50), w)
    ), len(everyday)


def embed(words: list[str]) -> NDArray[np.float32]:
    """Each word's sentence embedding, as a sentence of its own."""
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.no_padding()
    encoder = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
    pieces = [encoding.ids for encoding in tokenizer.encode_batch(words)]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.empty((len(words), 384), dtype=np.float32)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // 256)):
            ids = np.array([pieces[row] for row in batch])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vectors[batch] = encoder.run(None, feed)[0].mean(axis=1)
    return unit(vectors)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compress(vectors: NDArray[np.float32], everyday: int) -> NDArray[np.uint8]:
    """Centre, keep the everyday words' principal components, and pack two numbers to a byte."""
    centred = vectors - vectors[:everyday].mean(axis=0)
    components = np.linalg.svd(centred[:everyday], full_matrices=False).Vh[:DIMENSIONS]
    # A rotation keeps distances and evens out the variances, so that one step suits every axis.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS))).Q
    reduced = unit(centred @ components.T @ rotation)
    # A third of a standard deviation is the best even step for 16 levels of a normal variable.
    levels = np.clip(np.floor(reduced * 3 * np.sqrt(DIMENSIONS)) + 8, 0, 15).astype(np.uint8)
    return levels[:, 0::2] << 4 | levels[:, 1::2]


if __name__ == "__main__":
    words, everyday = choose_words(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/dict/scowl"))
    np.savez(
        HERE / "words.npz",
        words=np.frombuffer(" ".join(words).encode(), dtype=np.uint8),
        everyday=everyday,
        levels=compress(embed(words), everyday),
    )
    print(f"{len(words):,} words, {everyday:,} of them everyday")
