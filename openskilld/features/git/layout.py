"""Tells a repository's real skills from its tests, examples, templates, translations and copies."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from openskilld.base.text import counted, some_of, without_credentials
from openskilld.discovery.walk import DEPENDENCY_FOLDERS
from openskilld.features.git.candidates import GitSkill, find_candidates
from openskilld.features.git.manifests import PluginManifests
from openskilld.features.git.paths import ancestors, is_inside, last_part, parent
from openskilld.features.git.revision import Revision
from openskilld.features.git.source import Source
from openskilld.skill.values import flag

# What a folder's name says of the skills below it.
_KINDS = {
    "tests": re.compile(r"tests?|(?:tests?[-_])?fixtures?|test[-_]?(?:data|cases|skills)|evals"),
    "examples": re.compile(r"examples?|samples?|demos?"),
    "templates": re.compile(r"(?:skill[-_])?templates?"),
    "translations": re.compile(
        r"i18n|l10n|locales?|translations?|(?:zh|ja|ko|pt|es|fr|de|ru|tr|vi)[-_](?:[a-z]{2}|han[st])"
    ),
    "retired": re.compile(r"deprecated|archived?"),
    "dependencies": re.compile("|".join(DEPENDENCY_FOLDERS)),
}
# A skill's own folder says less: `test` and `demo` are fine names for skills.
_TEMPLATE = re.compile(r"_?template|template[-_]skill|skill[-_]template")
_NO_SKILL_OUTSIDE_SKILLS = re.compile(r"tests|fixtures?|examples?|samples?|templates")
_SUBJECT = re.compile(r"evals|i18n|l10n|locales?|translations?")  # below `skills`, these are what skills are about
_LANGUAGE = re.compile(
    r"(?:ar|bg|bn|cn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|kr|nl|no|pl|pt|ro|ru|sv|th|tr|tw|uk|ur|vi|zh)"
    r"(?:[-_][a-z]{2,4})?"
)
_AGENT_FOLDER = re.compile(r"\.[\w-]+/skills?(?:/|$)")
_FIRST_AGENTS = (".agents", ".claude", ".codex", ".github")
_SUBMODULE = re.compile(r"(?m)^\s*(path|url)\s*=\s*(\S.*?)\s*$")

# Where a skill lies. The lowest wins a name.
_IN_SKILLS, _IN_PLUGIN, _AT_TOP, _FOR_AGENT, _DEEPER, _COMMAND = range(6)


class Survey(Struct):
    """What lies in one folder of a repository."""

    real: dict[str, GitSkill] = {}  # by name
    left_out: dict[GitSkill, str] = {}  # each with the reason, the likeliest to be wanted first

    def notices(self, taken: set[str]) -> Iterator[str]:
        """`taken` holds the files that are served, perhaps because they were asked for by name."""
        groups: dict[str, list[GitSkill]] = defaultdict(list)
        for each, reason in self.left_out.items():
            if each.file not in taken:
                groups[reason].append(each)
        for reason, group in groups.items():
            names = some_of(list(dict.fromkeys(each.name for each in group)))
            if reason == "internal":
                yield f"Left out as internal: {names}. Take one with `--skill NAME`."
                continue
            mixed = {"", *(parent(each.place) for each in self.real.values())}  # naming these would not help
            folders = [e.place if len(group) <= 3 or parent(e.place) in mixed else parent(e.place) for e in group]
            where = some_of(list(dict.fromkeys(folders)), 8)
            how = "`--path FOLDER`" + ("" if any(each.name in self.real for each in group) else " or `--skill NAME`")
            yield f"Left out {counted(len(group), 'skill')} ({reason}) in {where}: {names}. Take any with {how}."


class GitLayout:
    def __init__(self, revision: Revision, source: Source) -> None:
        self.revision = revision
        self._manifests = PluginManifests(revision, source.title)
        self._candidates = find_candidates(revision, self._manifests, source)
        plugin_folders = {part.folder for part in self._manifests.skills.values()}
        self._owners = {f for f in revision.tree.skill_folders - plugin_folders if last_part(f) != "skills"}
        self._surveys: dict[str, Survey] = {}
        self._prefix_namesakes()

    def survey(self, under: str) -> Survey:
        if under not in self._surveys:
            self._surveys[under] = self._survey(under)
        return self._surveys[under]

    def notices(self) -> list[str]:
        """About skills that may be there, but cannot be seen."""
        if not (submodules := self.revision.submodules):
            return self._manifests.notices
        addresses = self._submodule_addresses()
        named = some_of([f"{path} ({addresses[path]})" if path in addresses else path for path in submodules])
        return [*self._manifests.notices, f"Submodules are not fetched: {named}. Add each by its own address."]

    def _survey(self, under: str) -> Survey:
        inside = [each for each in self._candidates if is_inside(each.place, under)]
        ranks = {each: _rank(each, under) for each in inside}
        inside.sort(key=lambda each: _preference(each, ranks[each]))
        reasons = {each: self._aside(each, under) for each in inside}
        if all(reasons.values()):  # with no original, it is simply the repository's language
            reasons = {each: "" if reason == "translations" else reason for each, reason in reasons.items()}
        unwanted = _unwanted({each: rank for each, rank in ranks.items() if not reasons[each]}, under)
        survey, claimed = Survey(), set()
        for each in inside:
            reason = reasons[each] or ("copies" if each.name in claimed else unwanted.get(ranks[each], ""))
            if not reason:
                claimed.add(each.name)
                reason = "internal" if _is_internal(each) else ""
            if reason:
                survey.left_out[each] = reason
            else:
                survey.real[each.name] = each
        return survey

    def _aside(self, candidate: GitSkill, under: str) -> str:
        """Why its path says that it is no real skill. What the user or a manifest pointed at is not held against it."""
        parts, plugin = candidate.place.lower().split("/"), candidate.plugin
        start = _depth(under) + (2 if _AGENT_FOLDER.match(_relative(candidate.place, under)) else 0)
        pointed_at = range(_depth(plugin.named_in), _depth(plugin.path)) if plugin else range(0)
        for index in range(start, _depth(candidate.place)):
            part = parts[index]
            if index in pointed_at or (candidate.is_command and plugin and index >= _depth(plugin.path)):
                continue
            if index == len(parts) - 1:
                among_skills = "skills" in parts or plugin is not None or 0 < start == index
                if _TEMPLATE.fullmatch(part):
                    return "templates"
                if among_skills or not _NO_SKILL_OUTSIDE_SKILLS.fullmatch(part):
                    return "hidden" if part.startswith(".") else self._nesting(candidate, under)
            elif "skills" in parts[:index] and _SUBJECT.fullmatch(part) and not _LANGUAGE.fullmatch(parts[index + 1]):
                continue
            if kind := next((kind for kind, words in _KINDS.items() if words.fullmatch(part.strip("._"))), ""):
                return kind
            if index and parts[index - 1] in ("docs", "doc") and _LANGUAGE.fullmatch(part):
                return "translations"
            if part.startswith(".") and part != ".curated":
                return "hidden"
        return ""

    def _nesting(self, candidate: GitSkill, under: str) -> str:
        above = (folder for folder in ancestors(candidate.place) if _depth(folder) > _depth(under))
        return "" if self._owners.isdisjoint(above) else "inside another skill"

    def _prefix_namesakes(self) -> None:
        """Plugins that share a name each keep theirs, as `plugin:name`. One in the top `skills/` keeps it plain."""
        namesakes: dict[str, list[GitSkill]] = defaultdict(list)
        for each in self._candidates:
            namesakes[each.own_name].append(each)
        for group in namesakes.values():
            group = [each for each in group if not self._aside(each, "")] if len(group) > 1 else []
            first = next((each for each in group if _rank(each, "") == _IN_SKILLS), None)
            rivals = [(each, each.plugin) for each in group if each.plugin and _rank(each, "") != _IN_SKILLS]
            owners = {plugin.name for _, plugin in rivals}
            for each, plugin in rivals:
                if first is None:
                    clashes = len(owners) > 1
                else:
                    files = self.revision.files
                    is_copy = files.get(first.file) == files.get(each.file)
                    clashes = first.plugin is not None and first.plugin.name != plugin.name and not is_copy
                each.prefix = plugin.name if clashes else ""

    def _submodule_addresses(self) -> dict[str, str]:
        if ".gitmodules" not in self.revision.files:
            return {}
        (content,) = self.revision.read([".gitmodules"])
        sections = [dict(_SUBMODULE.findall(text)) for text in content[:65_536].decode(errors="replace").split("[")]
        return {each["path"]: without_credentials(each["url"]) for each in sections if len(each) == 2}


def _unwanted(ranks: dict[GitSkill, int], under: str) -> dict[int, str]:
    """The places that do not count, because the repository has put its skills somewhere better."""
    count = [list(ranks.values()).count(rank) for rank in range(_COMMAND)]
    has_home = bool(count[_IN_SKILLS] or count[_IN_PLUGIN])
    unwanted = {_FOR_AGENT: "for one agent"} if has_home else {}
    # Under a skill at the top, all are its companions; but beside many in a flat row, a few deeper ones are strays.
    has_top = any(each.place == "" for each in ranks)
    if not under and (count[_AT_TOP] > 5 * count[_DEEPER] if has_top else has_home):
        unwanted[_DEEPER] = "apart from the rest"
    return unwanted


def _rank(candidate: GitSkill, under: str) -> int:
    path = _relative(candidate.place, under)
    if candidate.is_command:
        return _COMMAND
    if is_inside(path, "skills") or is_inside(candidate.place, "skills"):
        return _IN_SKILLS
    if candidate.plugin:
        return _IN_PLUGIN
    return _FOR_AGENT if _AGENT_FOLDER.match(path) else _AT_TOP if _depth(path) <= 1 else _DEEPER


def _preference(candidate: GitSkill, rank: int) -> tuple[object, ...]:
    *folders, own = candidate.place.lower().split("/")
    agent = _FIRST_AGENTS.index(folders[0]) if folders and folders[0] in _FIRST_AGENTS else len(_FIRST_AGENTS)
    translated = any(map(_LANGUAGE.fullmatch, folders))
    hidden = candidate.place.startswith(".")
    return (
        candidate.skill is None,
        rank,
        hidden,
        agent,
        translated,
        own != candidate.own_name,
        len(folders),
        candidate.place,
    )


def _is_internal(candidate: GitSkill) -> bool:
    metadata = candidate.skill.frontmatter.get("metadata") if candidate.skill else None
    return isinstance(metadata, dict) and flag(metadata.get("internal")) is True


def _relative(path: str, folder: str) -> str:
    return path.removeprefix(folder).lstrip("/")


def _depth(path: str) -> int:
    return path.count("/") + 1 if path else 0
