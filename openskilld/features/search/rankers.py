"""Calls the rankers that plugins add. One that fails is left out, and named in a notice."""

import contextlib
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.search.blend import Ranked
from openskilld.features.search.question import Question, searchable
from openskilld.hooks.registry import LoadedPlugin


class PluginRankers:
    def __init__(self) -> None:
        self._preparing: dict[int, threading.Thread] = {}

    def ask(self, method: str, catalog: Catalog, question: Question) -> list[Ranked]:
        answers: list[Ranked] = []
        for plugin, ranker in _having(method, catalog):
            with _blaming(plugin):
                answers.append(_checked(question, getattr(ranker, method)(question)))
        return answers

    def prepare(self, catalog: Catalog) -> list[threading.Thread]:
        """Each on a thread of its own, once for these skills. One that is still busy is left until the next call."""

        def run(plugin: LoadedPlugin, prepare: Callable[..., object]) -> None:
            with _blaming(plugin):
                prepare(searchable(catalog))

        for plugin, ranker in _having("prepare", catalog):
            busy, done = self._preparing.get(key := id(ranker)), _prepared(catalog)
            if key not in done and not (busy and busy.is_alive()):
                done.add(key)
                self._preparing[key] = thread = threading.Thread(target=run, args=[plugin, ranker.prepare], daemon=True)
                thread.start()
        return list(self._preparing.values())


@per_verdicts
def _prepared(catalog: Catalog) -> set[int]:
    return set()


def _having(method: str, catalog: Catalog) -> list[tuple[LoadedPlugin, Any]]:
    provided = catalog.settings.plugins.provided("register_rankers")
    return [(plugin, ranker) for plugin, _, ranker in provided if hasattr(ranker, method)]


@contextlib.contextmanager
def _blaming(plugin: LoadedPlugin) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        # The exception's own text could quote the user's message.
        plugin.error = f"its ranker raised {type(error).__name__}"


def _checked(question: Question, ranked: Iterable[tuple[str, float]]) -> Ranked:
    scores: dict[str, float] = {}
    for name, score in ranked:
        if not math.isfinite(score):
            raise ValueError("a score must be a finite number")
        if name in question.skills:
            scores.setdefault(name, score)
    return list(islice(scores.items(), question.limit))
