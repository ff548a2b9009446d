"""
Clients ask while skills are edited, added and removed. Every reply is checked, and memory, threads and
descriptors are sampled; then the daemon is left alone and its idle processor time is measured. Linux only.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.library import generate
from benchmarks.stage import Stage, running
from openskilld.client.events import changes
from openskilld.client.wire import Connection, Unreachable

BUDGET = 30_000
PINNED = [f"pinned-{number}" for number in range(20)]  # always in the block, so that each reply shows their versions
_VERSION = re.compile(r"(pinned-\d+) at version (\d+)")


def ask(stage: Stage, route: str, **keys: object) -> dict:
    with contextlib.closing(Connection(stage.socket, timeout=300)) as connection:
        status, body = connection.ask(route, {"workspace": str(stage.workspace), **keys})
    assert status == 200, body
    return json.loads(body)


def save(file: Path, text: str) -> None:
    """As editors do. A reply may rightly show a half-written file, which would leave nothing to check."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".draft")
    draft.write_text(text)
    draft.rename(file)


def log_problems(stage: Stage) -> list[str]:
    return [line for line in (stage.home / "log").read_text().splitlines() if " info: " not in line]


class Soak:
    def __init__(self, stage: Stage, count: int) -> None:
        self.stage = stage
        self.done = threading.Event()
        self.counts: Counter[str] = Counter()
        self.wrong: list[str] = []
        generate(stage.skills, count - len(PINNED))
        self.names = sorted(os.listdir(stage.skills))
        self.saved: dict[str, int] = {}  # the version whose save has finished
        for name in PINNED:
            self._write(name, 0)
        with open(stage.env["OPENSKILLD_CONFIG"], "a") as config:
            config.write(f"skills: {json.dumps({name: {'pin': True} for name in PINNED})}\n")

    def start(self, job: Callable[[random.Random], None], seed: int) -> threading.Thread:
        def work() -> None:
            try:
                job(random.Random(seed))
            except Exception as error:
                self.wrong.append(f"{job.__name__}: {error!r}"[:300])

        (thread := threading.Thread(target=work, daemon=True)).start()
        return thread

    def edit(self, chance: random.Random) -> None:
        passing: list[str] = []
        for version in itertools.count(1):
            if self.done.wait(0.02):
                return
            if version % 10:
                self._write(chance.choice(PINNED if version % 2 else self.names), version)
            elif len(passing) < 20:
                passing.append(f"passing-{version}")
                save(self.stage.skills / passing[-1] / "SKILL.md", "Here for a while.")
            else:
                shutil.rmtree(self.stage.skills / passing.pop(chance.randrange(20)))
            self.counts["edits"] += 1

    def use(self, chance: random.Random) -> None:
        checks = chance.choices((self._block, self._one_skill, self._search), (6, 3, 1), k=1000)
        for check in itertools.cycle(checks):
            if self.done.is_set():
                return
            check(chance)
            self.counts["replies"] += 1

    def follow(self, present: set[str], events: Iterator[dict]) -> None:
        with contextlib.suppress(Unreachable):
            for event in events:
                if present & set(event["added"]) or not present >= {*event["removed"], *event["changed"]}:
                    self.wrong.append(f"an event does not follow from those before it: {event}"[:300])
                present.difference_update(event["removed"])
                present.update(event["added"])
                self.counts["events"] += 1

    def _write(self, name: str, version: int) -> None:
        text = f"---\nname: {name}\ndescription: {name} at version {version}\n---\nmark{version}x\n"
        save(self.stage.skills / name / "SKILL.md", text)
        self.saved[name] = version

    def _block(self, chance: random.Random) -> None:
        least = {name: self.saved[name] for name in PINNED}
        text = ask(self.stage, "/v1/prompt")["text"]
        shown = {name: int(version) for name, version in _VERSION.findall(text)}
        if len(text) > BUDGET or any(shown.get(name, -1) < version for name, version in least.items()):
            self.wrong.append(f"a block of {len(text)} characters shows {shown} after {least}")

    def _one_skill(self, chance: random.Random) -> None:
        name = chance.choice(list(self.saved)[-5:])
        least = self.saved[name]
        shown = re.search(r"at version (\d+)", ask(self.stage, f"/v1/skills/{name}")["description"])
        if not shown or int(shown[1]) < least:
            self.wrong.append(f"{name} shows {shown} after {least}")

    def _search(self, chance: random.Random) -> None:
        name = chance.choice(PINNED)
        if version := self.saved[name]:
            found = [row["name"] for row in ask(self.stage, "/v1/search", query=f"mark{version}x")["results"]]
            time.sleep(0.01)  # lets a save that was under way be counted
            if name not in found and f"mark{version}x" in (self.stage.skills / name / "SKILL.md").read_text():
                self.wrong.append(f"search misses version {version} of {name}")


def footprint(pid: int) -> tuple[float, int, int]:
    """Megabytes, threads and descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20, *(len(os.listdir(f"/proc/{pid}/{of}")) for of in ("task", "fd"))


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def report_footprint(samples: list[tuple[float, int, int]]) -> list[str]:
    """The first fifth is warm-up. What has grown from the second to the last is returned."""
    size = len(samples) // 5
    fifths = [list(zip(*samples[start : start + size], strict=True)) for start in range(0, size * 5, size)]
    grown = []
    for column, (what, slack) in enumerate((("megabytes", 10), ("threads", 4), ("descriptors", 16))):
        medians = [statistics.median(fifth[column]) for fifth in fifths]
        peak = max(sample[column] for sample in samples)
        print(f"{what}, median of each fifth: {', '.join(f'{each:.0f}' for each in medians)}; peak {peak:.0f}")
        if medians[-1] > medians[1] * 1.1 + slack:
            grown.append(f"{what} grew")
    return grown


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in (("--seconds", 300), ("--skills", 10_000), ("--clients", 16), ("--idle-seconds", 60)):
        parser.add_argument(flag, type=int, default=default, metavar="N", help=f"default: {default}")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        soak = Soak(stage := Stage(Path(folder)), args.skills)
        with running(stage) as daemon:
            ask(stage, "/v1/search", query="first")
            present, events = set(os.listdir(stage.skills)), changes({"workspace": str(stage.workspace)}, stage.socket)
            next(events)
            soak.start(lambda _: soak.follow(present, events), 0)
            threads = [soak.start(job, seed) for seed, job in enumerate([soak.edit, *[soak.use] * args.clients])]
            samples = []
            for _ in range(100):
                time.sleep(args.seconds / 100)
                samples.append(footprint(daemon.pid))
            soak.done.set()
            for thread in threads:
                thread.join()
            print(", ".join(f"{count:,} {what}" for what, count in soak.counts.items()), f"in {args.seconds} s")
            faults = report_footprint(samples)
            time.sleep(10)
            if present != set(os.listdir(stage.skills)):
                soak.wrong.append("the events do not add up to the skills on disk")
            if args.idle_seconds:
                before = processor_seconds(daemon.pid)
                time.sleep(args.idle_seconds)
                idle = (processor_seconds(daemon.pid) - before) / args.idle_seconds
                print(f"idle: {idle:.2%} of one processor")
                faults += ["idle processor time is over 0.5%"] * (idle > 0.005)
        print(f"{len(soak.wrong)} wrong replies")
        faults += soak.wrong + log_problems(stage)
    for fault in faults[:20]:
        print(f"FAULT: {fault}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
