"""Finds the skills below a path and applies every rule to each."""

import codecs
import os
from collections.abc import Iterator

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import read_regular
from openskilld.discovery.file import SkillFile, read_skill_file
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.walk import Walk
from openskilld.features.authoring.description import check_description
from openskilld.features.authoring.downloads import check_downloads
from openskilld.features.authoring.finding import Finding, error, warning
from openskilld.features.authoring.hidden import check_characters
from openskilld.features.authoring.references import referenced_files
from openskilld.features.authoring.standard import Frontmatter, check_standard, read_strictly
from openskilld.features.install.choice import Unusable, installer_for
from openskilld.hooks.registry import Plugins
from openskilld.skill.frontmatter import decode
from openskilld.skill.model import Skill
from openskilld.skill.recipe import read_recipes


def lint(path: str, plugins: Plugins) -> Iterator[tuple[str, list[Finding]]]:
    """Each file's absolute path and findings. `path` is a skill's file, its folder or any folder above."""
    path = os.path.abspath(path)
    files, warnings = _discover(path)
    for file in files:
        yield file.path, sorted(_check_file(file, plugins))
    if warnings:
        yield path, [warning(1, "file", each) for each in warnings]
    if not files:
        cause = "no SKILL.md is in or below this folder" if os.path.isdir(path) else "there is no such file or folder"
        yield path, [error(1, "file", cause)]


def _discover(path: str) -> tuple[list[SkillFile], list[str]]:
    if not os.path.isdir(path):
        folder = os.path.dirname(path)
        read = read_skill_file(Root(folder), path, path, os.path.basename(folder), None)
        return [read[0]] if read else [], []
    folders = (path, *(os.path.join(path, each) for each in AGENT_FOLDERS))
    walks = [Walk(Root(folder), os.path.realpath(folder), {}, {}).run() for folder in folders if os.path.isdir(folder)]
    files: dict[str, SkillFile] = {}
    for found in (found for walk in walks for found in walk.found.values()):
        files.setdefault(found.file.real_path, found.file)
    return list(files.values()), [each for walk in walks for each in walk.warnings]


def _check_file(file: SkillFile, plugins: Plugins) -> list[Finding]:
    if not file.digest:
        return [error(1, "file", file.problem)]
    try:
        content = read_regular(file.real_path)[0]
        text = decode(content)
    except Unreadable as problem:
        return [error(problem.line or 1, "file", problem.cause)]
    findings = [*_check_file_itself(file, content), *check_characters(text), *check_downloads(text)]
    for path, line in referenced_files(text).items():
        if not os.path.exists(os.path.join(os.path.dirname(file.path), path)):
            findings.append(warning(line, "missing-file", f"{path} is not in the skill's folder"))
    try:
        front = read_strictly(text)
    except Unreadable as problem:
        return [*findings, error(problem.line or 1, "yaml", problem.cause)]
    findings += [*front.findings, *check_standard(front, file.folder_name)]
    if file.skill:
        findings += _check_meaning(file.skill, front)
        findings += _check_recipes(file.skill, front.line("install", "metadata"), plugins)
    elif all(finding.severity != "error" for finding in findings):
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


def _check_recipes(skill: Skill, line: int, plugins: Plugins) -> Iterator[Finding]:
    for recipe in read_recipes(skill.needs.recipes):
        try:
            installer_for(recipe, plugins)
        except Unusable as reason:
            yield warning(line, "recipe", f"the recipe `{recipe}` cannot run: {reason}")
