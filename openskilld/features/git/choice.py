"""Takes from a repository what a source's picks ask for."""

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import nearest
from openskilld.base.names import normal_name
from openskilld.base.text import some_of
from openskilld.features.git.candidates import GitSkill
from openskilld.features.git.layout import GitLayout, Survey
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import Pick, Source, is_name


class NothingToTake(FetchFailed):
    """The fetch worked, but the commit lacks what was asked for."""


class Selection(Struct):
    skills: dict[str, GitSkill] = {}  # by name
    unmet: list[Pick] = []  # those that give no valid skill
    notices: list[str] = []


def select(
    layout: GitLayout, picks: Iterable[Pick], without: Collection[str] = (), had: Collection[str] = ()
) -> Selection:
    """Of several files with one name, the most exact pick decides. A name stays with a file that it `had`."""
    selection, exact = Selection(), set()
    indexes: dict[str, dict[str, list[GitSkill]]] = {}
    for pick in sorted(picks, key=lambda pick: (is_name(pick.skill), bool(pick.path))):
        survey = layout.survey(pick.path)
        if pick.skill and pick.path not in indexes:
            indexes[pick.path] = _by_alias(survey)
        found = _matches(pick.skill, survey, indexes[pick.path], had) if pick.skill else list(survey.real.values())
        if not any(each.skill for each in found):
            selection.unmet.append(pick)
        for each in found:
            earlier = selection.skills.get(each.name)
            if earlier and earlier.file != each.file and earlier in exact:
                selection.notices.append(f"Left out {earlier.place}, since {each.place} is also named {each.name}.")
            if each.name not in without:
                selection.skills[each.name] = each
            if pick.path:
                exact.add(each)
    return selection


def require(layout: GitLayout, picks: Collection[Pick], had: Iterable[str] = ()) -> Selection:
    """Raises unless each pick gives something. Of several folders, it is enough that one has each name."""
    selection = select(layout, picks, had=set(had))
    met = {pick.skill for pick in picks if pick not in selection.unmet}
    if unmet := [pick for pick in selection.unmet if not pick.skill or pick.skill not in met]:
        raise NothingToTake(why_unmet(layout, unmet[0]))
    return selection


def inherit(source: Source, layout: GitLayout, served: Mapping[str, str], selection: Selection) -> Source:
    """Release 0.1.0 served all that it found. Those names join `selection`, as long as the repository has them."""
    lost = {name: file for name, file in served.items() if name not in selection.skills and name not in source.without}
    picks = [Pick(source.path, name, inherited=True) for name in lost]
    found = select(layout, picks, had=set(lost.values())).skills
    if kept := [pick for pick in picks if pick.skill in found]:
        selection.skills |= {pick.skill: found[pick.skill] for pick in kept}
        names, command = some_of([pick.skill for pick in kept], 20), "disable" if source.declared else "remove"
        selection.notices.append(
            f"Kept {names}, which `add` would now leave out. `openskilld {command} NAME` drops one."
        )
    return replace(source, picks=(*source.picks, *kept))


def left_out(layout: GitLayout, picks: Iterable[Pick], selection: Selection) -> list[str]:
    """Sentences on what was passed over in the folders that were asked for whole."""
    taken, whole = {each.file for each in selection.skills.values()}, [p.path for p in picks if not is_name(p.skill)]
    notices = [notice for path in dict.fromkeys(whole) for notice in layout.survey(path).notices(taken)]
    return notices + (layout.notices() if whole else [])


def why_unmet(layout: GitLayout, pick: Pick) -> str:
    """One or more sentences, the first in lower case and the last with no full stop."""
    survey = layout.survey(pick.path)
    found = select(layout, [pick]).skills.values()
    if layout.revision.resolve(pick.path) is None:
        is_cut = pick.path in layout.revision.files
        why = ", only a link that leads out of the repository" if is_cut else ""
        sentences = [f"commit {layout.revision.commit[:12]} has no folder `{pick.path}`{why}."]
    elif pick.skill and not found:
        sentences = [f"it has no skill {pick}.{nearest(pick.skill, survey.real)}", "`--list` shows what it has."]
    else:
        problems = [f"{each.file}: {each.problem}" for each in found]
        cause = f" ({some_of(problems)})" if problems else ""
        sentences = [f"no valid SKILL.md is there{cause}.", *survey.notices(set())]
        if survey.left_out and not problems:
            sentences[0] = "all of its skills are of kinds that are left out."
    return " ".join([*sentences, *layout.notices()]).rstrip(".")


def is_match(name: str, word: str) -> bool:
    return _folded(name) == _folded(word) or fnmatchcase(_folded(name), _folded(word))


def _matches(word: str, survey: Survey, index: dict[str, list[GitSkill]], had: Collection[str]) -> list[GitSkill]:
    """A name finds even a skill that is left out. A glob finds only real ones."""
    if not (named := index.get(_folded(word), [])):
        return [each for each in survey.real.values() if any(is_match(name, word) for name in _names(each))]
    named = [each for each in named if _folded(word) in map(_folded, _names(each))] or named
    named = [each for each in named if each.name == word] or named
    return [each for each in named if each.file in had] or [e for e in named if e not in survey.left_out] or named[:1]


def _by_alias(survey: Survey) -> dict[str, list[GitSkill]]:
    index: dict[str, list[GitSkill]] = {}
    for each in (*survey.real.values(), *survey.left_out):
        for alias in {*map(_folded, (*_names(each), each.folder_name))}:
            index.setdefault(alias, []).append(each)
    return index


def _names(candidate: GitSkill) -> tuple[str, ...]:
    own = candidate.own_name
    return (own, f"{candidate.plugin.name}:{own}") if candidate.plugin else (own,)


def _folded(name: str) -> str:
    return normal_name(name).casefold()
