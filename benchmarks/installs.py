"""Times installs from the package index and conda-forge, and `exec`: `python -m benchmarks.installs`."""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from uv import find_uv_bin

from benchmarks import library
from benchmarks.ours import COMMAND, Socket
from benchmarks.stage import Stage, median_ms, running, timed
from openskilld.settings.login import Login

PACKAGE = "pyfiglet"
NEEDS = {"requires": {"bins": [PACKAGE]}, "install": [{"pip": PACKAGE}]}


def measure(stage: Stage) -> dict[str, float]:
    config, banner = Path(stage.env["OPENSKILLD_CONFIG"]), stage.home / ".agents/skills/banner"
    config.write_text("skills: {keyed: {env: {TOKEN: x}}}")
    stage.env |= Login.of(os.environ).network
    (banner.parent / "keyed").mkdir(parents=True)
    (banner.parent / "keyed/SKILL.md").write_text("Has a variable.")
    banner.mkdir()

    def by_hand() -> None:
        stage.run(sys.executable, "-m", "venv", stage.home / "venv")
        stage.run(stage.home / "venv/bin/pip", "install", PACKAGE)

    def execute(name: str) -> float:
        return median_ms(lambda: stage.run(*COMMAND, "exec", name, "--", "true"))

    figures = {"venv and pip by hand": timed(by_hand)}
    with running(stage):
        socket = Socket(stage)
        socket.get("/v1/prompt")
        prompt, meanwhile, began = socket.request("/v1/prompt"), [], time.perf_counter()
        (banner / "SKILL.md").write_text(f"---\ndescription: Draws.\nmetadata: {json.dumps(NEEDS)}\n---\n")
        while json.loads(socket.get("/v1/why", name="banner"))["state"] != "ready":
            assert time.perf_counter() - began < 120, "the install did not finish"
            meanwhile.append(timed(prompt))
            time.sleep(0.05)
        figures["skill saved to ready"] = (time.perf_counter() - began) * 1000
        figures["worst request meanwhile"] = max(meanwhile)
        figures["empty Python process"] = median_ms(lambda: stage.run(sys.executable, "-c", ""))
        figures["exec"], figures["exec with variables"] = execute("banner"), execute("keyed")

    def after_a_change() -> float:
        stage.workspace.touch()
        time.sleep(0.03)
        return timed(lambda: stage.run(*COMMAND, "exec", "banner", "--", "true"))

    figures["exec, no daemon"], figures["the same with variables"] = execute("banner"), execute("keyed")
    return figures | {"the same after a change": statistics.median(after_a_change() for _ in range(5))}


def compare(rounds: int = 5) -> dict[str, float]:
    """`install` beside each package manager's own command, in turns, each time with an empty home folder."""
    uv, micromamba = find_uv_bin(), shutil.which("micromamba")
    commands = {
        "install yt-dlp": [*COMMAND, "install", "yt-dlp"],
        "uv tool install yt-dlp": [uv, "tool", "install", "--python", sys.executable, "yt-dlp"],
        "install gh": [*COMMAND, "install", "gh"],
        **(
            {"micromamba create gh": [micromamba, "create", "-yn", "gh", "-c", "conda-forge", "gh"]}
            if micromamba
            else {}
        ),
    }
    times: dict[str, list[float]] = {label: [] for label in commands}
    for _ in range(rounds):
        for label, command in commands.items():
            with tempfile.TemporaryDirectory(dir="/tmp") as folder:
                stage, binary = Stage(Path(folder)), label.split()[-1]
                stage.env |= Login.of(os.environ).network | {"PATH": folder}
                Path(stage.env["OPENSKILLD_CONFIG"]).write_text("version: 1")
                (skill := stage.home / ".agents/skills" / binary).mkdir(parents=True)
                (skill / "SKILL.md").write_text(f"---\ndescription: A tool.\nrequires: {{bins: [{binary}]}}\n---\n")
                times[label].append(timed(partial(stage.run, *command)))
    return {label: statistics.median(each) for label, each in times.items()}


def main() -> None:
    print("From nothing")
    for name, milliseconds in compare().items():
        print(f"  {name:<28}{milliseconds:>8,.0f} ms")
    for count in (50, 1000, 10_000):
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            stage = Stage(Path(folder))
            library.generate(stage.skills, count)
            print(f"{count:,} skills")
            for name, milliseconds in measure(stage).items():
                print(f"  {name:<28}{milliseconds:>8,.0f} ms")


if __name__ == "__main__":
    main()
