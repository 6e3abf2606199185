"""Simulated narratives, in officers' and residents' voices, from the grammar in phrases.toml."""

import random
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

MIN_WORDS, MAX_WORDS = 10, 35
RESIDENTS_SHARE = 0.45

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"<(\w+)>")


def narrate(stories: Iterable[str], seed: int) -> list[str]:
    """One narrative for each named story."""
    grammar = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
    slots = {name: re.split(r",\s+", words.strip()) for name, words in grammar["slots"].items()}
    rng = random.Random(seed)

    def fill(slot: re.Match[str]) -> str:
        # Earlier words are commoner, which gives the vocabulary a long tail.
        words = slots[slot[1]]
        return words[int(len(words) * rng.random() ** 1.6)]

    def expand(phrase: str) -> str:
        phrase = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), phrase)
        while _SLOT.search(phrase):
            phrase = _SLOT.sub(fill, phrase)
        phrase = re.sub(r"\b([Aa]) (?=[aeio]|un[^i]|um|SUV)", r"\1n ", phrase)
        return phrase[0].upper() + phrase[1:]

    def tell(story: str) -> str:
        voice = "resident" if rng.random() < RESIDENTS_SHARE else "officer"
        while True:
            phrases = [rng.choice(grammar[story][voice])]
            if rng.random() < 0.8:
                phrases.append(rng.choice(grammar[story][f"{voice}_detail"]))
            if rng.random() < 0.25:
                phrases.append(rng.choice(grammar["closing"][voice]))
            text = " ".join(map(expand, phrases))
            if MIN_WORDS <= len(text.split()) <= MAX_WORDS:
                return text

    return [tell(story) for story in stories]
