"""Keeps the word index of each set of skills that is searched. A search never waits for a large build."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct, field

from openskilld.engine.amending import changed_names
from openskilld.engine.cache import per_verdicts
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.features.search.builder import FEW, Builder
from openskilld.features.search.cache import ShardCache, Use
from openskilld.features.search.corpus import Corpus, Indexed, Loose, Portion
from openskilld.features.search.entry import postings
from openskilld.features.search.question import content_key, layers, own_skills, searchable
from openskilld.features.search.skim import Skimmed
from openskilld.features.search.source import IndexEntry, read_body
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.model import Value

# The daemon searches this many new or edited skills without a shard, and has one written afterwards by another process.
# That is sooner, and keeps tantivy's writer out of the daemon's memory.
_MOST_LOOSE = 16
_OPEN_SCOPES = 16
_LARGE = 300  # skills; fewer are matched to their shards in no time
_TAG_KEYS = ("tags", "keywords", "triggers", "trigger", "aliases", "category")
_LONGEST_TAGS = 2000


class _Layer(Struct):
    skills: dict[str, Verdict]
    indexed: list[Indexed] = []
    loose: Loose | None = None
    waiting: list[Verdict] = []  # too many to wait for
    lacking: int = 0  # skills that are in no shard
    whole: bool = True  # whether every body could be read

    @property
    def usable(self) -> bool:
        return self.whole and not self.waiting and all(each.shard.intact() for each in self.indexed)

    def take_loose(self, entries: list[IndexEntry]) -> None:
        found = {}
        for entry in entries:
            try:
                found[entry.name] = _postings_of(entry)
            except LookupError:
                # It changed a moment ago, and ranks by its head alone until the next check finds its new version.
                found[entry.name], self.whole = frozenset(postings(entry, "")), False
        self.loose = Loose(found) if found else None


class _Slot(Struct):
    lock: threading.Lock = field(default_factory=threading.Lock)
    layer: _Layer | None = None


class SearchIndex:
    """`wake` is the daemon's: it has `settle` called in the background."""

    def __init__(self, cache: str, wake: Callable[[], None] | None) -> None:
        self.builder = Builder(always_apart=wake is not None)
        self._wake = wake
        self._cache = ShardCache(cache, self.builder)
        self._unsettled: set[Caller] = set()
        self._large: list[_Layer] = []  # the latest that were put together from the cache
        self._open: dict[str, list[Use]] = {}  # keeps each scope's shards open from one catalog to the next

    def corpus(self, catalog: Catalog) -> Corpus:
        portions: list[Portion] = []
        waiting: list[Verdict] = []
        for each in layers(catalog):
            if portions or waiting:  # the workspace's skills take the place of the user's
                portions = [portion.without(each.own) for portion in portions]
                waiting = [verdict for verdict in waiting if verdict.name not in each.own]
            layer = self._layer(each)
            portions += [*layer.indexed, *filter(None, [layer.loose])]
            waiting += layer.waiting
        return Corpus([*portions, Skimmed(waiting)] if waiting else portions, len(searchable(catalog)), len(waiting))

    def lacking(self, catalog: Catalog) -> int:
        """How many of these skills are in no shard."""
        return sum(self._layer(each, wake=False).lacking for each in layers(catalog))

    def skimmed(self, catalog: Catalog) -> int:
        """How many skills the last search had to match by name and description alone."""
        return sum(len(layer.waiting) for each in layers(catalog) if (layer := _slot(each, self).layer))

    def unsettled(self) -> list[Caller]:
        """Those whose searches have met such skills since this was last asked."""
        callers, self._unsettled = self._unsettled, set()
        return list(callers)

    def settle(self, catalog: Catalog) -> None:
        """Writes all that the cache lacks, and waits for that. Searches go on meanwhile."""
        for each in layers(catalog):
            slot = _slot(each, self)
            if not (slot.layer and slot.layer.usable and not slot.layer.lacking):
                layer = self._assemble(own_skills(each), patient=True)
                with slot.lock:
                    slot.layer = layer

    def _layer(self, catalog: Catalog, *, wake: bool = True) -> _Layer:
        slot = _slot(catalog, self)
        with slot.lock:
            if not (slot.layer and slot.layer.usable):
                skills = own_skills(catalog)
                slot.layer = layer = self._amended(skills) or self._assemble(skills, patient=False)
                if wake and self._wake and layer.whole and layer.lacking:
                    self._unsettled.add(catalog.caller)
                    self._wake()
            return slot.layer

    def _amended(self, skills: dict[str, Verdict]) -> _Layer | None:
        """After a few edits in the daemon, without matching every skill to a shard again."""
        for earlier in self._large:
            if abs(len(skills) - len(earlier.skills)) <= _MOST_LOOSE and earlier.usable:
                changed = {*changed_names(earlier.skills, skills), *(earlier.loose.names if earlier.loose else ())}
                if len(changed) <= _MOST_LOOSE:
                    entries = [_entry(content_key(skills[name]), skills[name]) for name in changed if name in skills]
                    layer = _Layer(skills, [each.without(changed) for each in earlier.indexed], lacking=len(entries))
                    layer.take_loose(entries)
                    return layer
        return None

    def _assemble(self, skills: dict[str, Verdict], *, patient: bool) -> _Layer:
        names: dict[str, str] = {}
        scopes: defaultdict[str, set[str]] = defaultdict(set)
        for name, verdict in skills.items():
            names[key := content_key(verdict)] = name
            scopes[verdict.root.project].add(key)

        def entries(keys: set[str]) -> list[IndexEntry]:
            return [_entry(key, skills[names[key]]) for key in sorted(keys, key=names.__getitem__)]

        layer, loose = _Layer(skills), list[IndexEntry]()
        for scope, keys in scopes.items():
            found, lacking = self._cache.find(keys)
            if len(lacking) > (_MOST_LOOSE if self._wake and not patient else 0):
                if patient or len(lacking) <= FEW:
                    found, lacking = self._cache.cover(scope, keys, entries, wait=patient)
                elif not self._wake and not self._cache.begin(scope, keys, entries):
                    found, lacking = self._cache.cover(scope, keys, entries, wait=False)
            self._keep_open(scope, found)
            layer.lacking += len(lacking)
            layer.indexed += [Indexed(use, names) for use in found if use[1]]
            if len(lacking) > FEW:
                layer.waiting += [skills[names[key]] for key in lacking]
            else:
                loose += entries(lacking)
        layer.take_loose(loose)
        if self._wake and len(skills) > _LARGE:
            # One more, since the user's skills and a workspace's may both be many.
            unlike = [each for each in self._large if abs(len(skills) - len(each.skills)) > _MOST_LOOSE]
            self._large = [layer, *unlike[:1]]
        return layer

    def _keep_open(self, scope: str, uses: list[Use]) -> None:
        self._open.pop(scope, None)
        self._open[scope] = [(shard, set()) for shard, _ in uses]
        for oldest in [each for each in list(self._open) if each][:-_OPEN_SCOPES]:
            self._open.pop(oldest, None)


@per_verdicts
def _slot(catalog: Catalog, index: SearchIndex) -> _Slot:
    return _Slot()


@lru_cache(maxsize=_MOST_LOOSE)
def _postings_of(entry: IndexEntry) -> frozenset[str]:
    if (body := read_body(entry)) is None:
        raise LookupError(entry.real_path)
    return frozenset(postings(entry, body))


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
