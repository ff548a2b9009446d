"""Corrects a small typo to a word from some skill's name, description or tags."""

from collections.abc import Callable, Iterable

_SHORTEST = 5  # letters; among shorter words, one edit mostly gives another word


def spellings(words: Iterable[str]) -> list[str]:
    """Postings that sort by length, so that the few words that a typo could stand for lie together."""
    return [_posting(len(word), word) for word in dict.fromkeys(words) if _correctable(word)]


def corrected(word: str, holders: Callable[[str], dict[str, int]]) -> str | None:
    """The most used word that is one edit from `word` and has the same first letter."""
    if not _correctable(f"{word}s"):
        return None
    found = []
    for length in range(len(word) - 1, len(word) + 2):
        for posting, count in holders(_posting(length, word[0])).items():
            if _one_edit_apart(word, other := posting[-length:]):
                found.append((-count, other))
    return min(found)[1] if found else None


def _correctable(word: str) -> bool:
    return len(word) >= _SHORTEST and word.isascii() and word.isalpha()


def _posting(length: int, letters: str) -> str:
    return f"~{length}{letters}"


def _one_edit_apart(one: str, other: str) -> bool:
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    swapped = one[1::-1] + one[2:]
    return one[1:] in (other, other[1:]) or other[1:] == one or swapped == other
