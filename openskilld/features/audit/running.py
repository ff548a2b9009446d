"""Finds text that runs code which nobody has seen: the lures, and ordinary downloads that are run at once."""

from collections.abc import Iterable, Iterator

from openskilld.base.text import with_lines
from openskilld.features.audit.finding import Finding, warning
from openskilld.skill.lures.find import excerpt
from openskilld.skill.lures.lure import RULES, Lure
from openskilld.skill.lures.shell import Commands, folded

_CUES = ("curl", "wget", "iwr", "irm ", "invoke-", "download", "fetch", "grab", "certutil", "urlopen", "requests.get")


def check_running(text: str, lures: Iterable[Lure]) -> Iterator[Finding]:
    """`lures` are those of `text`."""
    held = set()
    for lure in lures:
        held.add(lure.line)
        yield Finding(lure.line, "error", lure.rule, f"{RULES[lure.rule]}: {lure.excerpt}", mark=lure.mark)
    lower = folded(text)
    if any(cue in lower for cue in _CUES):
        commands = ((start, text[start:end]) for start, end in Commands(lower).downloads())
        for line, command in dict(with_lines(text, commands)).items():
            if line not in held:
                yield warning(line, "download-and-run", excerpt(command))
