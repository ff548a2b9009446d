"""Installing, from choosing the steps to running them: for the user's command, and for the daemon unasked."""

from collections.abc import Callable, Sequence

from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.install.by_hand import adopt
from openskilld.features.install.consent import approve
from openskilld.features.install.perform import Attempt
from openskilld.features.install.plan import MAX_UNASKED, Step, by_recipe, plan
from openskilld.pipeline.verdict import Verdict


def unasked_steps(catalog: Catalog) -> dict[str, list[Step]]:
    """What may be installed with nobody's word, by recipe. Each group is one `Attempt`."""
    return by_recipe(step for need in plan(catalog).values() for step in need.steps if step.unasked)


class Installation:
    """What `install` would do for some skills, or with no names for all. Nothing changes before `run`."""

    def __init__(self, engine: Engine, caller: Caller, names: Sequence[str], echo: Callable[[str], None]) -> None:
        self._engine = engine
        self.catalog = engine.catalog(caller)
        self.named, needs = list(dict.fromkeys(map(self.catalog.find, names))), plan(self.catalog)
        self.needs = [needs[each.name] for each in self.named if each.name in needs] if names else list(needs.values())
        self.held_states = ("needs_trust",) if names else ("needs_trust", "removed")
        self._steps = [step for need in self.needs for step in need.steps if step.state not in self.held_states]
        self.attempts = [Attempt(self.catalog, steps, True, echo) for steps in by_recipe(self._steps).values()]

    @property
    def needs_approval(self) -> bool:
        return len(self.attempts) > MAX_UNASKED or not all(step.inert and step.approved for step in self._steps)

    def run(self, perform: Callable[[Attempt], bool]) -> tuple[bool, list[Verdict]]:
        """Whether `perform` succeeded for each attempt, and the skills as they then are in `catalog`."""
        places, caller = self._engine.places, self.catalog.caller
        approve(places, [(step.verdict.root, step.recipe) for step in self._steps], caller.workspace)
        succeeded = [perform(attempt) for attempt in self.attempts]
        self.catalog = self._engine.catalog(caller)
        names = dict.fromkeys(verdict.name for verdict in self.named or [step.verdict for step in self._steps])
        verdicts = list(map(self.catalog.find, names))
        for verdict in verdicts:
            adopt(places, verdict)
        return all(succeeded), verdicts
