"""
Times every other command and route, with a daemon, on the user's own skills.

    python -m benchmarks.commands [--real SKILLS] [--sizes 50 1000 10000]
"""

import argparse
import json
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks import library
from benchmarks.ours import COMMAND, Socket, await_index
from benchmarks.stage import Stage, median_ms, running, timed
from benchmarks.supplies import Repository, save


def measure(stage: Stage) -> dict[str, float]:
    def run(line: str, input: str = "") -> None:
        stage.run(*COMMAND, *line.format(**words).split(), input=input, fine=(0, 1) if line == "doctor" else (0,))

    def pair(forth: str, back: str, input: str = "") -> None:
        """Commands that change something are timed in turn with the one that undoes them."""
        times = [(timed(lambda: run(forth, input)), timed(lambda: run(back))) for _ in range(3)]
        for line, taken in zip((forth, back), zip(*times, strict=True), strict=True):
            figures[f"`{line}`"] = sorted(taken)[1]

    figures: dict[str, float] = {}
    source = Repository(stage, "team")
    source.commit("from-git", "Version 0.")
    save(stage.home / ".openclaw/openclaw.json", "{skills: {entries: {'from-git': {enabled: true}}}}")
    with running(stage):
        await_index(socket := Socket(stage))
        name = next(row["name"] for row in json.loads(socket.get("/v1/skills"))["skills"] if row["appears"])
        words = {"NAME": name, "URL": source.url}
        routes = {"exec": {"name": name}, "dispatch": {"text": f"/{name} now"}}
        for route in ("exec", "dispatch", "commands", "manifests", "status", "plugins"):
            figures[f"Socket: `/v1/{route}`"] = median_ms(socket.request(f"/v1/{route}", **routes.get(route, {})))
        reading = "status, exec {NAME} -- true, list {NAME}, list --agent claude, audit {NAME}, audit, tidy, tools"
        for line in ("", *reading.split(", "), "install --dry-run", "secret list", "doctor", "add {URL} --list"):
            figures[f"`{line or 'openskilld'}`"] = median_ms(lambda line=line: run(line), least=3)
        figures["`import openclaw`"] = median_ms(lambda: run("import openclaw"), least=3)
        pair("disable {NAME}", "enable {NAME}")
        pair("pin {NAME}", "unpin {NAME}")
        pair("secret set {NAME} KEY", "secret unset {NAME} KEY", "value")
        pair("connect claude", "disconnect claude")
        pair("add {URL}", "remove from-git")
        run("add {URL}")
        source.commit("from-git", "Version 1.")
        figures["`update --dry-run`"] = median_ms(lambda: run("update --dry-run"), least=3)
        pair("update {URL}", "rollback {URL}")
        run("add {URL} --project")
        figures["`sync --check`"] = median_ms(lambda: run("sync --check"), least=3)
    return {line.replace("{", "").replace("}", ""): taken for line, taken in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, help="a folder of skills, taken with their scripts; else generated")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 1000, 10_000])
    args = parser.parse_args()
    columns = []
    for size in args.sizes:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            stage = Stage(Path(folder))
            shutil.rmtree(stage.workspace / ".claude")
            root = stage.home / ".agents/skills"
            library.sample(root, size, args.real, whole=True) if args.real else library.generate(root, size)
            time.sleep(0.1)
            columns.append(measure(stage))
    print("| In ms |", *(f"{size:,} |" for size in args.sizes))
    print("| --- |" + " --- |" * len(columns))
    for job in columns[0]:
        print(f"| {job} |", *(f"{each[job]:,.{int(each[job] < 10)}f} |" for each in columns))


if __name__ == "__main__":
    main()
