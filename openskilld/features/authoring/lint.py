"""Finds the skills below a path and applies every rule to each."""

import codecs
import os
from collections.abc import Iterator

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import read_regular
from openskilld.discovery.file import SkillFile
from openskilld.features.audit.finding import Finding, error, warning
from openskilld.features.audit.hidden import check_characters
from openskilld.features.audit.running import check_running
from openskilld.features.audit.targets import skills_below
from openskilld.features.authoring.description import check_description
from openskilld.features.authoring.references import referenced_files
from openskilld.features.authoring.standard import Frontmatter, check_standard, read_strictly
from openskilld.features.install.choice import Unusable, installer_for
from openskilld.features.libraries.findings import check_libraries
from openskilld.hooks.registry import Plugins
from openskilld.skill.frontmatter import decode
from openskilld.skill.lures.find import find_lures
from openskilld.skill.lures.lure import RULES as LURES
from openskilld.skill.model import Skill
from openskilld.skill.recipe import read_recipes

RULES = (
    *("file", "yaml", "name", "description", "compatibility", "unknown-key", "gate", *LURES),
    *("vague-description", "missing-file", "recipe", "libraries", "hidden-unicode", "download-and-run"),
)


def lint(path: str, plugins: Plugins) -> Iterator[tuple[str, list[Finding]]]:
    """Each file's absolute path and findings. `path` is a skill's file, its folder or any folder above."""
    path = os.path.abspath(path)
    files, warnings = skills_below(path)
    for file in files:
        yield file.path, sorted(_check_file(file, plugins))
    if warnings:
        yield path, [warning(1, "file", each) for each in warnings]
    if not files:
        cause = (
            "no SKILL.md is in or below this folder"
            if os.path.isdir(path)
            else "there is no such skill, file or folder"
        )
        yield path, [error(1, "file", cause)]


def _check_file(file: SkillFile, plugins: Plugins) -> list[Finding]:
    if not file.digest:
        return [error(1, "file", file.problem)]
    try:
        content = read_regular(file.real_path)[0]
        text = decode(content)
    except Unreadable as problem:
        return [error(problem.line or 1, "file", problem.cause)]
    findings = [*_check_file_itself(file, content), *check_characters(text)]
    for each in check_running(text, file.skill.lures if file.skill else find_lures(content)):
        advice = "loading holds the skill, since it" if each.mark else "declare an `install` recipe in place of"
        findings.append(each._replace(message=f"{advice} {each.message}"))
    for path, line in referenced_files(text).items():
        if not os.path.exists(os.path.join(os.path.dirname(file.path), path)):
            findings.append(warning(line, "missing-file", f"{path} is not in the skill's folder"))
    try:
        front = read_strictly(text)
    except Unreadable as problem:
        return [*findings, error(problem.line or 1, "yaml", problem.cause)]
    findings += [*front.findings, *check_standard(front, file.folder_name)]
    if file.skill:
        findings += [*_check_meaning(file.skill, front), *_check_libraries(file)]
        findings += _check_recipes(file.skill, front.line("install", "metadata"), plugins)
    elif all(finding.severity != "error" or finding.mark for finding in findings):
        findings.append(error(1, "file", file.problem))
    return findings


def _check_file_itself(file: SkillFile, content: bytes) -> Iterator[Finding]:
    if (name := os.path.basename(file.path)) != "SKILL.md":
        # The reference validator takes this one other spelling.
        finding = warning if name == "skill.md" else error
        yield finding(1, "file", f"other loaders do not find {name}; rename it to SKILL.md")
    if content.startswith(codecs.BOM_UTF8):
        yield error(1, "file", "a byte-order mark hides the frontmatter from other loaders; save as UTF-8 without BOM")


def _check_meaning(skill: Skill, front: Frontmatter) -> Iterator[Finding]:
    if front.fields.get("description"):
        yield from check_description(skill, front.line("description"))
    gate_line = front.line("requires", "os", "metadata")
    if skill.needs.unreadable:
        yield error(gate_line, "gate", f"the skill is always blocked: {skill.needs.unreadable}")
    for each in skill.warnings:
        if each.key:  # the others are about syntax, which has been read strictly
            yield warning(front.lines.get(each.key, gate_line), "gate", str(each))


def _check_libraries(file: SkillFile) -> Iterator[Finding]:
    for remark in check_libraries(file):
        if remark.file == os.path.basename(file.path):
            yield warning(remark.line, "libraries", remark.message)
        else:
            yield warning(1, "libraries", f"{remark.file}:{remark.line}: {remark.message}")


def _check_recipes(skill: Skill, line: int, plugins: Plugins) -> Iterator[Finding]:
    for recipe in read_recipes(skill.needs.recipes):
        try:
            installer_for(recipe, plugins)
        except Unusable as reason:
            yield warning(line, "recipe", f"the recipe `{recipe}` cannot run: {reason}")
