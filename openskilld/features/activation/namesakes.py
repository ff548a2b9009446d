"""Typed commands that stay with a trusted skill, although an untrusted workspace has a skill that answers to them."""

from openskilld.base.names import name_key
from openskilld.engine.cache import per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict


@per_verdicts
def kept_commands(catalog: Catalog) -> dict[str, tuple[Verdict, Verdict]]:
    """By `name_key`: the trusted skill, and its untrusted rival. A folder's name is a command too."""
    if not (untrusted := catalog.where(_is_untrusted)):
        return {}
    rivals = {name_key(name): each for each in untrusted for name in (each.file.folder_name, each.name)}
    named = [catalog.winners[key] for key in rivals if key in catalog.winners]
    near = dict.fromkeys((*named, *catalog.where(_has_another_spelling), *untrusted))
    trusted = [each.displaced or each for each in near if each.displaced or each.root.trusted]
    by_folder = [(name_key(each.file.folder_name), each) for each in trusted if not each.root.prefix]
    by_name = [(name_key(each.name), each) for each in trusted]
    return {key: (each, rivals[key]) for key, each in (*by_folder, *by_name) if key in rivals}


def _is_untrusted(verdict: Verdict) -> bool:
    return not verdict.root.trusted


def _has_another_spelling(verdict: Verdict) -> bool:
    return not verdict.name == verdict.file.folder_name == name_key(verdict.name)


def typed_skill(catalog: Catalog, command: str) -> Verdict | None:
    """The skill that the user means by a name."""
    verdict = catalog.lookup(command)
    if verdict and verdict.root.trusted and verdict.state != "shadowed":
        return verdict
    kept = kept_commands(catalog).get(name_key(command))
    return kept[0] if kept else verdict
