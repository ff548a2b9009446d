"""What `openskilld` alone prints: skills, agents, the daemon, and the one most useful next step."""

import os

from openskilld import __version__
from openskilld.api.app import App
from openskilld.api.routes.skills import SkillList
from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.text import counted
from openskilld.cli.output import BOLD, print_fields, say, styled
from openskilld.cli.skill_table import state_counts
from openskilld.client.session import Session, own_environment
from openskilld.engine.caller import Caller
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.connections import connections_record
from openskilld.features.builtins import load_plugins
from openskilld.features.curate.openclaw_config import OpenClawFiles
from openskilld.pipeline.choices import command_line


def show_overview() -> int:
    places, session = Places.of_user(), Session()
    print(styled(f"openskilld {__version__}", BOLD), end="\n\n")
    try:
        reply: SkillList = session.ask("/v1/skills", own_environment() | {"workspace": _here()})
        connected = [name for name, folders in connections_record(places).read().items() if folders]
    except OpenskilldError as error:
        print_fields([("Problem", error.message), ("Next", "Run `openskilld doctor`.")])
        return 1
    agents: dict[str, Agent] = load_plugins(places).registered("register_agents")
    present = [name for name, agent in agents.items() if os.path.isdir(agent.folder(places.home, os.environ))]
    others = ", ".join(agents[name].title for name in present if name not in connected)
    titles = ", ".join(agents[name].title if name in agents else name for name in connected)
    cut = sum(skill["appears"] not in ("full", None) for skill in reply["skills"])
    block = f"{reply['used']:,} of {reply['budget']:,} characters" + f"; {counted(cut, 'skill')} cut to fit" * bool(cut)
    running = session.unreachable is None
    print_fields(
        [
            ("Skills", state_counts(reply["skills"]) or "none"),
            ("Block", block),
            (
                "Agents",
                (f"{titles} connected" if titles else "none connected") + f"; also found {others}" * bool(others),
            ),
            ("Daemon", "running" if running else "not running"),
            ("Next", _next_step(reply, places, [] if connected else present or ["AGENT"], cut, running)),
        ]
    )
    print()
    say("`openskilld --help` lists the commands.")
    return 0


def _next_step(reply: SkillList, places: Places, to_connect: list[str], cut: int, running: bool) -> str:
    """What is broken comes first, then what is not set up, then what could be better."""
    skills = reply["skills"]
    notices = {notice["topic"]: notice for notice in reversed(reply["notice_details"])}
    if broken := notices.get("settings") or notices.get("plugins"):
        return f"{broken['message']} Run `openskilld doctor`."
    if held := [skill["name"] for skill in skills if skill["held"] and skill["state"] == "blocked"]:
        return f"{counted(len(held), 'skill')} held as possible malware. Run `{command_line('why', held[:1])}`."
    if waiting := _in_openclaw(places):
        return f"OpenClaw has {waiting} to take over. Run `openskilld import openclaw`."
    if unread := notices.get("sources"):
        return f"{unread['message']} {unread['fix'] or ''}".rstrip()
    if all(skill["source"] == "bundled" for skill in skills):
        return "Get skills with `openskilld add OWNER/REPO`, or write one with `openskilld new NAME`."
    if to_connect:
        return f"Give an agent these skills with `{command_line('connect', to_connect[:1])}`."
    if notice := next((each for each in notices.values() if each["fix"]), None):
        return f"{notice['message']} {notice['fix']}"
    if invalid := [skill["name"] for skill in skills if skill["state"] == "invalid"]:
        return f"{counted(len(invalid), 'skill')} cannot be loaded. Run `{command_line('why', invalid[:1])}`."
    if cut:
        return "Make room in the block with `openskilld tidy`."
    if any(skill["state"] == "blocked" and not skill["missing"]["os"] for skill in skills):
        return "See what blocked skills lack with `openskilld list --state blocked`."
    if not running:
        return "Keep the daemon running, for faster answers, with `openskilld service install`."
    return "Nothing needs doing. Find a skill with `openskilld search WORDS`."


def _in_openclaw(places: Places) -> str:
    openclaw = OpenClawFiles(places.home, os.environ)
    if not openclaw.is_present:
        return ""
    from openskilld.features.curate.openclaw import not_yet_taken

    try:
        return not_yet_taken(App().engine.catalog(Caller()), openclaw)
    except OpenskilldError:
        return ""  # `doctor` reports it


def _here() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None
