"""Keeps a corpus for each catalog that is searched."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field

from openskilld.caller import Caller
from openskilld.catalog import Catalog
from openskilld.engine import Engine
from openskilld.pipeline.verdict import Verdict
from openskilld.search.builder import Builder
from openskilld.search.corpus import Corpus
from openskilld.search.entry import Entry
from openskilld.search.question import searchable
from openskilld.search.shard import in_memory
from openskilld.search.shelf import Shelf, Use
from openskilld.skill.model import Value

_TAG_KEYS = ("tags", "keywords", "triggers", "trigger", "aliases", "category")
_LONGEST_TAGS = 2000


@dataclass(slots=True)
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    skills: dict[str, Verdict] | None = None
    corpus: Corpus | None = None


class SearchIndex:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._slots: dict[Caller, _Slot] = {}
        self._shelf = Shelf(engine.places.cache, engine.part(Builder))

    def callers(self) -> list[Caller]:
        """Those who have searched, most recent first."""
        return [view.caller for view in self._engine.views() if view.caller in self._slots]

    def forget_evicted(self) -> None:
        for caller in self._slots.copy().keys() - self.callers():
            self._slots.pop(caller, None)

    def corpus(self, catalog: Catalog) -> Corpus:
        slot, skills = self._slots.setdefault(catalog.caller, _Slot()), searchable(catalog)
        with slot.lock:
            if slot.corpus is None or slot.skills is not skills or not slot.corpus.intact():
                slot.corpus, whole = self._assemble(skills)
                slot.skills = skills if whole else None
                self.forget_evicted()
            return slot.corpus

    def _assemble(self, skills: dict[str, Verdict]) -> tuple[Corpus, bool]:
        """Also says whether every body could be read."""
        names: dict[str, str] = {}
        scopes: defaultdict[str, list[str]] = defaultdict(list)
        for name, verdict in skills.items():
            names[key := _key(verdict)] = name
            scopes[verdict.root.project].append(key)

        def entries(keys: set[str]) -> list[Entry]:
            return [_entry(key, skills[names[key]]) for key in sorted(keys, key=names.__getitem__)]

        uses: list[Use] = [use for scope, keys in scopes.items() for use in self._shelf.cover(scope, keys, entries)]
        whole = sum(len(keys) for _, keys in uses) == len(names)
        if not whole:
            # These files changed a moment ago. The next check will see that; until then they rank by their heads.
            unread = set(names).difference(*[keys for _, keys in uses])
            uses.append((in_memory(entries(unread), need_body=False), unread))
        return Corpus(uses, names), whole


def _key(verdict: Verdict) -> str:
    configured = "" if verdict.description == verdict.skill.description else f"\n{verdict.description}"
    return f"{verdict.file.digest}{verdict.name}{configured}"


def _entry(key: str, verdict: Verdict) -> Entry:
    tags = " ".join(_tags(dict(verdict.skill.frontmatter)))[:_LONGEST_TAGS]
    return Entry(key, verdict.name, verdict.description, tags, verdict.file.real_path, verdict.file.digest)


def _tags(value: Value, *, tagged: bool = False) -> list[str]:
    """Authors put them at the top, under `metadata`, or under a product's name within that."""
    if isinstance(value, dict):
        return [tag for key, item in value.items() for tag in _tags(item, tagged=key in _TAG_KEYS)]
    if not tagged:
        return []
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
