"""An audit as SARIF 2.1.0, which code-scanning services and editors read."""

import os
from pathlib import PurePath
from urllib.parse import quote

from openskilld import __version__
from openskilld.features.audit.report import AuditedSkill, AuditFinding, AuditReport
from openskilld.features.audit.summary import RULES


def as_sarif(report: AuditReport, top: str) -> dict[str, object]:
    """Files below the folder `top` are named relative to it."""
    found = [(skill, finding) for skill in report["skills"] for finding in skill["findings"]]
    meanings = {_rule_id(each): each["rule"] if each["scanner"] else RULES[each["rule"]][0] for _, each in found}
    rules = [{"id": rule, "shortDescription": {"text": meaning}} for rule, meaning in meanings.items()]
    notices = [{"message": {"text": notice}} for notice in report["notices"]]
    run = {
        "tool": {"driver": {"name": "openskilld", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [_result(skill, finding, top) for skill, finding in found],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule_id(finding: AuditFinding) -> str:
    return f"{finding['scanner']}/{finding['rule']}" if finding["scanner"] else finding["rule"]


def _result(skill: AuditedSkill, finding: AuditFinding, top: str) -> dict[str, object]:
    path = PurePath(os.path.dirname(skill["path"]), finding["file"])
    uri = quote(os.fsencode(path.relative_to(top))) if path.is_relative_to(top) else path.as_uri()
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding["line"]}}
    # In a SARIF message, square brackets make a link.
    text = f"{skill['name']}: {finding['message']}".replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": _rule_id(finding),
        "level": finding["severity"],
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        **({"suppressions": [{"kind": "external", "status": "accepted"}]} if finding["approved"] else {}),
    }
