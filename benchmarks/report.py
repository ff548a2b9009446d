"""Writes the figures as Markdown tables and one chart."""

import math
from dataclasses import dataclass
from html import escape

# Each job, our figure, the peer's, and how many times better ours should be at 1,000 and at 10,000 skills.
JOBS = (
    ("Whole command, daemon up", "command, daemon up", "openskills sync", "9x / 20x"),
    ("Whole command, no daemon", "command, no daemon", "OpenClaw load", "5x"),
    ("The same, with no cache", "command, no daemon, no cache", "OpenClaw load", ""),
    ("The same", "command, no daemon, no cache", "skills-ref to-prompt", ""),
    ("Checked warm request", "checked request", "OpenClaw refilter", "20x / 100x"),
    ("Warm request with `max_age`", "request with max_age", "OpenClaw refilter", "50x"),
    ("Edit to fresh block", "edit to fresh block", "OpenClaw watcher", "150x"),
    ("Peak memory of the daemon, MB", "memory", "OpenClaw memory", "3.3x / 5x"),
    ("The same, plus the first index build", "memory with the index builder", "OpenClaw memory", "2.5x"),
)


@dataclass
class Run:
    title: str
    figures: dict[str, float]
    taken_in: dict[str, int]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *rows))


def tables(runs: list[Run]) -> str:
    compared = [run for run in runs if "OpenClaw load" in run.figures]
    titles = [run.title for run in compared]

    def cell(run: Run, ours: str, theirs: str) -> str:
        figures = run.figures
        return (
            f"{_number(figures[ours])} / {_number(figures[theirs])} = **{_number(figures[theirs] / figures[ours])}x**"
        )

    beside = [[job, peer, goal, *(cell(run, ours, peer) for run in compared)] for job, ours, peer, goal in JOBS]
    work = [[tool, *(f"{run.taken_in[tool]:,}" for run in compared)] for tool in (compared or runs)[0].taken_in]
    peer_keys = {peer for _, _, peer, _ in JOBS}
    alone = [[key, *(_number(run.figures[key]) for run in runs)] for key in runs[0].figures if key not in peer_keys]
    parts = [
        _table(["Job (ours / peer, ms)", "Peer", "Goal", *titles], beside),
        _table(["Skills offered", *titles], work),
    ]
    return "\n".join([*(parts if compared else ()), _table(["openskilld, ms", *(run.title for run in runs)], alone)])


def chart(run: Run) -> str:
    """Each timed job's two bars, on a logarithmic scale."""
    jobs = [job for job in JOBS if job[3] and "memory" not in job[1]]
    left, decade, top, row = 285, 80, 56, 48
    bottom = top + row * len(jobs)

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'

    parts = [
        text(12, 26, f"Milliseconds for {run.title} skills (logarithmic; shorter is better)", 'font-weight="bold"')
    ]
    for power in range(-2, 5):
        x = left + (power + 2) * decade
        parts.append(f'<path d="M{x} {top - 8}V{bottom}" stroke="#e3e3e3"/>')
        parts.append(text(x, bottom + 16, f"{10**power:,g}", 'text-anchor="middle" fill="#666"'))
    for index, (job, ours, peer, _) in enumerate(jobs):
        y = top + index * row
        parts.append(text(12, y + 21, job.replace("`", "")))
        for offset, key, label, colour in ((0, ours, "openskilld", "#1f6feb"), (18, peer, peer.split()[0], "#9aa0a6")):
            width = (math.log10(run.figures[key]) + 2) * decade
            parts.append(f'<rect x="{left}" y="{y + offset}" width="{width:.0f}" height="16" fill="{colour}"/>')
            parts.append(text(left + width + 6, y + offset + 13, f"{label} {_number(run.figures[key])}"))
    size = f'width="880" height="{bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
