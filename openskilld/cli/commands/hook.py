"""Whatever goes wrong, this exits 0 and soon: to a host, any other exit is an error or blocks the user's message."""

import argparse
import json
import os
import signal
import sys

from openskilld.base.errors import OpenskilldError
from openskilld.cli.output import notify
from openskilld.cli.reading import folder
from openskilld.client.on_demand import summon
from openskilld.client.session import Session, own_environment

DAEMON_SECONDS = 3  # then it answers by itself
TOTAL_SECONDS = 8
_KEPT = 32_000  # characters from each end of a long text


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", metavar="AGENT", help="the agent whose JSON is on standard input")
    add("--folder", metavar="DIR", type=folder, help="its settings folder, if that is not the usual one")
    add("--profile", metavar="NAME", help="a profile from the config")
    parser.error = _give_up  # type: ignore[method-assign,assignment]


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGALRM, lambda *_: _give_up(f"The hook gave up after {TOTAL_SECONDS} s."))
    signal.alarm(TOTAL_SECONDS)
    event = {}
    try:
        event = {key: _trimmed(value) for key, value in json.loads(sys.stdin.buffer.read()).items()}
        cwd = event.get("cwd")
        workspace = os.path.abspath(cwd) if isinstance(cwd, str) and os.path.isdir(cwd) else os.getcwd()
        summon(args.agent, workspace)
        keys = {"agent": args.agent, "event": event, "folder": args.folder, "profile": args.profile}
        keys |= own_environment() | {"workspace": workspace}
        output = Session(timeout=DAEMON_SECONDS).ask("/v1/hook", keys)["output"]
    except OpenskilldError as error:
        notify(error.message)
        # Hosts hide a hook's stderr, and the user should hear once why there are no skills.
        starting = event.get("hook_event_name") == "SessionStart" and error.code != "unknown_agent"
        output = {"systemMessage": f"openskilld: {error.message}"} if starting else {}
    except Exception as error:
        # The exception's own text could quote the user's message.
        _give_up(f"The hook failed ({type(error).__name__})." if event else "The hook needs a JSON object as input.")
    finally:
        signal.alarm(0)
    if output:
        print(json.dumps(output))
    return 0


def _trimmed(value: object) -> object:
    return f"{value[:_KEPT]} {value[-_KEPT:]}" if isinstance(value, str) and len(value) > 2 * _KEPT else value


def _give_up(cause: str) -> None:
    notify(cause)
    sys.stderr.flush()
    os._exit(0)
