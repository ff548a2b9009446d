"""
Measures what search by meaning costs a daemon: time for a suggestion, and the memory of all its processes together.

    python -m benchmarks.meaning [--real SKILLS] [--sizes 50 1000 10000] [--idle]

It fetches the model once. Memory is given as the sum of resident sizes, in which shared libraries count twice, and
as the sum of proportional sizes.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from benchmarks import library
from benchmarks.stage import Stage, running, timed
from openskilld.base.executable import own_command
from openskilld.client.wire import Connection
from openskilld.features.search.connection import IDLE_SECONDS

MESSAGES = Path(__file__).with_name("messages") / "everyday-words.jsonl"


def family(pid: int) -> list[int]:
    children = [int(each) for task in Path(f"/proc/{pid}/task").glob("*/children") for each in task.read_text().split()]
    return [pid, *children]


def megabytes(pid: int, kind: str = "Rss") -> float:
    sizes = [re.search(rf"\n{kind}:\s*(\d+)", Path(f"/proc/{each}/smaps_rollup").read_text()) for each in family(pid)]
    return sum(int(size[1]) for size in sizes if size) / 1024


def processor_ms(pid: int) -> float:
    threads = (path for each in family(pid) for path in Path(f"/proc/{each}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e6


def hook_ms(stage: Stage, messages: list[str]) -> float:
    event = {"session_id": "bench", "cwd": str(stage.workspace), "hook_event_name": "UserPromptSubmit"}

    def added(message: str) -> float:
        given = json.dumps(event | {"prompt": message})
        whole = timed(lambda: stage.run(*own_command(), "hook", "claude", input=given))
        return whole - timed(lambda: stage.run(sys.executable, "-c", ""))

    return statistics.median(map(added, messages[:60]))


def measure(stage: Stage, *, idle: bool) -> None:
    messages = [json.loads(line)["query"] for line in MESSAGES.read_text().splitlines()]
    peak, done = 0.0, threading.Event()
    with running(stage) as daemon:
        connection, began = Connection(stage.socket), time.perf_counter()

        def watch() -> None:
            nonlocal peak
            while not done.wait(0.2):
                with contextlib.suppress(OSError):
                    peak = max(peak, megabytes(daemon.pid))

        def ask(route: str, **keys: object) -> dict:
            return json.loads(connection.ask(route, {"workspace": str(stage.workspace), **keys})[1])

        def suggest(message: str) -> float:
            return timed(lambda: ask("/v1/search", query=message, suggest=True))

        threading.Thread(target=watch, daemon=True).start()
        ask("/v1/prompt")
        meanwhile = [suggest(messages[0])]
        while ask("/v1/status")["search"]["state"] != "ready":
            time.sleep(1)
            meanwhile.append(suggest(messages[len(meanwhile) % len(messages)]))
        print(f"  embedded in {time.perf_counter() - began:.0f} s; slowest answer meanwhile {max(meanwhile):.0f} ms")
        suggest(messages[0])
        before = processor_ms(daemon.pid)
        times = sorted(map(suggest, messages))
        spent = (processor_ms(daemon.pid) - before) / len(times)
        slow = times[len(times) * 95 // 100]
        print(f"  suggestion: median {statistics.median(times):.1f} ms, p95 {slow:.1f} ms, processor {spent:.1f} ms")
        print(f"  a message's hook: {hook_ms(stage, messages):.1f} ms over an empty Python process")
        done.set()
        resident, proportional = megabytes(daemon.pid), megabytes(daemon.pid, "Pss")
        print(f"  memory: {resident:.0f} MB resident ({proportional:.0f} proportional), {peak:.0f} at the peak")
        if idle:
            time.sleep(IDLE_SECONDS + 10)
            connection = Connection(stage.socket)
            print(f"  idle: {megabytes(daemon.pid):.0f} MB; the next suggestion takes {suggest(messages[0]):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, help="a folder of skills; otherwise they are generated")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 1000, 10_000])
    parser.add_argument("--idle", action="store_true", help="also wait for the model to leave")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        first, models = Stage(Path(folder, "first")), ".cache/openskilld/models"
        first.env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | first.env
        first.run(*own_command(), "index")
        for size in args.sizes:
            stage = Stage(Path(folder, str(size)))
            shutil.copytree(first.home / models, stage.home / models)
            library.sample(stage.skills, size, args.real) if args.real else library.generate(stage.skills, size)
            print(f"{size:,} skills", flush=True)
            measure(stage, idle=args.idle)


if __name__ == "__main__":
    main()
