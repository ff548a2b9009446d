"""Finds the skills that suit a message: by its words, by its meaning, and by whatever rankers plugins add."""

from collections.abc import Callable

from msgspec import Struct

from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.demand import Demand
from openskilld.features.search import blend
from openskilld.features.search.blend import Ranked
from openskilld.features.search.builder import FEW
from openskilld.features.search.index import SearchIndex
from openskilld.features.search.meaning import Meaning
from openskilld.features.search.naming import named_in
from openskilld.features.search.question import Question, searchable
from openskilld.features.search.ranker import Wording
from openskilld.features.search.rankers import PluginRankers
from openskilld.features.search.trimming import bounded, without_folders
from openskilld.pipeline.verdict import Verdict

MOST_SUGGESTED = 3
_FEWEST_ASKED = 20  # enough to order the skills that a message names, whatever the limit
# How long the model may take to load, before words answer alone.
HURRIED_SECONDS, PATIENT_SECONDS = 0.7, 15.0
_REMEMBERED_CALLERS = 64
_LEFT_LOOSE = 8  # edited skills that are not yet worth a shard, and the process that writes it


class Match(Struct, frozen=True):
    verdict: Verdict
    score: float


class Search:
    """`wake` is the daemon's: it has the index brought up to date in the background."""

    def __init__(self, cache: str, wake: Callable[[], None] | None, demand: Demand) -> None:
        self._demand = demand
        self.index = SearchIndex(cache, wake)
        self.meaning = Meaning(cache)
        self.rankers = PluginRankers()
        self.callers: dict[Caller, None] = {}  # those who have searched, the latest last

    def search(self, catalog: Catalog, query: str, limit: int) -> list[Match]:
        """Ready and blocked skills that the model may be told of, best first."""
        question = Question(bounded(query), max(limit, _FEWEST_ASKED), searchable(catalog))
        named = named_in(catalog, without_folders(question.text))
        found = _named_first(question, named.asked, self._ranked("rank", catalog, question, PATIENT_SECONDS))
        if self._demand.listener and any(match.verdict.lacks_binary for match in found[:MOST_SUGGESTED]):
            self.suggest(catalog, query)  # so that its tool is fetched if it clearly fits
        return found[:limit]

    def suggest(self, catalog: Catalog, query: str, seconds: float = HURRIED_SECONDS) -> list[Match]:
        """The few skills that clearly fit, and none for most messages. The daemon gets ready what they need."""
        question = Question(bounded(query), MOST_SUGGESTED, searchable(catalog))
        named = named_in(catalog, without_folders(question.text))
        fits = [each for each in self._ranked("suggest", catalog, question, seconds) if each[0] not in named.refused]
        found = _named_first(question, named.asked, fits)[:MOST_SUGGESTED]
        self._demand.signal(catalog, [match.verdict for match in found])
        return found

    def keep_up(self, catalog: Catalog, *, by_meaning: bool) -> None:
        """The daemon's background work. It keeps the model and the word index's writer from taking memory at once."""
        lacking = self.index.lacking(catalog)
        if lacking > FEW:
            self.meaning.release()
        if lacking > _LEFT_LOOSE:
            self.index.settle(catalog)
        if by_meaning:
            self.rankers.prepare(catalog)
            self.meaning.catch_up(catalog, PATIENT_SECONDS)

    def stop(self) -> None:
        self.index.builder.stop()
        self.meaning.stop()

    def _ranked(self, method: str, catalog: Catalog, question: Question, seconds: float) -> Ranked:
        if not (question.skills and question.text.strip()):
            return []
        self._remember(catalog.caller)
        text, corpus = without_folders(question.text), self.index.corpus(catalog)
        wording = Wording(text, corpus)
        # The model is not loaded beside a large build of the word index, since both take much memory.
        near = None if corpus.skimmed else self.meaning.near(catalog, text, seconds)
        limit = question.limit
        if method == "rank":
            ours = blend.rank(wording, near, question.skills, limit) if near else wording.ranked(limit)[:limit]
        else:
            ours = (
                blend.suggest(wording, near, question.skills) if near and near.understood else wording.suggested(limit)
            )
        return blend.together(ours, self.rankers.ask(method, catalog, question))

    def _remember(self, caller: Caller) -> None:
        self.callers.pop(caller, None)
        self.callers[caller] = None
        for oldest in list(self.callers)[:-_REMEMBERED_CALLERS]:
            self.callers.pop(oldest, None)


def _named_first(question: Question, named: set[str], ranked: Ranked) -> list[Match]:
    # They get the top score, so that sorting by score changes nothing.
    top = max([score for _, score in ranked], default=0) + 1
    first = [name for name, _ in ranked if name in named]
    first += sorted(named.difference(first))
    ranked = [(name, top) for name in first] + [each for each in ranked if each[0] not in named]
    return [Match(question.skills[name], round(score, 3)) for name, score in ranked]
