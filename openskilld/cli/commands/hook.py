"""Whatever goes wrong, this exits 0 and soon: to a host, any other exit is an error or blocks the user's message."""

import argparse
import json
import os
import signal
import sys
import time

from openskilld.base.errors import OpenskilldError
from openskilld.cli.output import notify
from openskilld.cli.reading import folder
from openskilld.client.address import signpost
from openskilld.client.on_demand import summon
from openskilld.client.session import Session, own_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# In seconds. On an overloaded machine they stretch, or every answer would be lost.
QUICK = 0.9  # for a message or a read, which the user waits for every time
SUGGESTING = 0.8
DAEMON = 0.5  # for the rest, which then answer by themselves
PATIENT = 8  # however busy the machine is; going without the block or a refusal costs more than waiting
_KEPT = 32_000  # characters from each end of a long text


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", metavar="AGENT", help="the agent whose JSON is on standard input")
    add("--folder", metavar="DIR", type=folder, help="its settings folder, if that is not the usual one")
    add("--profile", metavar="NAME", help="a profile from the config")
    parser.error = _refuse_arguments  # type: ignore[method-assign,assignment]


def run(args: argparse.Namespace) -> int:
    began = time.time()
    event: dict[str, object] = {}
    signal.signal(signal.SIGALRM, lambda *_: _finish(_failure(event, "The hook gave up waiting.")))
    signal.alarm(PATIENT)
    try:
        event = _trimmed({**json.loads(sys.stdin.buffer.read())})
        _answer(args, event, began)
    except OpenskilldError as error:
        _finish(_failure(event, error.message, error.code != "unknown_agent"))
    except Exception as error:
        # The exception's own text could quote the user's message.
        cause = f"The hook failed ({type(error).__name__})." if event else "The hook needs a JSON object as input."
        _finish(_failure(event, cause))
    _finish({})


def _answer(args: argparse.Namespace, event: dict[str, object], began: float) -> None:
    tool, given = event.get("tool_name"), event.get("tool_input")
    if isinstance(given, dict) and "command" in given and "SKILL.md" not in str(given["command"]):
        return
    roots = event.get("workspace_roots")
    cwd = event.get("cwd") or (roots[0] if isinstance(roots, list) and roots else None)
    workspace = os.path.abspath(cwd) if isinstance(cwd, str) and os.path.isdir(cwd) else os.getcwd()
    stretch = min(max(1, os.getloadavg()[0] / (os.cpu_count() or 1) - 1), PATIENT / QUICK)
    is_quick = str(tool).lower() != "skill" if tool else not str(event.get("prompt", "/")).lstrip().startswith("/")
    if is_quick:
        signal.setitimer(signal.ITIMER_REAL, max(0.01, began + QUICK * stretch - time.time()))
    summon(args.agent, workspace)
    if not tool and event.get("session_id"):
        _wait_for_turn(str(event["session_id"]))
    keys = {"agent": args.agent, "profile": args.profile, "workspace": workspace, **own_environment()}
    session = Session(timeout=PATIENT if is_quick else DAEMON * stretch)
    asked = {"event": event, "folder": args.folder, "until": began + SUGGESTING * stretch, "confirm": True}
    reply = session.ask("/v1/hook", keys | asked)
    signal.signal(signal.SIGALRM, lambda *_: _finish({}))
    signal.alarm(0)
    _write(reply["output"])
    if "delivery" in reply:
        signal.setitimer(signal.ITIMER_REAL, max(began + QUICK * stretch - time.time(), 0.1 * stretch))
        again = session.ask_here if session.unreachable else session.ask
        again("/v1/hook", keys | {"delivery": reply["delivery"], "max_age": PATIENT})


def _wait_for_turn(session: str) -> None:
    """Copilot sends the first message while a slow start hook still runs, and both would then bring the block."""
    try:
        os.makedirs(folder := os.path.dirname(signpost()), mode=0o700, exist_ok=True)
        turns = os.open(f"{folder}/hooks.lock", os.O_RDWR | os.O_CREAT, 0o600)
        # One byte for each session, held until this process ends.
        os.lseek(turns, int.from_bytes(session.encode(errors="replace")) % (2**31 - 1), os.SEEK_SET)
        os.lockf(turns, os.F_LOCK, 1)
    except OSError:
        pass  # at worst, the model is told twice


def _failure(event: dict[str, object], cause: str, is_ours: bool = True) -> dict[str, object]:
    notify(cause)
    if str(event.get("tool_name")).lower() == "skill":  # it may be one that is disabled
        ruling = {"permissionDecision": "ask", "permissionDecisionReason": f"openskilld cannot check it. {cause}"}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **ruling}, **ruling}
    if event.get("command_source") in ("userSettings", "projectSettings", "plugin"):
        return {"decision": "block", "reason": f"openskilld cannot check this skill. {cause}"}
    # Hosts hide a hook's stderr, and the user should hear once why there are no skills.
    starting = is_ours and event.get("hook_event_name") == "SessionStart"
    return {"systemMessage": f"openskilld: {cause}"} if starting else {}


def _trimmed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _trimmed(each) for key, each in value.items()}
    return f"{value[:_KEPT]} {value[-_KEPT:]}" if isinstance(value, str) and len(value) > 2 * _KEPT else value


def _write(output: object) -> None:
    if output:
        print(json.dumps(output), flush=True)


def _refuse_arguments(cause: str) -> NoReturn:
    _finish(_failure({}, cause))


def _finish(output: object) -> NoReturn:
    """Waits for no thread, since a search may have been left behind."""
    try:
        _write(output)
        sys.stderr.flush()
    finally:
        os._exit(0)
