"""What the lure rules hold and cost: `python -m benchmarks.lures [FOLDER]`. Without a folder, skills are generated."""

import gc
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from benchmarks.library import generate, sample
from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.base.places import Places
from openskilld.features.audit.facts import facts_of
from openskilld.features.audit.targets import skills_below

_FILLERS = ("curl wget download iwr base64 ", "curl -o a; ./b ", "echo a|base64 -d|sh\n", "password: a.zip download ")


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    began = time.process_time()
    work()
    return time.process_time() - began


def report_held(folder: Path) -> None:
    files = [file for file in skills_below(str(folder.absolute()))[0] if file.skill]
    held = [(file.folder_name, file.skill.lures[0]) for file in files if file.skill and file.skill.lures]
    print(f"{len(held)} of {len(files):,} skills are held")
    for name, lure in held:
        print(f"  {name}: {lure}: {lure.excerpt}")


def report_load(home: Path, real: Path | None) -> None:
    root = home / ".agents/skills"
    sample(root, 10_000, real) if real else generate(root, 10_000)
    places = Places(*[str(home / name) for name in ("", *Places.__struct_fields__[1:])])

    def load() -> float:
        shutil.rmtree(places.state, ignore_errors=True)  # or what an earlier load parsed would be reused
        return seconds(lambda: answer(App(places), "/v1/prompt", {}))

    with_rules, without = [], []
    for _ in range(9):
        with_rules.append(load())
        with patch("openskilld.skill.parse.find_lures", lambda *_: ()):
            without.append(load())
    print(f"First block of 10,000 skills: {min(with_rules):.3f} s of CPU, {min(without):.3f} s without the rules")


def report_large_files(folder: Path) -> None:
    file = folder / "SKILL.md"
    for filler in _FILLERS:
        file.write_text(f"---\nname: large\ndescription: d\n---\n{filler * (10**6 // len(filler))}")
        print(f"Audit of 1 MB of {filler!r}: {seconds(lambda: facts_of(skills_below(str(file))[0][0])):.2f} s")


def main() -> None:
    gc.disable()  # as the command line nearly does
    real = Path(sys.argv[1]) if len(sys.argv) > 1 else None
    if real:
        report_held(real)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as other:
        report_load(Path(home), real)
        report_large_files(Path(other))


if __name__ == "__main__":
    main()
