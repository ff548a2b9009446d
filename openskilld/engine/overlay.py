"""Lays a workspace's skills over the user's, with the same result as one merge of all, but at the cost of its own."""

import weakref
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from openskilld.base.names import name_key
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.engine.cache import Memo, per_outline, per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.engine.common import Edition
from openskilld.pipeline.judge import Judge, Precedent
from openskilld.pipeline.merge import merge
from openskilld.pipeline.verdict import Verdict

Files = Sequence[tuple[Root, Sequence[SkillFile]]]
Winners = Mapping[str, Verdict]


def laid_over(
    plain: Catalog, files: Files, own: dict[str, Verdict], others: list[Verdict], memo_for: Callable[[Winners], Memo]
) -> Catalog:
    """`plain` is the caller's catalog without these files. Callers in one workspace who see it alike share the rest."""
    twins, key = _overlays(plain), tuple(root for root, _ in files)
    twin = twins.get(key)
    if twin and _alike([*own.values(), *others], [*twin.own.values(), *twin.others]):
        return replace(plain, winners=twin.winners, others=twin.others, shared=twin.shared, own=twin.own)
    winners = plain.winners | own if plain.winners else own
    catalog = twins[key] = replace(plain, winners=winners, others=others, shared=memo_for(winners), own=own)
    return catalog


@per_verdicts
def _overlays(plain: Catalog) -> weakref.WeakValueDictionary[tuple[Root, ...], Catalog]:
    return weakref.WeakValueDictionary()


def _alike(these: list[Verdict], those: list[Verdict]) -> bool:
    return len(these) == len(those) and all(a is b or a.equals(b) for a, b in zip(these, those, strict=True))


def overlay(
    edition: Edition, files: Files, judge: Judge, earlier: dict[str, Verdict]
) -> tuple[dict[str, Verdict], list[Verdict]]:
    """The winners that differ from the edition's, and all the shadowed and invalid files."""
    common = edition.catalog
    contested = _contested(common, files)
    user_level = zip(common.roots.present, edition.scans, strict=True) if contested else ()
    rivals = [(root, [file for file in scan.files if _name(root, file) in contested]) for root, scan in user_level]
    merged = merge([*rivals, *files])
    winners, others = common.settings.plugins.supervise(lambda: judge.verdicts(merged, Precedent(earlier)))
    own = {
        name: each
        for name, each in winners.items()
        if name not in common.winners or not each.equals(common.winners[name])
    }
    return own, [verdict for verdict in common.others if verdict.name not in contested] + others


def _contested(common: Catalog, files: Files) -> set[str]:
    """Skills bear on each other only through a name, one that looks like it, or a `skillKey`, but then in chains."""
    claims = set()
    for root, found in files:
        for file in found:
            claims |= _claims(name := _name(root, file), file)
            if root.prefix_on_clash:
                claims.add(name_key(f"{root.prefix_on_clash}:{name}"))
    unusual, contested = _unusual(common), set[str]()
    while more := [(name, theirs) for name, theirs in unusual if name not in contested and theirs & claims]:
        for name, theirs in more:
            contested.add(name)
            claims |= theirs
    return contested | (common.winners.keys() & claims)


@per_outline
def _unusual(common: Catalog) -> list[tuple[str, set[str]]]:
    """The names that a look in `winners` would not find by their claims, each with the claims of all its files."""
    found: dict[str, set[str]] = {}
    for verdict in (*common.where(_has_other_claims), *common.others):
        found.setdefault(verdict.name, set()).update(_claims(verdict.name, verdict.file))
    return list(found.items())


def _has_other_claims(verdict: Verdict) -> bool:
    return bool(verdict.skill.needs.skill_key) or name_key(verdict.name) != verdict.name


def _claims(name: str, file: SkillFile) -> set[str]:
    return {name_key(each) for each in (name, file.skill and file.skill.needs.skill_key) if each}


def _name(root: Root, file: SkillFile) -> str:
    if file.skill is None:
        return file.folder_name
    return f"{root.prefix}:{file.skill.name}" if root.prefix else file.skill.name
