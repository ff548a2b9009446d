"""The words that a hook gives the model, within both the budget and the host's cap."""

import shlex
from collections.abc import Mapping, Sequence

from msgspec import Struct

from openskilld.base.executable import own_command
from openskilld.base.text import counted, some_of
from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.offer import Offer
from openskilld.pipeline.block import build_block
from openskilld.pipeline.fit import largest
from openskilld.pipeline.format import Format
from openskilld.pipeline.shorten import shorten
from openskilld.pipeline.verdict import Verdict

LONGEST_DESCRIPTION = 1024
MOST_NEWS = 10

_AMENDED = "For these skills, this replaces what is listed elsewhere:\n"
_SUGGESTED = "Skills that may suit this message. Load one only if it clearly applies:\n"
_CHANGED = "Skills that are new or have changed:\n"


class Briefing(Struct, frozen=True):
    agent: Agent
    catalog: Catalog
    offer: Offer
    budget: int

    def opening(self) -> str:
        """The block, for the start of a conversation or a subagent."""
        return _opening(self.catalog, self.agent, self.offer, self.budget)

    def update(self, suggestions: Sequence[Verdict], earlier: Mapping[str, str] | None) -> tuple[str, list[str]]:
        """The text for one message, and the names that it suggests. `earlier` holds the marks last heard of."""
        count = largest(0, len(suggestions), lambda count: self._fits(self._section(_SUGGESTED, suggestions[:count])))
        text = self._section(_SUGGESTED, suggestions[:count])
        if earlier is not None:
            usable, marks = self.offer.usable, self.offer.marks
            gone = [name for name in earlier if name not in usable]
            changed = [verdict for name, verdict in usable.items() if earlier.get(name) != marks[name]]
            changed = [each for each in changed if self.offer.needs_us(each) and each not in suggestions[:count]]
            if gone and self._fits(longer := f"{text}No longer available: {_names(gone)}.\n"):
                text = longer
            text += self._as_many_as_fit(_CHANGED, changed, text, MOST_NEWS)
        return text, [verdict.name for verdict in suggestions[:count]]

    def write_opening(self) -> str:
        # Amendments may take a quarter of the room.
        tail = self._as_many_as_fit(_AMENDED, self.offer.amended, "", len(self.offer.amended), share=4)
        tail += self.agent.loading if tail or self.offer.unlisted else ""
        if (tail or self.offer.unlisted) and not self.catalog.machine.which("openskilld"):
            tail += f"`openskilld` is not on PATH. Run it as {shlex.join(own_command())}\n"
        room = min(self.budget, self.agent.cap) - len(tail)
        while room > 0:
            block = build_block(self.offer.unlisted, self._format, room, self.catalog.paths)[0].text
            if self._fits(block + tail):
                return block + tail
            # The host counts in bytes, or after escaping.
            room = min(room - 1, len(block) * (self.agent.cap - self.agent.size(tail)) // self.agent.size(block or " "))
        return ""

    def _as_many_as_fit(self, heading: str, skills: Sequence[Verdict], before: str, most: int, share: int = 1) -> str:
        def text(count: int) -> str:
            rest = len(skills) - count
            more = f'And {counted(rest, "skill")} more. To find one, run: openskilld search "WORDS"\n' if rest else ""
            return self._section(heading, skills[:count]) + more if count else ""

        return text(largest(0, min(most, len(skills)), lambda count: self._fits((before + text(count)) * share)))

    def _section(self, heading: str, skills: Sequence[Verdict]) -> str:
        return heading + "".join(map(self._entry, skills)) if skills else ""

    def _entry(self, verdict: Verdict) -> str:
        description = f"{shorten(verdict.description, LONGEST_DESCRIPTION)} {verdict.exec_note}".rstrip()
        return self._format.entry(verdict.name, description, self.catalog.paths.shown(verdict.file.path))

    def _fits(self, text: str) -> bool:
        return len(text) <= self.budget and self.agent.size(text) <= self.agent.cap

    @property
    def _format(self) -> Format:
        format = self.catalog.format(self.agent.format)
        # A tool's definition means nothing as a piece of the conversation.
        return self.catalog.format("xml") if format.name.endswith("-tool") else format


@per_catalog
def _opening(catalog: Catalog, agent: Agent, offer: Offer, budget: int) -> str:
    return Briefing(agent, catalog, offer, budget).write_opening()


def _names(names: list[str]) -> str:
    return some_of([name.replace("<", "&lt;") for name in names], 3 * MOST_NEWS)
