"""An audit of some skills: their facts, what outside scanners add, and which lures the user has not approved."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TypedDict

from openskilld.base.errors import OpenskilldError
from openskilld.discovery.file import SkillFile
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.audit.facts import Facts, facts_of
from openskilld.features.audit.finding import Finding, Severity
from openskilld.features.audit.scanners import Scanners
from openskilld.features.audit.summary import summary
from openskilld.features.audit.targets import is_path, skills_below
from openskilld.pipeline.verdict import Verdict


class AuditFinding(TypedDict):
    rule: str
    severity: Severity
    file: str  # relative to the skill's folder
    line: int
    message: str
    lure: bool  # and not approved
    approved: bool
    scanner: str | None


class AuditedSkill(TypedDict):
    name: str
    path: str
    held: bool  # a lure in the main file is not approved
    summary: str
    findings: list[AuditFinding]


class AuditReport(TypedDict):
    skills: list[AuditedSkill]
    lures: int  # in any file, and not approved
    notices: list[str]


def audit(engine: Engine, caller: Caller, given: Sequence[str], scanners: Scanners) -> AuditReport:
    """`given` are names and paths; with none, every skill that the caller has."""

    @cache
    def catalog() -> Catalog:
        return engine.catalog(caller)

    @cache
    def known() -> dict[str, Verdict]:
        return {each.file.real_path: each for each in (*catalog().others, *catalog().winners.values())}

    files: dict[str, tuple[SkillFile, str]] = {}
    notices: list[str] = []
    for each in given:
        if not is_path(each):
            verdict = catalog().find(each)
            files[verdict.file.real_path] = verdict.file, verdict.name
            continue
        found, warnings = skills_below(os.path.abspath(each))
        if not found:
            message = f"There is no SKILL.md at or below {each}. Give a skill's name, its folder or a folder above."
            raise OpenskilldError("no_skill", message, 404)
        files |= {file.real_path: (file, "") for file in found}
        notices += warnings
    if not given:
        files = {path: (each.file, each.name) for path, each in sorted(known().items(), key=lambda pair: pair[1].name)}
    skills = []
    for file, name in files.values():
        facts, approved = facts_of(file, name), set[str]()
        if any(each.mark for each in facts.findings) and (owner := known().get(file.real_path)):
            approved.update(catalog().settings.approvals.of(owner.root.scope, owner.name).lures)
        skills.append(_audited(facts, scanners.findings(facts), approved))
    lures = sum(finding["lure"] for skill in skills for finding in skill["findings"])
    return {"skills": skills, "lures": lures, "notices": [*notices, *scanners.failures]}


def _audited(facts: Facts, scanned: list[Finding], approved: set[str]) -> AuditedSkill:
    findings: list[AuditFinding] = [
        {
            "rule": each.rule,
            "severity": "warning" if each.mark in approved else each.severity,
            "file": each.file,
            "line": each.line,
            "message": each.message,
            "lure": bool(each.mark) and each.mark not in approved,
            "approved": each.mark in approved,
            "scanner": each.scanner or None,
        }
        for each in (*facts.findings, *scanned)
    ]
    held = any(each["lure"] and each["file"] == os.path.basename(facts.path) for each in findings)
    return {"name": facts.name, "path": facts.path, "held": held, "summary": summary(facts), "findings": findings}
