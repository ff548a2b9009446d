"""
Marks tell what is news to a conversation. A skill's mark differs whenever its entry would, so an edit to a body is no
news. They come in two layers, the user's skills and what one workspace or host changes, so that fifty workspaces do not
each compare and store every skill after an edit.
"""

import hashlib
from collections.abc import Callable, Mapping

from msgspec import Struct

from openskilld.engine.amending import FEW_CHANGES, Verdicts, amendable, amended_table
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict

WAITING = ""  # the mark of a blocked skill
ABSENT = "-"  # and of one that the model may not hear of
_MOST_STEPS = 64


def _short_hash(text: str, size: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[: 2 * size]


class Marks(Struct, eq=False):
    by_name: dict[str, str]
    key: str
    steps: tuple[tuple[str, dict[str, str]], ...] = ()  # back in time: each earlier key, with the marks that differed

    @classmethod
    def of(cls, by_name: dict[str, str]) -> Marks:
        return cls(by_name, _short_hash("\0".join([*by_name, *by_name.values()]), 12))

    def since(self, key: str, stored: Callable[[str], dict[str, str] | None]) -> dict[str, str] | None:
        """As they were under an earlier `key`, the marks that may have been others. None if those are lost."""
        changes: dict[str, str] = {}
        for earlier_key, step in ((self.key, {}), *self.steps):
            changes |= step
            if earlier_key == key:
                return changes
        if (earlier := stored(key)) is None:
            return None
        return {
            name: was for name, mark in self.by_name.items() if (was := earlier.pop(name, ABSENT)) != mark
        } | earlier


class LayeredMarks(Struct, frozen=True):
    common: Marks
    own: Marks

    @classmethod
    def of(cls, catalog: Catalog, differing: Mapping[str, Verdict]) -> LayeredMarks:
        """`differing` are the winners that are not those of the user-level skills alone."""
        return cls(_common(catalog.common), Marks.of({name: _mark(each) for name, each in differing.items()}))

    @property
    def key(self) -> str:
        return f"{self.common.key}+{self.own.key}"

    def news(self, key: str, stored: Callable[[str], dict[str, str] | None]) -> dict[str, str]:
        """The skills whose mark is another than under an earlier `key`, each with that earlier mark."""
        common_key, _, own_key = key.partition("+")
        common, own = self.common.by_name, self.own.by_name
        changed = self.common.since(common_key, stored)
        earlier_own = own if own_key == self.own.key else stored(own_key)
        if changed is None or earlier_own is None:
            return {}
        doubtful = changed.keys() if earlier_own is own else {*changed, *earlier_own, *own}
        before = {name: earlier_own.get(name, changed.get(name, common.get(name, ABSENT))) for name in doubtful}
        return {name: was for name, was in before.items() if was != own.get(name, common.get(name, ABSENT))}


@amendable(Marks.of({}))
def _common(earlier: Marks, gone: Verdicts, come: Verdicts) -> Marks:
    marks = Marks.of(amended_table(earlier.by_name, gone, {verdict.name: _mark(verdict) for verdict in come}))
    if len(come) <= FEW_CHANGES:
        step = earlier.key, {each.name: earlier.by_name.get(each.name, ABSENT) for each in (*gone, *come)}
        marks.steps = (step, *earlier.steps)[:_MOST_STEPS]
    return marks


def _mark(verdict: Verdict) -> str:
    if verdict.listed:
        return _short_hash(f"{verdict.file.path}\0{verdict.description}\0{verdict.through_exec}", 4)
    return WAITING if verdict.state == "blocked" else ABSENT
