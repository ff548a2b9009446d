"""Measures openskilld and its peers in one run, on the same skills."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import git_sources, library, ours, report
from benchmarks.peers import Peers
from benchmarks.stage import Stage

LARGEST_FOR_PEERS = 10_000  # OpenClaw reads no more than this from one folder


def run_one(count: int, real: Path | None, peers: Peers | None) -> report.Run:
    title = f"{count:,} {'real' if real else 'generated'}"
    print(f"Measuring {title} skills", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        stage = Stage(Path(folder))
        if real:
            library.sample(stage.skills, count, real)
        else:
            library.generate(stage.skills, count)
        time.sleep(0.1)  # files as new as this would be read twice
        figures, ready = ours.measure(stage)
        theirs, offered = peers.measure(stage) if peers and count <= LARGEST_FOR_PEERS else ({}, {})
    if offered:
        _check_same_work(count, ready, offered, exactly=not real)
    counts = {tool: len(names) for tool, names in {"openskilld": ready, **offered}.items()}
    return report.Run(title, figures | theirs, counts)


def _check_same_work(count: int, ready: set[str], offered: dict[str, set[str]], *, exactly: bool) -> None:
    """Of the peers only OpenClaw gates. It refuses some real files and misses some gates, so a few may differ."""
    differing = len(ready ^ offered["OpenClaw"])
    if differing > (0 if exactly else count // 10) or len(offered["openskills"]) != count:
        sys.exit(f"Not the same work: OpenClaw differs in {differing}; openskills has {len(offered['openskills'])}.")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 1000, 10_000])
    parser.add_argument("--real", type=Path, metavar="DIR", help="also measure on the skills below this folder")
    parser.add_argument("--only-real", action="store_true", help="skip the generated skills")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--peers", type=Path, default=Path(".cache/peers"), metavar="DIR", help="where to install them")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the last run that had peers")
    args = parser.parse_args()
    peers = None if args.no_peers else Peers(args.peers.absolute())
    kinds = [*([] if args.only_real else [None]), *([args.real] if args.real else [])]
    runs = [run_one(count, real, peers) for real in kinds for count in args.sizes]
    print(report.tables(runs))
    if peers:
        print(git_sources.measure(args.peers.absolute(), args.real))
    if args.chart:
        args.chart.write_text(report.chart([run for run in runs if len(run.taken_in) > 1][-1]))


main()
