"""
Measures libraries with the real package index: `python -m benchmarks.libraries [DIR]`.

With a folder of skills, tells which of them import all that their scripts need through `exec`. Only the import
statements are run, never a script. Without one, times a first run beside `uv run`, and later runs.
"""

import argparse
import ast
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from uv import find_uv_bin

from benchmarks.ours import COMMAND
from benchmarks.stage import Stage, running, timed
from openskilld.settings.login import Login

PACKAGES = ("pypdf", "openpyxl", "pandas", "matplotlib")
ROUNDS = 5


@contextmanager
def new_user(config: str = "") -> Iterator[Stage]:
    """With a Python that has no packages, and empty caches."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        stage = Stage(Path(folder))
        Path(stage.env["OPENSKILLD_CONFIG"]).write_text(config)
        stage.run(sys.executable, "-m", "venv", "--without-pip", stage.home / "bare")
        stage.env |= Login.of(os.environ).network | {"PATH": f"{stage.home}/bare/bin:{os.defpath}"}
        yield stage


def needed_imports(skill: Path) -> list[str]:
    """Found with Python's own parser, so that a fault in ours shows. A `try` counts if its handler gives up."""
    scripts = sorted(skill.rglob("*.py"))
    own = {part for script in scripts for part in script.relative_to(skill).with_suffix("").parts}
    own -= {skill.name}
    statements = []
    for node in (node for script in scripts for node in ast.parse(script.read_bytes()).body):
        gives_up = isinstance(node, ast.Try) and any(w in ast.unparse(node.handlers) for w in ("exit(", "raise"))
        for each in node.body if gives_up else [node]:
            if isinstance(each, ast.Import):
                statements += [(name.name, f"import {name.name}") for name in each.names]
            elif isinstance(each, ast.ImportFrom) and not each.level:
                statements.append((each.module, ast.unparse(each)))
    skipped = own | sys.stdlib_module_names
    return list(dict.fromkeys(text for module, text in statements if module.partition(".")[0] not in skipped))


def coverage(folder: Path) -> None:
    outcomes: Counter[str] = Counter()
    # The limit on one install stays. That on all of them would only count how many skills came earlier.
    with new_user("install: {max_size: 100 GB}") as stage:
        shutil.copytree(folder, skills := stage.home / ".agents/skills")
        for row in json.loads(stage.run(*COMMAND, "list", "--json"))["skills"]:
            if skills in (skill := Path(row["path"]).parent).parents:
                outcome, detail = _try_imports(stage, row["name"], needed_imports(skill))
                outcomes[outcome] += 1
                print(f"{row['name']:<28}{outcome:<16}{detail}", flush=True)
    works, plain, fails = outcomes["imports"], outcomes["needs nothing"], outcomes["fails"]
    print(f"{works + plain} of {works + plain + fails} within the size limit import all that they need;")
    print(f"{works} of {works + fails} among those that need a library. {outcomes['too large']} are too large.")


def _try_imports(stage: Stage, name: str, statements: list[str]) -> tuple[str, str]:
    if not statements:
        return "needs nothing", ""
    command = [*COMMAND, "exec", name, "--", "python3", "-c", "\n".join(statements)]
    done = subprocess.run(command, env=stage.env, cwd=stage.workspace, capture_output=True, text=True)
    if not done.returncode:
        return "imports", ""
    why = json.loads(stage.run(*COMMAND, "why", name, "--json"))
    record = stage.home / ".local/share/openskilld/installs.json"
    entries = json.loads(record.read_text())["installs"].values() if record.exists() else ()
    too_large = any(entry["state"] == "too_large" and name in entry["skills"] for entry in entries)
    reasons = [step["reason"] for step in why["install"]["steps"]] or done.stderr.splitlines()[-1:]
    return "too large" if too_large else "fails", "; ".join(reasons)


def _one_skill(stage: Stage) -> Path:
    (skill := stage.home / ".agents/skills/report").mkdir(parents=True)
    (skill / "SKILL.md").write_text("Makes a report.")
    (script := skill / "report.py").write_text(f"import {', '.join(PACKAGES)}")
    return script


def first_run(how: str, program: list[object]) -> float:
    with new_user() as stage:
        script = _one_skill(stage)
        program = [script if word == "SCRIPT" else word for word in program]
        if how == "uv run":
            packages = [f"--with={package}" for package in PACKAGES]
            return timed(
                lambda: stage.run(find_uv_bin(), "run", "--no-project", "-p", sys.executable, *packages, *program)
            )
        if how == "exec, no daemon":
            return timed(lambda: stage.run(*COMMAND, "exec", "report", "--", *program))
        with running(stage):
            stage.run(*COMMAND, "prompt")
            return timed(lambda: stage.run(*COMMAND, "exec", "report", "--", *program))


def later_runs() -> dict[str, float]:
    with new_user() as stage:
        _one_skill(stage)
        through = [*COMMAND, "exec", "report", "--", "true"]
        stage.run(*through)

        def added() -> float:
            pairs = [timed(lambda: stage.run(*through)) - timed(lambda: stage.run("true")) for _ in range(60)]
            return statistics.median(pairs)

        figures = {"exec adds, no daemon": added()}
        with running(stage):
            figures["exec adds"] = added()
            figures["an empty Python process"] = statistics.median(
                timed(lambda: stage.run(sys.executable, "-c", "")) for _ in range(60)
            )
        return figures


def speed() -> None:
    for title, program in (("install and import", ["python3", "SCRIPT"]), ("install alone", ["python3", "-c", ""])):
        ways = ("uv run", "exec", "exec, no daemon")
        rounds = [[first_run(how, program) for how in ways] for _ in range(ROUNDS)]
        medians = list(map(statistics.median, zip(*rounds, strict=True)))
        for how, milliseconds in zip(ways, medians, strict=True):
            print(f"{title + ', ' + how:<40}{milliseconds:>8,.0f} ms{milliseconds / medians[0]:>8.2f}", flush=True)
    for name, milliseconds in later_runs().items():
        print(f"{name:<40}{milliseconds:>8,.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.libraries", description=__doc__)
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path)
    if folder := parser.parse_args().folder:
        coverage(folder)
    else:
        speed()
