"""Keeps a corpus for each catalog that is searched."""

import threading
from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct, field

from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.search.builder import Builder
from openskilld.features.search.cache import ShardCache, Use
from openskilld.features.search.corpus import Corpus
from openskilld.features.search.entry import IndexEntry, postings, read_body
from openskilld.features.search.question import searchable
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.model import Value

# The daemon searches this many new or edited skills without a shard, and has one written afterwards by another process.
# That is sooner, and keeps tantivy's writer out of the daemon's memory.
_MOST_LOOSE = 16
_RECENT_CALLERS = 3
_TAG_KEYS = ("tags", "keywords", "triggers", "trigger", "aliases", "category")
_LONGEST_TAGS = 2000


class _Slot(Struct):
    lock: threading.Lock = field(default_factory=threading.Lock)
    skills: dict[str, Verdict] | None = None  # what the corpus holds, unless some body could not be read
    corpus: Corpus | None = None


class SearchIndex:
    def __init__(self, engine: Engine, wake: Callable[[], None] | None) -> None:
        self.builder = Builder(always_apart=wake is not None)
        self._wake = wake
        self._engine = engine
        self._slots: dict[Caller, _Slot] = {}
        self._cache = ShardCache(engine.places.cache, self.builder)

    def corpus(self, catalog: Catalog) -> Corpus:
        slot, skills = self._slots.setdefault(catalog.caller, _Slot()), searchable(catalog)
        with slot.lock:
            if slot.corpus is None or slot.skills is not skills or not slot.corpus.intact():
                slot.corpus, whole = self._assemble(skills, _MOST_LOOSE if self._wake else 0)
                slot.skills = skills if whole else None
                self._forget_evicted()
                if slot.corpus.loose and whole and self._wake:
                    self._wake()
            return slot.corpus

    def settle(self, catalog: Catalog) -> None:
        """Writes loose skills to the cache. Searches go on meanwhile."""
        if (earlier := self.corpus(catalog)).loose:
            corpus, whole = self._assemble(searchable(catalog), 0)
            slot = self._slots.get(catalog.caller, _Slot())
            with slot.lock:
                if whole and slot.corpus is earlier:
                    slot.corpus = corpus

    def worth_settling(self) -> list[Caller]:
        """The most recent of those who have searched, and any with loose skills."""
        self._forget_evicted()
        slots = self._slots.copy()
        callers = [view.caller for view in self._engine.views() if view.caller in slots]
        loose = [caller for caller, slot in slots.items() if slot.corpus and slot.corpus.loose]
        return list(dict.fromkeys([Caller(), *callers[:_RECENT_CALLERS], *loose]))

    def _forget_evicted(self) -> None:
        for caller in self._slots.copy().keys() - {view.caller for view in self._engine.views()}:
            self._slots.pop(caller, None)

    def _assemble(self, skills: dict[str, Verdict], most_loose: int) -> tuple[Corpus, bool]:
        """Also says whether every body could be read."""
        names: dict[str, str] = {}
        scopes: defaultdict[str, set[str]] = defaultdict(set)
        for name, verdict in skills.items():
            names[key := _key(verdict)] = name
            scopes[verdict.root.project].add(key)

        def entries(keys: set[str]) -> list[IndexEntry]:
            return [_entry(key, skills[names[key]]) for key in sorted(keys, key=names.__getitem__)]

        uses: list[Use] = []
        bodies: dict[IndexEntry, str | None] = {}
        for scope, keys in scopes.items():
            found, lacking = self._cache.find(keys)
            if len(lacking) > most_loose:
                found, lacking = self._cache.cover(scope, keys, entries)
            uses += found
            bodies |= {entry: read_body(entry) for entry in entries(lacking)}
        # A file that changed a moment ago ranks by its head alone, until the next check finds its new version.
        loose = {entry.name: postings(entry, body or "") for entry, body in bodies.items()}
        return Corpus(uses, names, loose), None not in bodies.values()


def _key(verdict: Verdict) -> str:
    file = verdict.file
    if file.skill and file.skill.description == verdict.description:
        return file.digest + verdict.name
    return f"{file.digest}{verdict.name}\n{verdict.description}"


def _entry(key: str, verdict: Verdict) -> IndexEntry:
    tags = " ".join(_tags(dict(verdict.skill.frontmatter)))[:_LONGEST_TAGS]
    return IndexEntry(key, verdict.name, verdict.description, tags, verdict.file.real_path, verdict.file.digest)


def _tags(value: Value, *, tagged: bool = False) -> list[str]:
    """Authors put them at the top, under `metadata`, or under a product's name within that."""
    if isinstance(value, dict):
        return [tag for key, item in value.items() for tag in _tags(item, tagged=key in _TAG_KEYS)]
    if not tagged:
        return []
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
