"""
Kills the daemon, and a `trust` command beside it, with SIGKILL at random moments while they install, index and
write records. After each kill a new daemon must start and still have all that had been confirmed. Needs no network.
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from pathlib import Path

from benchmarks.library import generate
from benchmarks.soak import ask, log_problems
from benchmarks.stage import Stage, running
from benchmarks.supplies import save
from openskilld.base.executable import own_command
from openskilld.client.wire import Unreachable


def make_wheel(folder: Path, name: str) -> None:
    files = {
        f"{name}.py": f"def main():\n    print({name!r})\n",
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.dist-info/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


class Trials:
    def __init__(self, stage: Stage, seed: int) -> None:
        self.stage = stage
        self.chance = random.Random(seed)
        self.tools: list[str] = []
        self.installed: set[str] = set()
        self.trusted: list[Path] = []
        self.wheels = stage.home / "wheels"
        self.wheels.mkdir()
        generate(stage.skills, 1000)
        Path(stage.env["OPENSKILLD_CONFIG"]).write_text("sources: {bundled: false}\n")
        stage.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.wheels)}

    def kill_one(self, number: int) -> None:
        if len(self.tools) - len(self.installed) < 2:
            self._add_tool(f"tool{number}")
        for file in self.chance.sample(sorted(self.stage.skills.glob("*/SKILL.md")), 100):
            save(file, f"{file.read_text()}\nEdited.\n")
        save(self.stage.skills / "newest/SKILL.md", f"Holds mark{number}x.")
        workspace = self.stage.home / f"project{number}"
        save(workspace / "skills/own/SKILL.md", "A project's own skill.")
        with subprocess.Popen([*own_command(), "serve"], env=self.stage.env, stderr=subprocess.DEVNULL) as daemon:
            (client := threading.Thread(target=self._keep_asking, args=[daemon])).start()
            time.sleep(self.chance.uniform(0, 2.5))
            command = [*own_command(), "trust", workspace]
            with subprocess.Popen(command, env=self.stage.env, stdout=subprocess.DEVNULL) as trust:
                time.sleep(self.chance.uniform(0, 0.4))
                daemon.kill()
                trust.kill()
        client.join()
        if trust.returncode == 0:
            self.trusted.append(workspace)

    def check(self, number: int) -> None:
        assert self.installed <= self._ready_tools(), "an installed tool is gone"
        assert ask(self.stage, "/v1/search", query=f"mark{number}x")["results"][0]["name"] == "newest"
        for workspace in self.trusted:
            assert ask(self.stage, "/v1/why", name="own", workspace=str(workspace))["trusted"], workspace
        notices = ask(self.stage, "/v1/status")["notices"]
        assert not [notice for notice in notices if "Cannot read" in notice], notices

    def finish_installs(self) -> None:
        deadline = time.monotonic() + 120
        while waiting := set(self.tools) - self._ready_tools():
            assert time.monotonic() < deadline, f"never installed: {waiting}"
            time.sleep(0.2)
        for name in self.tools:
            assert self.stage.run(*own_command(), "exec", name, "--", name) == f"{name}\n"

    def _add_tool(self, name: str) -> None:
        make_wheel(self.wheels, name)
        needs = f"{{requires: {{bins: [{name}]}}, install: [{{kind: uv, package: {name}, bins: [{name}]}}]}}"
        text = f"---\nname: {name}\ndescription: Runs {name}.\nmetadata: {{openclaw: {needs}}}\n---\n"
        save(self.stage.home / ".agents/skills" / name / "SKILL.md", text)
        self.tools.append(name)

    def _ready_tools(self) -> set[str]:
        return {
            row["name"] for row in ask(self.stage, "/v1/skills", workspace=None)["skills"] if row["state"] == "ready"
        }

    def _keep_asking(self, daemon: subprocess.Popen) -> None:
        while daemon.poll() is None:
            with contextlib.suppress(Unreachable):
                self.installed |= self._ready_tools()
                ask(self.stage, "/v1/search", query="anything")
            time.sleep(0.05)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        trials = Trials(stage := Stage(Path(folder)), args.seed)
        for number in range(args.kills):
            trials.kill_one(number)
            with running(stage):
                trials.check(number)
                if number == args.kills - 1:
                    trials.finish_installs()
        problems, drafts = log_problems(stage), list(stage.home.rglob("*.tmp"))
    print(f"{args.kills} kills, each followed by a clean start")
    print(f"kept: {len(trials.tools)} installed tools, {len(trials.trusted)} trusted workspaces")
    print(f"left behind: {len(drafts)} unfinished drafts", *(f"FAULT: {line}" for line in problems[:20]), sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
