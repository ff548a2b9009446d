"""Rules on each way in which an agent can reach a skill: its own tool, a typed command, or reading the files."""

import os
import re
import shlex
from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import up_to, within
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.access import model_skill, user_skill
from openskilld.features.activation.activate import activate
from openskilld.features.activation.bundle import Bundle
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.briefing import running_note
from openskilld.features.agents.event import Event, Ruling
from openskilld.features.agents.offer import Offer
from openskilld.features.usage.counts import count_use
from openskilld.pipeline.verdict import Verdict

OUR_COMMANDS = "openskilld:"  # before the commands that we add to a host

_TYPED = re.compile(r"\s*+/(\S+)(.*)", re.DOTALL)
_READERS = frozenset(("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk"))
_MOST_WORDS = 200
_REPLACES = "The user ran the skill {name}. Follow these instructions, in place of any others for that command.\n\n"


class Launches(Struct, frozen=True):
    agent: Agent
    catalog: Catalog  # as the agent sees it
    offer: Offer
    cwd: str  # where relative paths start
    ran: Collection[str]  # by the user, earlier in this conversation
    need: Callable[[list[Verdict]], object]  # has their tools and libraries installed

    def rule(self, event: Event) -> Ruling:
        if event.kind == "read":
            return self._read(event.text)
        if event.kind == "shell":
            return self._shell(event.text)
        if event.kind == "launch":
            return self._by_model(event.text.strip().removeprefix("/"))
        if event.kind == "command":
            return self._expanded(event)
        return self._typed(event) if event.kind == "message" else Ruling()

    def _by_model(self, name: str) -> Ruling:
        if (copy := self.offer.launchable.get(name)) is None:
            return Ruling()  # one of the host's own
        winner = self.catalog.winners[copy.name]
        # An untrusted workspace never keeps the user's own skill from loading.
        keeps_own = winner.displaced and winner.displaced.file is copy.file and winner.displaced.listed
        try:
            verdict = winner.displaced if winner.displaced and keeps_own else model_skill(self.catalog, copy.name)
        except OpenskilldError as error:
            return self._refused(copy.name, error)
        if verdict.file.digest != copy.file.digest:
            return Ruling("deny", f"Another file has that name here. Read {self._path(verdict)} and follow it.")
        return Ruling(context=self._loaded(verdict))

    def _expanded(self, event: Event) -> Ruling:
        """The host is about to expand a command by itself. `_typed` has seen to the text of ours."""
        ours, copy = event.text.startswith(OUR_COMMANDS), self.offer.launchable.get(event.text)
        if not (ours or copy):
            return Ruling()
        name = copy.name if copy else event.text.removeprefix(OUR_COMMANDS)
        try:
            verdict = user_skill(self.catalog, name)
        except OpenskilldError as error:
            return self._refused(name, error)
        if verdict is None:
            return Ruling("deny", f"There is no skill named {name!r} in this project. See `openskilld list`.")
        if copy is None:
            return Ruling()
        if verdict.file.digest == copy.file.digest:
            return Ruling(context=self._loaded(verdict), ran=(verdict.name,))
        if copy.skill.lures:
            return Ruling(
                "deny", f"{self.agent.title} would run {copy.file.path}. See `openskilld audit` on that file."
            )
        return self._instructions(event, verdict, event.arguments)

    def _typed(self, event: Event) -> Ruling:
        offer, match = self.offer, _TYPED.match(event.text)
        self.agent.attach(event, "", self.catalog.machine.places)
        if not match:
            return self._mentioned(event.mentions)
        name, copy = match[1].removeprefix(OUR_COMMANDS), offer.launchable.get(match[1])
        if copy and offer.native.expands and offer.native.reports_loads:
            return Ruling()
        try:
            verdict = user_skill(self.catalog, copy.name if copy else name)
        except OpenskilldError as error:
            refusal = self._refused(copy.name if copy else name, error)
            # The host may have a command of its own by that name. If it comes to ours, `_expanded` stops it.
            return Ruling(context=refusal.reason) if offer.native.expands and not copy else refusal
        if verdict is None:
            return Ruling()
        if copy and offer.native.expands and verdict.file.digest == copy.file.digest:
            return Ruling(context=self._loaded(verdict), ran=(verdict.name,))
        return self._instructions(event, verdict, match[2].strip())

    def _mentioned(self, names: tuple[str, ...]) -> Ruling:
        verdicts = []
        for copy in filter(None, map(self.offer.launchable.get, names)):
            try:
                verdicts.append(user_skill(self.catalog, copy.name) or copy)
            except OpenskilldError as error:
                return self._refused(copy.name, error)
        notes = [note for verdict in verdicts if (note := self._loaded(verdict))]
        return Ruling(context="\n".join(notes), ran=tuple(verdict.name for verdict in verdicts))

    def _instructions(self, event: Event, verdict: Verdict, arguments: str) -> Ruling:
        catalog, note = self.catalog, self._loaded(verdict)
        text = _REPLACES.format(name=verdict.name) + activate(catalog, verdict, arguments)["text"]
        if self.agent.size(text) > self.agent.cap:
            read = "Unless it is attached, read" if self.agent.attach(event, text, catalog.machine.places) else "Read"
            text = (
                f"The user ran the skill {verdict.name}. {read} all of {self._path(verdict)} and follow it. "
                f"Its arguments are the words after the command. {note}"
            )
        return Ruling(context=text, ran=(verdict.name,))

    def _shell(self, command: str) -> Ruling:
        """Only the plain ways to print a file are known. A command is never allowed on our word."""
        lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = [word for word, _ in zip(lexer, range(_MOST_WORDS), strict=False)]
        except ValueError:
            return Ruling()
        if _READERS.isdisjoint(words):
            return Ruling()
        home = self.catalog.paths.home
        paths = [re.sub(r"^\$(?:HOME|\{HOME\})", lambda _: home, word) for word in words if word.endswith("SKILL.md")]
        rulings = [self._read(path) for path in paths]
        stopped = next((ruling for ruling in rulings if ruling.decision in ("ask", "deny")), None)
        return stopped or Ruling(context="\n".join(ruling.context for ruling in rulings if ruling.context))

    def _read(self, given: str) -> Ruling:
        catalog = self.catalog
        if not given.isprintable():
            return Ruling()
        path = os.path.join(self.cwd, catalog.paths.home + given[1:] if given.startswith("~/") else given)
        real, path = os.path.realpath(path), os.path.normpath(path)
        owner = self.offer.by_path.get(real)
        is_main = owner is not None and owner.file.real_path == real
        ruling = self._main_file(owner) if owner and is_main else self._bundled_file(path, real)
        # Hosts differ on what `link/..` means.
        return replace(ruling, decision="") if ruling.decision == "allow" and os.path.realpath(path) != real else ruling

    def _main_file(self, verdict: Verdict) -> Ruling:
        judged = self.catalog.winners[verdict.name] if verdict.state == "shadowed" else verdict
        if judged.held or (judged.state == "disabled" and not judged.outside_allow):
            # The user may want it read, to review or mend it.
            reason = f"This is the skill {judged.name!r}, which is {judged.state}: {judged.reason}."
            return Ruling("ask" if self.agent.can_ask else "deny", f"{reason} See `openskilld why`.")
        if verdict.state == "blocked":
            self.need([verdict])
            return Ruling(context=f"The skill {verdict.name!r} cannot be used now: {verdict.reason}.")
        if not self._may_use(verdict):
            return Ruling()
        return Ruling(
            "allow", f"It is the skill {verdict.name}.", "" if verdict.name in self.ran else self._loaded(verdict)
        )

    def _bundled_file(self, path: str, real: str) -> Ruling:
        home = os.path.realpath(self.catalog.machine.places.home)
        for each in (path, real):
            folder = next((above for above in up_to(os.path.dirname(each), "/") if above in self.offer.by_path), None)
            if folder and not within(home, os.path.realpath(folder)):
                verdict = self.offer.by_path[folder]
                if self._may_use(verdict) and Bundle(verdict).serves(os.path.relpath(each, folder), real):
                    return Ruling("allow", f"It comes with the skill {verdict.name}.")
        return Ruling()

    def _may_use(self, verdict: Verdict) -> bool:
        by_command = (
            verdict.name in self.ran and not verdict.lacks and (verdict.state == "ready" or verdict.outside_allow)
        )
        return verdict.listed or by_command

    def _loaded(self, verdict: Verdict) -> str:
        """Counts the use, and gives what the model must know beside the skill's own text."""
        count_use(self.catalog, verdict.name)
        self.need([verdict])
        return running_note(self.catalog, verdict)

    def _refused(self, name: str, error: OpenskilldError) -> Ruling:
        if (verdict := self.catalog.lookup(name)) and verdict.state == "blocked":
            self.need([verdict])
        return Ruling("deny", error.message)

    def _path(self, verdict: Verdict) -> str:
        return self.catalog.paths.mapped(verdict.file.path)
