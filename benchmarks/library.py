"""Makes a library of any size, from a seed or from a folder of real skills."""

import itertools
import random
import re
import shutil
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_NAME_LINE = re.compile(rb"^name:.*$", re.MULTILINE)


def generate(root: Path, count: int, seed: int = 0) -> None:
    """Shaped like public skills: descriptions of about 200 characters, files of about 6 KB, one in ten gated."""
    chance = random.Random(seed)
    vocabulary = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(number: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=weights, k=number))

    paragraphs = [f"## {words(3)}\n\n{words(100)}.\n" for _ in range(3000)]
    for number in range(count):
        name = f"{chance.choice(vocabulary)}-{chance.choice(vocabulary)}-{number}"
        front = f"name: {name}\ndescription: {words(chance.randint(8, 32)).capitalize()}. Use when {words(12)}.\n"
        if number % 10 == 9:
            binary = chance.choice(["sh", "ls", f"absent-{chance.randrange(200)}"])
            front += f"metadata:\n  openclaw:\n    requires:\n      bins:\n        - {binary}\n"
        body = "\n".join(chance.choices(paragraphs, k=chance.randint(2, 18)))
        _write(root / name, f"---\n{front}---\n# {name}\n\n{body}".encode())


def sample(root: Path, count: int, real: Path, seed: int = 0, *, whole: bool = False) -> None:
    """Real skill files, each renamed after its folder so that none shadows another, and repeated if too few."""
    files = sorted(real.rglob("SKILL.md"))
    random.Random(seed).shuffle(files)
    for number, file in zip(range(count), itertools.cycle(files)):
        name = f"{file.parent.name[:50]}-{number}"
        _write(root / name, _NAME_LINE.sub(f"name: {name}".encode(), file.read_bytes(), count=1))
        if whole:
            shutil.copytree(file.parent, root / name, ignore=shutil.ignore_patterns("SKILL.md"), dirs_exist_ok=True)


def _write(folder: Path, content: bytes) -> None:
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(content)
