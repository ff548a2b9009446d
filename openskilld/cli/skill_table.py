"""Skills as `list` draws them in a terminal, each on one line."""

import re
from collections import Counter

from openskilld.cli.output import (
    BOLD,
    CYAN,
    DIM,
    STYLES,
    YELLOW,
    cell,
    columns,
    middle_cut,
    safe,
    short_paths,
    styled,
    width_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from openskilld.api.rows import SkillRow

_MARKS = {"pinned": "★", "full": "●", "shortened": "◐", "named": "○", "omitted": "·", "manual": "/"}
_LEGEND = {"named": "name only", "omitted": "left out", "manual": "manual only"}
STATES = ("ready", "blocked", "disabled", "shadowed", "invalid")
_EIGHTHS = " ▏▎▍▌▋▊▉"


def appearance(skill: SkillRow) -> str:
    return str(skill["appears"] or ("manual" if skill["manual_only"] and skill["state"] == "ready" else "-"))


def details(skill: SkillRow) -> str:
    if skill["reason"]:
        return skill["reason"]
    if (libraries := skill["libraries"]) and libraries["state"] == "missing":
        return f"lacks libraries: {', '.join([*libraries['missing'], *libraries['unknown']])}"
    return f"warning: {skill['warnings'][0]}" if skill["warnings"] else skill["description"]


def source_names(skill: SkillRow) -> list[str]:
    """What `--source` takes for this skill: its source, its origin, and the origin's last two parts or last one."""
    parts = re.split(r"[/:]|^plugin ", skill["origin"].removesuffix(".git"))
    return [skill["source"], skill["origin"], "/".join(parts[-2:]), parts[-1]] if skill["origin"] else [skill["source"]]


def state_counts(skills: Sequence[SkillRow]) -> str:
    counts: Counter[str] = Counter(skill["state"] for skill in skills)
    return ", ".join(f"{counts[state]:,} {state}" for state in STATES if counts[state])


def state_lines(skills: Sequence[SkillRow], with_uses: bool) -> list[str]:
    """Where all come from one place, that column gives up its room. For an agent it says whose list has each."""
    sources = [safe(source_names(skill)[0 if skill["source"] == "bundled" else -1]) for skill in skills]
    if for_agent := "via" in skills[0]:
        sources = [skill.get("via") or "-" for skill in skills]
    source_width = min(max(6, *map(width_of, sources)), columns() // 8) if for_agent or len(set(sources)) > 1 else 0
    name_width = _name_width(skills, columns() * 3 // 8)
    state_width = max(len(skill["state"]) for skill in skills)
    room = columns() - name_width - state_width - 6 - (source_width and source_width + 2) - 18 * with_uses

    def line(mark: str, name: str, state: str, source: str, uses: str, last: str) -> str:
        middle = (f"{cell(source, source_width)}  " if source_width else "") + (f"{uses:<18}" if with_uses else "")
        state = styled(state, STYLES.get(state)) + " " * (state_width - len(state))
        return f"{mark} {name}  {state}  {middle}{cell(last, room) if room > 7 else ''}".rstrip()

    lines = [
        styled(
            line(
                " ", cell("NAME", name_width), "STATE", "VIA" if for_agent else "SOURCE", "USES  LAST USED", "DETAILS"
            ),
            BOLD,
        )
    ]
    for skill, source in zip(skills, sources, strict=True):
        uses = f"{skill['uses']:>4}  {(skill['last_used'] or '-')[:10]}"
        about = short_paths(safe(details(skill).removeprefix(f"{skill['path']}: ")))
        lines.append(
            line(_mark(skill), middle_cut(safe(skill["name"]), name_width), skill["state"], source, uses, about)
        )
    return lines


def cost_lines(skills: Sequence[SkillRow], budget: int) -> list[str]:
    """The costliest skill's bar takes all the room that is left."""
    name_width = _name_width(skills, columns() // 2)
    room, most = max(1, columns() - name_width - 19), max(1, *(skill["cost"] for skill in skills))
    lines = [styled(f"  {cell('NAME', name_width)}  CHARS  BUDGET", BOLD)]
    for skill in skills:
        whole, part = divmod(skill["cost"] * room * 8 // most, 8)
        bar = styled(("█" * whole + _EIGHTHS[part]).rstrip(), CYAN)
        figures = f"{skill['cost']:>6,}  {skill['cost'] / (budget or 1):>6.1%}"
        lines.append(f"{_mark(skill)} {middle_cut(safe(skill['name']), name_width)} {figures}  {bar}")
    return lines


def legend(skills: Sequence[SkillRow]) -> str:
    counts = Counter(map(_kind, skills))
    parts = [
        f"{mark}\xa0{counts[kind]:,}\xa0{_LEGEND.get(kind, kind)}" for kind, mark in _MARKS.items() if counts[kind]
    ]
    return f"In the block: {'  '.join(part.replace(' ', chr(0xA0)) for part in parts)}" if parts else ""


def _kind(skill: SkillRow) -> str:
    return "pinned" if skill["pinned"] and skill["appears"] == "full" else appearance(skill)


def _mark(skill: SkillRow) -> str:
    kind = _kind(skill)
    return styled(_MARKS.get(kind, " "), YELLOW if kind == "pinned" else DIM)


def _name_width(skills: Sequence[SkillRow], most: int) -> int:
    return max(4, min(most, max(width_of(safe(skill["name"])) for skill in skills)))
