"""
Clients and hooks ask in many workspaces while skills are edited, tools are installed, a git source is updated, a plugin
hangs and a mount stalls. Every reply is checked and timed, and memory, threads and descriptors are sampled; then the
daemon is left alone and its idle processor time is measured. Needs Linux, git and bindfs, and no network.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.library import generate
from benchmarks.stage import Stage, running
from benchmarks.supplies import Repository, Tools, save
from openskilld.base.executable import own_command
from openskilld.client.events import changes
from openskilld.client.wire import Connection, Unreachable

BUDGET = 30_000
P99_MS = 50
FAILURE_SECONDS = 5
PINNED = [f"pinned-{number}" for number in range(10)]  # always in the block, so that each reply shows their versions
_VERSION = re.compile(r"([\w-]+) at version (\d+)")
_EXPECTED = re.compile(r"is not responding|Plugin hangs ")
_PLUGIN = """
import threading
from openskilld.plugin import hookimpl

@hookimpl
def skill_roots(context):
    if str(context.workspace).endswith("cursed"):
        threading.Event().wait()

@hookimpl
def skills_changed(change):
    threading.Event().wait()
"""


def ask(stage: Stage, route: str, **keys: object) -> dict:
    with contextlib.closing(Connection(stage.socket, timeout=300)) as connection:
        status, body = connection.ask(route, {"workspace": str(stage.workspace), **keys})
    assert status == 200, body
    return json.loads(body)


def log_problems(stage: Stage) -> list[str]:
    return [line for line in (stage.home / "log").read_text().splitlines() if " info: " not in line]


class Soak:
    """
    Of the workspaces, a tenth are on the mount and one makes the plugin hang; the rest are healthy. Two in three have
    skills of their own, and some of those shadow one of the user's.
    """

    def __init__(self, stage: Stage, args: argparse.Namespace) -> None:
        self.stage, self.args = stage, args
        self.done = threading.Event()
        self.counts: Counter[str] = Counter()
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.wrong: list[str] = []
        self.library, self.store, self.mount = stage.home / ".agents/skills", stage.home / "store", stage.home / "nas"
        generate(self.library, args.skills - len(PINNED))
        self.names = sorted(os.listdir(self.library))
        # The version whose save has finished: of the user's skills by name, and of each workspace's own.
        self.saved: dict[str, int] = {}
        self.own: dict[Path, int] = {}
        self.stalled_until = 0.0
        self.tools, self.source = Tools(stage), Repository(stage, "team")
        for name in PINNED:
            self._write(name, 0)
        self.workspaces = [self._workspace(number) for number in range(args.workspaces)]
        self.mount.mkdir()
        save(stage.home / ".config/openskilld/plugins/hangs.py", _PLUGIN)
        pins = {name: {"pin": True} for name in (*PINNED, "from-git")}
        sources = {"bundled": False, "git": [self.source.url]}
        config = {"sources": sources, "search": {"model": args.model}, "skills": pins}
        Path(stage.env["OPENSKILLD_CONFIG"]).write_text(json.dumps(config))
        self._publish(0)
        stage.run(*own_command(), "update")
        self.saved["from-git"] = 0

    def _workspace(self, number: int) -> Path:
        name = f"w{number}" if number else "cursed"
        workspace = (self.mount if number % 10 == 1 else self.stage.home / "src") / name
        (self._stored(workspace) / ".git").mkdir(parents=True)
        save(self._stored(workspace) / "README.md", f"A Python project about {self.names[number]}.")
        if number % 3:
            self._write_own(workspace, 0)
        if number % 6 == 2:
            save(self._stored(workspace) / "skills" / self.names[number] / "SKILL.md", "The project's own version.")
        return workspace

    def _stored(self, workspace: Path) -> Path:
        return self.store / workspace.name if workspace.parent == self.mount else workspace

    def start(self, job: Callable[[random.Random], None], seed: int) -> threading.Thread:
        def work() -> None:
            try:
                job(random.Random(seed))
            except Exception as error:
                self.wrong.append(f"{job.__name__}: {error!r}"[:300])

        (thread := threading.Thread(target=work, daemon=True)).start()
        return thread

    def _turns(self, seconds: float, what: str) -> Iterator[int]:
        for number in itertools.count(1):
            if self.done.wait(seconds):
                return
            yield number
            self.counts[what] += 1

    def edit_library(self, chance: random.Random) -> None:
        passing: list[str] = []
        for version in self._turns(self.args.edit_seconds, "edits of the user's skills"):
            if version % 5:
                self._write(chance.choice(PINNED if version % 2 else self.names[1000:]), version)
            elif len(passing) < 3:
                passing.append(f"passing-{version}")
                save(self.library / passing[-1] / "SKILL.md", "Here for a while.")
            else:
                shutil.rmtree(self.library / passing.pop(0))

    def edit_workspaces(self, chance: random.Random) -> None:
        # Not those on the mount, whose kernel cache may rightly hide for a second what is written behind it.
        local = [workspace for workspace in self.own if workspace.parent != self.mount]
        for version in self._turns(1, "edits in workspaces"):
            self._write_own(chance.choice(local), version)

    def install(self, chance: random.Random) -> None:
        for number in self._turns(30, "installs"):
            self.tools.add(name := f"tool{number}")
            assert self.stage.run(*own_command(), "exec", name, "--", name) == f"{name}\n"

    def update(self, chance: random.Random) -> None:
        for version in self._turns(20, "source updates"):
            self._publish(version)
            self.stage.run(*own_command(), "update")
            self.saved["from-git"] = version

    def stall(self, server: subprocess.Popen) -> None:
        for _ in self._turns(20, "stalls"):
            self.stalled_until = float("inf")
            server.send_signal(signal.SIGSTOP)
            self.done.wait(10)
            server.send_signal(signal.SIGCONT)
            self.stalled_until = time.monotonic() + 1

    def use(self, chance: random.Random) -> None:
        """One agent or terminal, with a variable of its own."""
        checks = (self._block, self._one_skill, self._search, self._session_start, self._message)
        env = [f"TERMINAL_{chance.randrange(4)}"]
        while not self.done.wait(chance.uniform(0, 2 * self.args.pause)):
            (check,) = chance.choices(checks, (5, 2, 1, 1, 3))
            with contextlib.suppress(Stalled):
                check(chance, {"workspace": chance.choice(self.workspaces), "env": env})
            self.counts["replies"] += 1

    def warm_up(self) -> None:
        self.stage.run(*own_command(), "index", cwd=self.stage.home)
        for workspace, terminal in itertools.product(self.workspaces[1:], range(4)):
            for check in (self._block, self._session_start, self._search, self._message):
                check(random.Random(0), {"workspace": workspace, "env": [f"TERMINAL_{terminal}"]})
        self.times.clear()

    def follow(self, present: set[str], events: Iterator[dict]) -> None:
        with contextlib.suppress(Unreachable):
            for event in events:
                if present & set(event["added"]) or not present >= {*event["removed"], *event["changed"]}:
                    self.wrong.append(f"an event does not follow from those before it: {event}"[:300])
                present.difference_update(event["removed"])
                present.update(event["added"])
                self.counts["events"] += 1

    def _publish(self, version: int) -> None:
        self.source.commit("from-git", _skill("from-git", version))

    def _write(self, name: str, version: int) -> None:
        save(self.library / name / "SKILL.md", _skill(name, version))
        self.saved[name] = version

    def _write_own(self, workspace: Path, version: int) -> None:
        save(self._stored(workspace) / "skills/own/SKILL.md", _skill(f"own-{workspace.name}", version))
        self.own[workspace] = version

    def _ask(self, kind: str, route: str, caller: dict, **keys: object) -> dict:
        workspace, began = caller["workspace"], time.monotonic()
        with contextlib.closing(Connection(self.stage.socket, timeout=300)) as connection:
            status, body = connection.ask(route, {**caller, "workspace": str(workspace), **keys})
        healthy = workspace.parent != self.mount and workspace.name != "cursed"
        self.times[kind if healthy else "troubled"].append((time.monotonic() - began) * 1000)
        if status == 504 and workspace.parent == self.mount and began < self.stalled_until:
            assert re.search(rf"{self.mount}\S* is not responding", body.decode()), body
            self.counts["refusals that name the mount"] += 1
            raise Stalled
        assert status == 200, body
        return json.loads(body)

    def _expected(self, workspace: Path) -> dict[str, int]:
        own = {f"own-{workspace.name}": self.own[workspace]} if workspace in self.own else {}
        return {name: self.saved[name] for name in (*PINNED, "from-git")} | own

    def _compare(self, text: str, least: dict[str, int]) -> None:
        shown = {name: int(version) for name, version in _VERSION.findall(text)}
        anothers = [name for name in shown if name.startswith("own-") and name not in least]
        if len(text) > BUDGET or anothers or any(shown.get(name, -1) < version for name, version in least.items()):
            self.wrong.append(f"a block of {len(text)} characters shows {shown} after {least}")

    def _block(self, chance: random.Random, caller: dict) -> None:
        least = self._expected(caller["workspace"])
        self._compare(self._ask("block", "/v1/prompt", caller)["text"], least)

    def _session_start(self, chance: random.Random, caller: dict) -> None:
        least = self._expected(caller["workspace"])
        self._compare(self._hook("session start", caller, hook_event_name="SessionStart", source="startup"), least)

    def _message(self, chance: random.Random, caller: dict) -> None:
        name = chance.choice(self.names)
        text = self._hook("message", caller, hook_event_name="UserPromptSubmit", prompt=f"please help with {name}")
        self._compare(text, {name: 0 for name, _ in _VERSION.findall(text) if name.endswith(caller["workspace"].name)})

    def _hook(self, kind: str, caller: dict, **event: str) -> str:
        event["session_id"] = f"{caller['workspace'].name} {caller['env']}"
        reply = self._ask(kind, "/v1/hook", caller, agent="claude", event=event, confirm=True)
        if "delivery" in reply:
            self._ask("hook's receipt", "/v1/hook", caller, agent="claude", delivery=reply["delivery"])
        return reply["output"].get("hookSpecificOutput", {}).get("additionalContext", "")

    def _one_skill(self, chance: random.Random, caller: dict) -> None:
        name, least = chance.choice(list(self._expected(caller["workspace"]).items()))
        self._compare(self._ask("one skill", f"/v1/skills/{name}", caller)["description"], {name: least})

    def _search(self, chance: random.Random, caller: dict) -> None:
        version = self.saved[name := chance.choice(PINNED)]
        query = f"{name.replace('-', '')}mark{version}x"
        found = [row["name"] for row in self._ask("search", "/v1/search", caller, query=query)["results"]]
        if name not in found and query in (self.library / name / "SKILL.md").read_text():
            self.wrong.append(f"search misses version {version} of {name}")


class Stalled(Exception):
    """The right answer for a workspace on the mount while that is stopped."""


def _skill(name: str, version: int) -> str:
    return f"---\nname: {name}\ndescription: {name} at version {version}\n---\n{name.replace('-', '')}mark{version}x\n"


@contextlib.contextmanager
def mounted(store: Path, mount: Path) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(["bindfs", "-f", "--no-allow-other", store, mount]) as server:
        try:
            while not mount.is_mount():
                assert server.poll() is None, "bindfs cannot mount here"
                time.sleep(0.02)
            yield server
        finally:
            server.send_signal(signal.SIGCONT)
            server.terminate()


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
    for column, (what, slack) in enumerate((("megabytes", 0), ("threads", 8), ("descriptors", 16))):
        medians = [statistics.median(fifth[column]) for fifth in fifths]
        peak = max(sample[column] for sample in samples)
        print(f"{what}, median of each fifth: {', '.join(f'{each:.0f}' for each in medians)}; peak {peak:.0f}")
        if medians[-1] > medians[1] * 1.1 + slack:
            grown.append(f"{what} grew")
    return grown


def report_times(times: dict[str, list[float]]) -> list[str]:
    troubled = times.pop("troubled")
    times["all healthy"] = [each for kind in times.values() for each in kind]
    for kind, taken in times.items():
        cuts = statistics.quantiles(taken, n=100)
        print(f"{kind}: {len(taken):,} requests, median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f}, most {max(taken):.0f}")
    print(f"on the mount or with the hanging plugin: {len(troubled):,} requests, most {max(troubled):.0f} ms")
    slow = [f"healthy requests are over {P99_MS} ms at p99"] * (cuts[98] > P99_MS)
    return slow + [f"a troubled request took over {FAILURE_SECONDS} s"] * (max(troubled) > FAILURE_SECONDS * 1000)


def run(soak: Soak, daemon: subprocess.Popen, server: subprocess.Popen) -> list[str]:
    stage, args = soak.stage, soak.args
    soak.warm_up()
    present, events = {*os.listdir(soak.library), "from-git"}, changes({}, stage.socket)
    next(events)
    soak.start(lambda _: soak.follow(present, events), 0)
    jobs = [soak.edit_library, soak.edit_workspaces, soak.install, soak.update, lambda _: soak.stall(server)]
    threads = [soak.start(job, seed) for seed, job in enumerate([*jobs, *[soak.use] * args.clients])]
    samples, before = [], processor_seconds(daemon.pid)
    for _ in range(100):
        time.sleep(args.seconds / 100)
        samples.append(footprint(daemon.pid))
    soak.done.set()
    busy = (processor_seconds(daemon.pid) - before) / args.seconds
    for thread in threads:
        thread.join()
    print(", ".join(f"{count:,} {what}" for what, count in soak.counts.items()), f"in {args.seconds} s")
    print(f"the daemon used {busy:.0%} of one processor; load average {os.getloadavg()[0]:.1f}")
    faults = report_times(soak.times) + report_footprint(samples)
    time.sleep(10)
    if present != {*os.listdir(soak.library), "from-git"}:
        soak.wrong.append("the events do not add up to the skills on disk")
    if args.idle_seconds:
        before = processor_seconds(daemon.pid)
        time.sleep(args.idle_seconds)
        idle = (processor_seconds(daemon.pid) - before) / args.idle_seconds
        print(f"idle: {idle:.2%} of one processor")
        faults += ["idle processor time is over 0.5%"] * (idle > 0.005)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    numbers = {"seconds": 300, "skills": 10_000, "clients": 16, "workspaces": 50, "idle-seconds": 60}
    for flag, default in numbers.items():
        parser.add_argument(f"--{flag}", type=int, default=default, metavar="N", help=f"default: {default}")
    parser.add_argument("--pause", type=float, default=1, help="a client's mean seconds between requests: 1")
    parser.add_argument("--edit-seconds", type=float, default=10, help="between edits of the user's skills: 10")
    parser.add_argument("--model", default="none", help="a folder for `search.model`; default: words alone")
    parser.add_argument("--confined", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.confined:  # so that no other program can run into the mount
        namespaces = ["unshare", "--user", "--map-root-user", "--mount"]
        os.execvp("unshare", [*namespaces, *sys.orig_argv, "--confined"])
    sys.setswitchinterval(0.0005)  # or one client's parsing would count in another's time
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        soak = Soak(stage := Stage(Path(folder)), args)
        with mounted(soak.store, soak.mount) as server, running(stage) as daemon:
            faults = run(soak, daemon, server)
        print(f"{len(soak.wrong)} wrong replies")
        faults += soak.wrong + [line for line in log_problems(stage) if not _EXPECTED.search(line)]
    for fault in faults[:20]:
        print(f"FAULT: {fault}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
