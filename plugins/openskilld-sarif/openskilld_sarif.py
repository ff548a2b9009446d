"""Runs the commands under `settings.sarif` in the config, and reads the SARIF that they print."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

import msgspec

from openskilld.plugin import Finding, Scanner, hookimpl

SECONDS = 300
_SEVERITIES: dict[str, Literal["error", "warning", "note"]] = {"error": "error", "note": "note", "none": "note"}


@hookimpl
def skill_scanners(settings: Mapping[str, Any]) -> Iterator[Scanner]:
    commands = settings.get("sarif") or {}
    for name, command in (commands if isinstance(commands, dict) else {"sarif": commands}).items():
        words = shlex.split(command) if isinstance(command, str) else command
        if not (words and isinstance(words, list) and all(isinstance(word, str) for word in words)):
            raise ValueError(f"`settings.sarif.{name}` must be a command, as text or a list of words")
        words = [os.path.expanduser(word) for word in words]
        # An upgrade of the scanner, or an edit of a rule file that the command names, scans afresh.
        files = [path for path in (shutil.which(words[0]), *words[1:]) if path and os.path.isfile(path)]
        yield Scanner(name, partial(scan, words), repr((words, list(map(os.path.getmtime, files)))))


def scan(words: list[str], place: str) -> Iterator[Finding]:
    has_place = any("{path}" in word for word in words)
    command = [word.replace("{path}", place) for word in words] if has_place else [*words, place]
    output, errors, status = _run(command)
    try:
        # Scanners exit 1 when they find something, so only the output tells whether one worked.
        runs = msgspec.json.decode(output)["runs"]
    except msgspec.DecodeError, KeyError, TypeError:
        last = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"{words[0]} printed no SARIF and exited with status {status}. {last}") from None
    for run in runs:
        if any(each.get("executionSuccessful") is False for each in run.get("invocations") or ()):
            raise ValueError(f"{words[0]} says that its scan did not finish")
        rules = run.get("tool", {}).get("driver", {}).get("rules") or []
        for result in run.get("results") or ():
            if result.get("kind") not in ("pass", "notApplicable"):
                yield _finding(result, rules, place)


def _run(command: list[str]) -> tuple[bytes, bytes, int]:
    """In an empty folder, so that the skill cannot supply the scanner's modules or its settings."""
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, process_group=0
        ) as child,
    ):
        try:
            return *child.communicate(timeout=SECONDS), child.returncode
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"{command[0]} took more than {SECONDS} s") from None
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)


def _finding(result: dict[str, Any], rules: list[dict[str, Any]], place: str) -> Finding:
    index, name = result.get("ruleIndex", -1), result.get("ruleId") or result.get("rule", {}).get("id")
    rule = rules[index] if 0 <= index < len(rules) else next((each for each in rules if each.get("id") == name), {})
    level = result.get("level") or rule.get("defaultConfiguration", {}).get("level")
    message = result.get("message", {}).get("text") or rule.get("shortDescription", {}).get("text", "")
    location = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    file = unquote(urlsplit(location.get("artifactLocation", {}).get("uri", "")).path)
    line = location.get("region", {}).get("startLine") or 1
    return Finding(
        line, _SEVERITIES.get(level, "warning"), name or rule.get("id", "finding"), message, _inside(file, place)
    )


def _inside(file: str, place: str) -> str:
    """Scanners name a file absolutely, or from the skill, the root or their own folder."""
    folder = place if os.path.isdir(place) else os.path.dirname(place)
    parts = [part for part in file.split("/") if part not in ("", ".", "..")]
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((ending for ending in endings if os.path.lexists(os.path.join(folder, ending))), "")
