"""The words that a hook gives the model, within both the budget and the host's cap."""

import shlex
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec import Struct

from openskilld.base.executable import own_command
from openskilld.base.text import counted, some_of
from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.marks import ABSENT, WAITING
from openskilld.features.agents.offer import Offer
from openskilld.pipeline.block import build_block
from openskilld.pipeline.fit import Fitted, largest
from openskilld.pipeline.format import Format
from openskilld.pipeline.shorten import shorten
from openskilld.pipeline.verdict import Verdict

LONGEST_DESCRIPTION = 1024
MOST_NEWS = 10

_AMENDED = "For these skills, this replaces what is listed elsewhere:\n"
_SUGGESTED = "Skills that may suit this message. Load each that clearly applies, or none:\n"
_CHANGED = "Skills that are new, have changed or are now ready:\n"
_BY_READING = "Load a skill that the Skill tool does not list by reading its file.\n"
_COMING = "Tools are being installed for {}, which may suit this message. To load one, run: openskilld show NAME\n"
_CROWDED = 'There is no room to list {}. To find one, run: openskilld search "WORDS", then read its file.\n'


class Opening(Struct, frozen=True):
    text: str = ""
    block: Fitted | None = None
    omitted: list[str] = []
    amended: Sequence[Verdict] = ()


class Briefing(Struct, frozen=True):
    agent: Agent
    catalog: Catalog
    offer: Offer
    budget: int
    spent: str = ""  # what the same answer already holds

    def opening(self) -> Opening:
        """The block, for the start of a conversation or a subagent."""
        return self.write_opening() if self.spent else _opening(self.catalog, self.agent, self.offer, self.budget)

    def update(
        self, suggestions: Sequence[Verdict], news: Mapping[str, str], coming: Sequence[Verdict] = ()
    ) -> tuple[str, list[str]]:
        """
        The text for one message, and the names that it suggests. `news` holds the marks that are out of date, and
        `coming` the skills that would suit the message once their tools are installed.
        """
        count = largest(0, len(suggestions), lambda count: self._fits(self._section(_SUGGESTED, suggestions[:count])))
        suggested = suggestions[:count]
        text = self._section(_SUGGESTED, suggested)

        def add(line: str) -> None:
            nonlocal text
            text += line if self._fits(text + line) else ""

        if self.offer.native.expands and any(map(self._needs_reading, suggested)):
            add(_BY_READING)
        if coming:
            add(_COMING.format(_names([each.name for each in coming])))
        if news:
            offer = self.offer
            known = (name for name, was in news.items() if was not in (WAITING, ABSENT))
            if gone := sorted(name for name in known if not offer.is_usable(name)):
                add(f"No longer available: {_names(gone)}.\n")
            usable = [offer.winners[name] for name in news if offer.is_usable(name)]
            worth_telling = {each for each in usable if news[each.name] == WAITING or offer.needs_us(each)}.difference(
                suggested
            )
            changed = list(islice(filter(worth_telling.__contains__, offer.usable), len(worth_telling)))
            changed.sort(key=lambda verdict: news[verdict.name] != WAITING)
            text += self._as_many_as_fit(_CHANGED, changed, text, MOST_NEWS)[0]
        return text, [verdict.name for verdict in suggested]

    def write_opening(self) -> Opening:
        offer, agent = self.offer, self.agent
        # Amendments may take a quarter of the room.
        tail, count = self._as_many_as_fit(_AMENDED, offer.amended, "", len(offer.amended), share=4)
        tail += agent.loading if tail or offer.unlisted else ""
        tail += _CROWDED.format(counted(len(offer.crowded_out), "more skill")) if offer.crowded_out else ""
        if (tail or offer.unlisted) and not self.catalog.machine.which("openskilld"):
            tail += f"`openskilld` is not on PATH. Run it as {shlex.join(own_command())}\n"
        room = min(self.budget, agent.cap) - len(tail) - len(self.spent)
        while room > 0:
            block, omitted = build_block(
                offer.unlisted, self._format, room, self.catalog.paths, favoured=offer.favoured
            )
            if self._fits(block.text + tail):
                return Opening(block.text + tail, block, omitted, offer.amended[:count])
            # The host counts in bytes, or after escaping.
            free = agent.cap - agent.size(tail + self.spent)
            room = min(room - 1, len(block.text) * free // agent.size(block.text or " "))
        return Opening(omitted=[verdict.name for verdict in offer.unlisted])

    def _needs_reading(self, verdict: Verdict) -> bool:
        return verdict.name not in self.offer.copies or verdict.name in self.offer.crowded_out

    def _as_many_as_fit(
        self, heading: str, skills: Sequence[Verdict], before: str, most: int, share: int = 1
    ) -> tuple[str, int]:
        def text(count: int) -> str:
            rest = len(skills) - count
            more = f'And {counted(rest, "skill")} more. To find one, run: openskilld search "WORDS"\n' if rest else ""
            return self._section(heading, skills[:count]) + more if count else ""

        count = largest(0, min(most, len(skills)), lambda count: self._fits((before + text(count)) * share))
        return text(count), count

    def _section(self, heading: str, skills: Sequence[Verdict]) -> str:
        # Only a few are suggested, so their scripts can be read for the libraries that they need.
        notes = [running_note(self.catalog, each) if heading == _SUGGESTED else each.exec_note for each in skills]
        return heading + "".join(map(self._entry, skills, notes, strict=True)) if skills else ""

    def _entry(self, verdict: Verdict, note: str) -> str:
        description = f"{shorten(verdict.description, LONGEST_DESCRIPTION)} {note}".rstrip()
        return self._format.entry(verdict.name, description, self.catalog.paths.shown(verdict.file.path))

    def _fits(self, text: str) -> bool:
        return len(self.spent + text) <= self.budget and self.agent.size(self.spent + text) <= self.agent.cap

    @property
    def _format(self) -> Format:
        format = self.catalog.format(self.agent.format)
        # A tool's definition means nothing as a piece of the conversation.
        return self.catalog.format("xml") if format.name.endswith("-tool") else format


def running_note(catalog: Catalog, verdict: Verdict) -> str:
    """How to run the skill's commands and scripts, where plainly will not do."""
    from openskilld.features.libraries.running import library_note

    return f"{verdict.exec_note} {library_note(catalog, verdict)}".strip()


@per_catalog
def _opening(catalog: Catalog, agent: Agent, offer: Offer, budget: int) -> Opening:
    return Briefing(agent, catalog, offer, budget).write_opening()


def _names(names: list[str]) -> str:
    return some_of([name.replace("<", "&lt;") for name in names], 3 * MOST_NEWS)
