"""Takes in an edit to a skill's words without merging and judging all the others again."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from operator import is_not

from msgspec.structs import replace

from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Scan
from openskilld.engine.amending import FEW_CHANGES
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.judge import Judge
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.model import Skill


def reworded(
    catalog: Catalog, judge: Judge, roots: Sequence[Root], before: Sequence[Scan], after: Sequence[Scan]
) -> dict[str, Verdict] | None:
    """
    The new verdicts of the winners whose description or body has changed from `before` to `after`.
    None if anything else has: then the catalog's outline may be another.
    """
    edits: list[tuple[Root, SkillFile, SkillFile]] = []
    for root, old, new in zip(roots, before, after, strict=True):
        if len(old.files) != len(new.files):
            return None
        if old is not new:
            differing = compress(range(len(new.files)), map(is_not, old.files, new.files, strict=True))
            edits += [(root, old.files[index], new.files[index]) for index in differing]
    if len(edits) > FEW_CHANGES:
        return None
    verdicts = {}
    for root, was, file in edits:
        if not (was.skill and file.skill) or _outline(was, was.skill) != _outline(file, file.skill):
            return None
        earlier = catalog.winners.get(f"{root.prefix}:{was.skill.name}" if root.prefix else was.skill.name)
        if earlier is None or earlier.file is not was or earlier.displaced:
            return None
        verdict = catalog.settings.plugins.supervise(
            partial(judge.judge, earlier.name, file, root, earlier.config_keys)
        )
        if not earlier.equals(replace(verdict, file=was, description=earlier.description)):
            return None  # a plugin's gate may read the words
        verdicts[earlier.name] = verdict
    return verdicts


def _outline(file: SkillFile, skill: Skill) -> tuple[object, ...]:
    return file.path, file.real_path, skill.name, skill.needs, skill.manual_only, skill.lures
