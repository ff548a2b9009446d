"""Answers one event of an agent's hook, and says what to record if that answer is delivered."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.briefing import Briefing
from openskilld.features.agents.conversations import Conversations, Delivery, Told
from openskilld.features.agents.event import Event, Ruling
from openskilld.features.agents.launch import Launches
from openskilld.features.agents.listing import summary
from openskilld.features.agents.offer import Offer
from openskilld.features.notices import catalog_notices
from openskilld.pipeline.verdict import Verdict


class Answer(Struct, frozen=True):
    output: dict[str, object]  # in the agent's own shape
    delivery: Delivery | None = None


class Hook(Struct, frozen=True):
    agent: Agent
    catalog: Catalog
    offer: Offer
    budget: int
    conversations: Conversations
    cwd: str
    suggest: Callable[[str], list[Verdict]]  # from a message to the skills that clearly fit it, ready or not
    need: Callable[[list[Verdict]], list[Verdict]]  # asks for their installs, and gives those that will become ready

    def answer(self, event: Event, parent: Told | None) -> Answer:
        """`parent` is what the event's session has been told, apart from any subagent."""
        agent, session = self.agent, event.session + event.subagent
        if event.kind == "subagent":
            return Answer(agent.output(event, self._briefing().opening().text, self.catalog))
        ruling = Launches(agent, self.catalog, self.offer, self.cwd, parent.ran if parent else (), self.need).rule(
            event
        )
        if ruling.decision == "deny" or event.kind in ("read", "shell", "launch"):
            return Answer(agent.decision(event, ruling))
        earlier = self.conversations.recall(session) if event.subagent else parent
        before = earlier or Told("")
        ran = list(dict.fromkeys((*before.ran, *ruling.ran)))
        text, told = self._text(event, ruling, replace(before, workspace=self.catalog.caller.workspace, ran=ran))
        output, line = agent.output(event, text, self.catalog), None
        if event.kind != "command" and not event.subagent:
            begins = event.kind != "message" or bool(event.session and told.key and not before.key)
            notices = list(map(str, catalog_notices(self.catalog))) if begins else []
            if (now := summary(self._briefing())) != self.conversations.summary(told.workspace):
                line = now
            if shown := [*notices, *filter(None, [line])]:
                output |= agent.notice(shown)
        if session and told.key == self.offer.marks.key:
            self.conversations.keep_marks(self.offer.marks)
        is_news = (session and told != earlier) or line is not None
        return Answer(output, Delivery(session, told, line) if is_news else None)

    def _text(self, event: Event, ruling: Ruling, told: Told) -> tuple[str, Told]:
        if event.kind == "start" or (event.kind == "resume" and not told.key):
            return self._briefing().opening().text, replace(told, key=self.offer.marks.key, suggested=[])
        if event.kind == "command" or event.only_command or ruling.ran:
            return ruling.context, told
        text = ruling.context and f"{ruling.context}\n"
        # The start hook gave up, or the agent was connected since.
        is_owed = event.session and not (told.key or event.subagent or self.agent.block_in_system_prompt)
        news, told = self._update(self._briefing(text), told, self.suggest(event.text))
        return (self._briefing(text + news).opening().text if is_owed else "") + text + news, told

    def _briefing(self, spent: str = "") -> Briefing:
        return Briefing(self.agent, self.catalog, self.offer, self.budget, spent)

    def _update(self, briefing: Briefing, told: Told, fitting: list[Verdict]) -> tuple[str, Told]:
        offer = self.offer
        judged = [offer.winners[each.name] for each in fitting]
        coming = self.need([each for each in judged if each.state != "disabled"])
        fresh = [each for each in judged if each.listed and each.name not in told.suggested]
        news = offer.marks.news(told.key, self.conversations.marks) if told.key else {}
        text, suggested = briefing.update(fresh, news, coming)
        return text, replace(told, key=offer.marks.key, suggested=[*told.suggested, *suggested])
