"""Says where a skill that has just arrived has the name of another."""

from collections.abc import Collection

from openskilld.base.text import some_of
from openskilld.engine.catalog import Catalog
from openskilld.features.git.source import Source
from openskilld.pipeline.verdict import Verdict


def clash_notices(catalog: Catalog, source: Source, names: Collection[str]) -> list[str]:
    def is_ours(verdict: Verdict) -> bool:
        return (verdict.root.origin, verdict.root.project) == (source.origin, source.project)

    arrived, clashes = set(names), dict[tuple[bool, str], list[str]]()
    for loser in catalog.others:
        if loser.state == "shadowed" and loser.name in arrived:
            winner = catalog.winners[loser.name]
            if is_ours(winner) != is_ours(loser):
                other = (loser if is_ours(winner) else winner).root
                clashes.setdefault((is_ours(winner), other.origin or other.path), []).append(loser.name)
    return [
        (
            f"This source now shadows {listed} from {other}."
            if wins
            else f"Shadowed by {other}, so not in use: {listed}."
        )
        + " See `openskilld why NAME`; `openskilld prefer PATH` chooses."
        for (wins, other), clashing in clashes.items()
        for listed in [some_of(clashing, 10)]
    ]
