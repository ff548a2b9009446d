"""Installing, from choosing the steps to running them: for `install`, and for a command that needs a skill now."""

from collections.abc import Callable, Sequence

from openskilld.base.errors import OpenskilldError
from openskilld.engine.caller import Caller
from openskilld.engine.engine import Engine
from openskilld.features.install.by_hand import adopt
from openskilld.features.install.consent import approve
from openskilld.features.install.perform import Attempt
from openskilld.features.install.plan import need_of, upgrades_of
from openskilld.features.install.record import recorded_installs
from openskilld.features.install.step import Step, by_recipe
from openskilld.features.install.store import is_claimed, sweep_all
from openskilld.features.install.upkeep import free_runtimes
from openskilld.pipeline.verdict import Verdict

MAX_UNCONFIRMED = 10  # more installs than this look like a whole registry, not like a choice


def supply(engine: Engine, caller: Caller, name: str, progress: Callable[[str], None]) -> list[Step]:
    """
    Installs in this process what a skill lacks and may have unasked, even if it has failed before.
    Where another process is at it, this waits. Returns the steps that remain.
    """
    tried: set[str] = set()
    while True:
        catalog = engine.catalog(caller)
        steps = need_of(catalog, catalog.find(name)).steps
        step = next((each for each in steps if each.allowed and each.recipe.key not in tried), None)
        if step is None:
            return steps
        tried.add(step.recipe.key)
        waits = is_claimed(engine.places, step.recipe.key)
        progress(f"{'Waiting for the install of' if waits else 'Installing'} {step.recipe} for {step.verdict.name}")
        try:
            sweep_all(engine.places)
            Attempt(catalog, [step]).run()
        except OSError as error:  # not even the failure could be recorded
            message = f"Could not install {step.recipe}: {error.strerror} in {engine.places.data}."
            raise OpenskilldError("not_installed", message, 500) from error


class Installation:
    """What `install` would do for some skills, or with no names for all. Nothing changes before `run`."""

    def __init__(
        self, engine: Engine, caller: Caller, names: Sequence[str], echo: Callable[[str], None], upgrade: bool = False
    ) -> None:
        self._engine = engine
        self.catalog = catalog = engine.catalog(caller)
        self.named = list(dict.fromkeys(map(catalog.find, names)))
        self._upgrade, verdicts = upgrade, self.named or catalog.winners.values()
        needs = [upgrades_of(catalog, each) if upgrade else need_of(catalog, each, bool(names)) for each in verdicts]
        self.needs = [need for need in needs if need.steps or need.unmet or need.unusable]
        self.held_states = ("needs_trust",) if names else ("needs_trust", "removed")
        self._steps = [step for need in self.needs for step in need.steps if step.state not in self.held_states]
        self.attempts = [Attempt(catalog, steps, True, echo) for steps in by_recipe(self._steps).values()]

    @property
    def needs_approval(self) -> bool:
        plain = all(step.inert and step.approved and not step.recipe.ask for step in self._steps)
        return len(self.attempts) > MAX_UNCONFIRMED or not plain

    def run(self, perform: Callable[[Attempt], bool]) -> tuple[bool, list[Verdict]]:
        """Whether `perform` succeeded for each attempt, and the skills as they then are in `catalog`."""
        places, caller = self._engine.places, self.catalog.caller
        approve(places, [(step.verdict.root, step.recipe) for step in self._steps], caller.workspace)
        sweep_all(places)
        succeeded = [perform(attempt) for attempt in self.attempts]
        if self._upgrade and self.attempts:
            free_runtimes(self._engine)
        self.catalog = self._engine.catalog(caller)
        names = dict.fromkeys(verdict.name for verdict in self.named or [step.verdict for step in self._steps])
        verdicts = list(map(self.catalog.find, names))
        for verdict in () if self._upgrade else verdicts:
            adopt(places, verdict)
        return all(succeeded), verdicts

    def found_more(self) -> bool:
        """Whether a step that was run as inert has turned out to need more."""
        installs = recorded_installs(self.catalog).installs
        entries = (installs.get(step.recipe.key) for step in self._steps if step.recipe.confined)
        return any(entry and not entry.confined for entry in entries)
