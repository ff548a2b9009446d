"""Times `add` and `sync` beside `npx skills`, on the same local repository: python -m benchmarks.git_sources."""

import argparse
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks import library
from benchmarks.peers import find_node
from benchmarks.stage import Stage, timed
from openskilld.base.executable import own_command

PEER = "skills@1.12.2"
ADDRESS = "git@git.example.invalid:skills.git"  # the peer cannot restore a commit from a `file://` address
SKILLS = 134
ROUNDS = 9
LOCKS = ("openskilld.lock", "skills-lock.json")

Command = tuple[object, ...]


def measure(peers: Path, real: Path | None = None, rounds: int = ROUNDS) -> str:
    """A Markdown table. Each run starts from an empty home, and the contenders take turns."""
    node, prefix = find_node(peers), peers / "skills"
    path = f"{node.parent}:{os.environ['PATH']}"
    script, manifest = (prefix / "node_modules/skills" / file for file in ("bin/cli.mjs", "package.json"))
    if not (manifest.exists() and PEER.endswith(f"@{json.loads(manifest.read_text())['version']}")):
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, PEER]
        subprocess.run(install, env=os.environ | {"PATH": path}, check=True)
    ours = own_command()
    theirs = ((shutil.which("npx", path=path), "--offline", "--prefix", prefix, "skills"), (node, script))
    rows = ["| Job, in ms | openskilld | `npx skills` | Its script, run by `node` |", "| --- | --- | --- | --- |"]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        stage = Stage(Path(folder))
        stage.env |= {"PATH": f"{node.parent}:{os.defpath}", "npm_config_update_notifier": "false"}
        names = _repository(stage, Path(folder), real)

        def adding(count: int) -> list[Command]:
            add = ("add", ADDRESS, *(word for name in names[:count] for word in ("--skill", name)))
            return [(*ours, *add, "--project"), *((*each, *add, "--agent", "codex", "--yes") for each in theirs)]

        rows += _rows(f"Add 3 skills of {SKILLS}", stage, adding(3), names[:3], {}, rounds)
        for count in (3, 30):
            locks = {}
            for command, lock in zip(adding(count), LOCKS, strict=False):
                _once(stage, command, names[:count], {})
                locks[lock] = (stage.workspace / lock).read_bytes()
            restoring = [(*ours, "sync"), *((*each, "install") for each in theirs)]
            rows += _rows(f"Restore a lock of {count}", stage, restoring, names[:count], locks, rounds)
    return "\n".join(rows) + "\n"


def _repository(stage: Stage, folder: Path, real: Path | None) -> list[str]:
    """Packed, as a server's would be, and found at `ADDRESS`. Gives the skills that both tools can read, shuffled."""
    skills = folder / "work/skills"
    if real:
        for file in random.Random(0).sample(sorted(real.rglob("SKILL.md")), SKILLS):
            shutil.copytree(file.parent, skills / file.parent.name, dirs_exist_ok=True, copy_function=shutil.copyfile)
    else:
        library.generate(skills, SKILLS)
        for each in list(skills.iterdir()):
            text = (each / "SKILL.md").read_text()
            for number in range(3):
                (each / f"reference-{number}.md").write_text(text[number:][::-1])
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    for arguments in (("init",), ("add", "--all"), (*identity, "commit", "--message=Add skills")):
        stage.run("git", *arguments, cwd=skills.parent)
    stage.run("git", "clone", "--bare", "--no-local", skills.parent, folder / "skills.git")
    plain = (
        r"---\nname: {}\ndescription: \w[^:#\n]*\n---\n|---\nname: {}\ndescription: \w[^:#\n]*\n(?:license|metadata):"
    )
    names = sorted(
        each.name
        for each in skills.iterdir()
        if re.match(plain.format(*[re.escape(each.name)] * 2), (each / "SKILL.md").read_text(errors="replace"))
    )
    random.Random(0).shuffle(names)
    rewrite = {"COUNT": "1", "KEY_0": f"url.file://{folder}/skills.git.insteadOf", "VALUE_0": ADDRESS}
    stage.env |= {f"GIT_CONFIG_{key}": value for key, value in rewrite.items()}
    return names


def _rows(
    job: str, stage: Stage, commands: list[Command], names: list[str], locks: dict[str, bytes], rounds: int
) -> list[str]:
    runs = [[_once(stage, command, names, locks) for command in commands] for _ in range(rounds + 1)][1:]
    rows = []
    for clock, title in enumerate((job, "The same, in processor time")):
        own, *others = (statistics.median(run[clock] for run in column) for column in zip(*runs, strict=True))
        rows.append(
            " | ".join([f"| {title}", f"{own:,.0f}", *(f"{o:,.0f} = **{o / own:.1f}x**" for o in others)]) + " |"
        )
    return rows


def _once(stage: Stage, command: Command, names: list[str], locks: dict[str, bytes]) -> tuple[float, float]:
    """Milliseconds on the wall and of processor time. Checks that the skills arrived."""
    for folder in (stage.home, stage.workspace):
        shutil.rmtree(folder)
        folder.mkdir()
    (stage.workspace / ".git").mkdir()
    for name, content in locks.items():
        (stage.workspace / name).write_bytes(content)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall = timed(lambda: stage.run(*command))
    processor = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000
    arrived = {file.parent.name for folder in (stage.home, stage.workspace) for file in folder.rglob("SKILL.md")}
    if missing := set(names) - arrived:
        raise RuntimeError(f"Not the same work: {command[0]} did not fetch {missing}.")
    return wall, processor


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.git_sources", description=__doc__)
    parser.add_argument("--real", type=Path, metavar="DIR", help="take the skills from below this folder")
    parser.add_argument("--peers", type=Path, default=Path(".cache/peers"), metavar="DIR", help="where to install them")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    args = parser.parse_args()
    args.peers.mkdir(parents=True, exist_ok=True)
    print(measure(args.peers.absolute(), args.real, args.rounds))
