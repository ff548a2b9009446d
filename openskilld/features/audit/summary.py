"""Facts in a few words: for one line, and for what a new version adds."""

from collections.abc import Iterable

from msgspec.structs import replace

from openskilld.base.stamps import Disk
from openskilld.base.text import counted, printable, some_of
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.audit.facts import Facts, facts_of
from openskilld.features.audit.finding import Finding
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.lures.lure import RULES as LURES

# Each rule, most telling first: what it means, and its words in a summary. `{}` stands for what was found.
RULES = {
    **{rule: (meaning, meaning) for rule, meaning in LURES.items()},
    "download-and-run": ("runs what it downloads", "runs what it downloads"),
    "hidden-unicode": ("has characters that a reader does not see", "has invisible characters"),
    "compiled": ("a compiled file, which cannot be read", "compiled file"),
    "script": ("a script or source file", "script"),
    "credential": ("names a place where credentials are kept", "names {}"),
    "host": ("names a host that it may contact", "hosts {}"),
    "variable": ("reads a variable", "reads {}"),
    "skill-key": ("asks for another name's config entry", "asks for the config entry {}"),
    "allowed-tools": ("tools that an agent may use without asking", "pre-approves {}"),
    "hooks": ("commands that an agent runs on events", "has hooks"),
    "command-tool": ("its slash command calls a tool directly", "calls the tool {}"),
    "inline-command": ("a command that some agents run on loading the skill", "has inline commands"),
    "recipe": ("installs a tool", "installs {}"),
    "unread": ("a file that was not read", "unread file"),
    "link": ("a host in a Markdown link", ""),
}
_FILES = ("compiled", "script", "unread")
NOTHING = "no script, host, credential path, variable, tool grant, hook or recipe was found"


def summary(*skills: Facts) -> str:
    """One line for one skill or many."""
    found: dict[str, dict[str, None]] = {}
    for skill in skills:
        for each in skill.findings:
            found.setdefault(each.rule, {})[skill.path + each.file if each.rule in _FILES else each.message[:60]] = None
    parts = [
        counted(len(found[rule]), words) if rule in _FILES else words.format(some_of(list(found[rule])))
        for rule, (_, words) in RULES.items()
        if words and rule in found
    ]
    return printable("; ".join(parts)) or NOTHING


@per_catalog_and_disk
def summary_of(catalog: Catalog, disk: Disk, verdict: Verdict) -> str:
    return summary(facts_of(verdict.file, verdict.name, disk))


def newly_possible(old: Facts | None, new: Facts) -> str:
    """A summary of only what `old` did not have; empty if there is nothing."""
    before = set(map(_identity, old.findings if old else ()))
    line = summary(replace(new, findings=[each for each in new.findings if _identity(each) not in before]))
    return "" if line == NOTHING else line


def lures_in(skills: Iterable[Facts]) -> list[tuple[Facts, Finding]]:
    return [(skill, finding) for skill in skills for finding in skill.findings if finding.mark]


def _identity(finding: Finding) -> tuple[str, str]:
    return finding.rule, finding.file if finding.rule in _FILES else finding.mark or finding.message
