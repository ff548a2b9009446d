import contextlib
import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from registry import Registry
from scratch import COMMAND, gate, wait_for, write, write_skill

from openskilld.base.errors import OpenskilldError
from openskilld.features.agents import conversations

TLS = "Rotate TLS certificates on nginx servers."
MESSAGE = "UserPromptSubmit"
ABOUT_TLS = "please rotate the TLS certificates on our nginx servers"


def context(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.mark.parametrize(
    ("agent", "size", "cap"),
    [
        ("claude", lambda text: len(text.encode("utf-16-le")) // 2, 10_000),
        ("codex", lambda text: len(text.encode()), 10_000),
        ("gemini", len, 30_000),
        ("opencode", len, 30_000),
    ],
)
def test_the_block_fills_but_never_passes_the_hosts_cap(hook, managed, agent, size, cap):
    for number in range(400):
        write_skill(managed, f"skill-{number}", "证书 <轮换> 😀 & more. " * 12)
    text = hook(agent, "SessionStart")
    assert 0.9 * cap < size(text) <= cap
    assert ("</available_skills>" in text) == (agent != "gemini")


@pytest.mark.parametrize("budget", [0, 60, 300, 700])
def test_no_answer_passes_the_budget(user, hook, managed, budget):
    user.configure(f"budget: {budget}")
    write_skill(managed, "rotate-tls", TLS * 9)
    assert len(hook("claude", "SessionStart")) <= budget
    for number in range(20):
        write_skill(managed, f"new-{number}")
    assert len(hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS)) <= budget


def test_a_skill_is_suggested_once_a_conversation(user, hook):
    user.skill("rotate-tls", TLS)
    user.skill("bake-bread")
    hook("claude", "SessionStart")
    assert hook("claude", "UserPromptSubmit", prompt="thanks, that is all") == ""
    assert TLS in hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS)
    assert hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS) == ""
    assert TLS in hook("claude", "UserPromptSubmit", "another", prompt=ABOUT_TLS)
    assert hook("claude", "SessionStart", source="resume") == ""
    assert TLS in hook("claude", "SubagentStart")
    assert hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS) == ""
    assert TLS in hook("claude", "SessionStart", source="compact")
    assert TLS in hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS)


def test_each_change_is_told_once(user, hook):
    for name in ("kept", "reworded", "deleted"):
        user.skill(name)
    user.skill("freed", extra=gate(requires={"bins": ["late-tool"]}))
    hook("claude", "SessionStart")
    user.skill("kept", body="Another body.")
    assert hook("claude", "UserPromptSubmit", prompt="hi") == ""
    user.skill("reworded", "Now different.")
    user.tool("late-tool")
    shutil.rmtree(user.personal / "deleted")
    news = hook("claude", "UserPromptSubmit", prompt="hi")
    assert "Now different." in news and "Does freed." in news and "No longer available: deleted." in news
    assert "kept" not in news
    assert hook("claude", "UserPromptSubmit", prompt="hi") == ""


def test_blocked_and_manual_skills_are_never_offered(user, hook):
    user.skill("rotate-tls", TLS, gate(requires={"bins": ["absent-tool"]}))
    user.skill("renew-tls", TLS, "disable-model-invocation: true")
    assert hook("claude", "SessionStart") == hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS) == ""


def test_what_claude_lists_itself_is_left_out_but_still_suggested(user, hook):
    own = user.home / ".claude/skills"
    write_skill(own, "rotate-tls", TLS)
    write_skill(user.workspace / ".claude/skills", "of-project")
    write(user.home / ".claude/commands/old.md", "An old command.")
    (own / "linked").symlink_to(user.skill("linked").parent)
    write_skill(own, "copied"), user.skill("copied")
    write_skill(own, "group/nested"), user.skill("ours")
    text = hook("claude", "SessionStart")
    assert "Does ours." in text and "nested" in text
    assert not [name for name in ("rotate-tls", "of-project", "old", "linked", "copied") if f'"{name}"' in text]
    assert TLS in hook("claude", "UserPromptSubmit", prompt=ABOUT_TLS)


def test_the_hosts_entry_is_amended_where_it_would_mislead(user, hook):
    write_skill(user.home / ".claude/skills", "deploy", "The general way.")
    write_skill(user.workspace / "skills", "deploy", "This project's way.")
    write_skill(user.home / ".claude/skills", "keyed")
    user.configure("skills: {keyed: {env: {TOKEN: s3cret}}}")
    text = hook("claude", "SessionStart")
    assert "replaces" in text and "~/project/skills/deploy/SKILL.md" in text and "openskilld exec keyed" in text
    assert "s3cret" not in text and "<available_skills>" not in text


@pytest.mark.parametrize(
    ("agent", "file", "list_off"),
    [
        ("codex", ".codex/config.toml", "skills.include_instructions = false"),
        ("gemini", ".gemini/settings.json", '{"skills": {"enabled": false}} // by hand'),
    ],
)
def test_we_list_a_hosts_skills_only_while_its_own_list_is_off(user, hook, agent, file, list_off):
    user.skill("shared")
    assert hook(agent, "SessionStart") == ""
    write(user.home / file, list_off)
    assert "Does shared." in hook(agent, "SessionStart")


@pytest.mark.parametrize(
    ("agent", "file", "content"),
    [
        ("claude", ".claude/settings.json", '{"skillOverrides": {"hidden": "off"}}'),
        ("codex", ".codex/config.toml", '[[skills.config]]\nname = "hidden"\nenabled = false'),
        (
            "codex",
            ".local/share/openskilld/skills/its-folder/agents/openai.yaml",
            "policy:\n  allow_implicit_invocation: false",
        ),
        ("gemini", ".gemini/settings.json", '{"skills": {"disabled": ["hidden"]}}'),
        ("opencode", ".config/opencode/opencode.json", '{"permission": {"skill": {"*": "deny", "sh*": "allow"}}}'),
        ("claude", "project/.claude/settings.local.json", '{"skillOverrides": {"its-folder": "user-invocable-only"}}'),
        ("claude", "project/.claude/settings.json", '{"permissions": {"deny": ["Skill(hidden)"]}}'),
        ("claude", ".claude/settings.json", '{"permissions": {"deny": ["Bash", "Skill(hid*)", "Skill(other *)"]}}'),
        ("gemini", "project/.gemini/settings.json", '{"skills": {"disabled": ["Hidden"]}}'),
        ("opencode", "project/opencode.json", '{"permission": {"skill": {"hidden": "deny"}}}'),
        ("opencode", "project/.opencode/opencode.jsonc", '{"permission": {"skill": {"h*": "deny",}}}'),
        ("copilot", ".copilot/settings.json", '{"disabledSkills": ["hidden"]}'),
        ("pi", ".pi/agent/settings.json", '{"skills": ["!*", "+skills/shown"]}'),
        ("pi", "project/.pi/settings.json", '{"skills": ["-skills/its-folder/SKILL.md"]}'),
        ("openclaw", ".openclaw/openclaw.json", "{skills: {entries: {hidden: {enabled: false}}}}"),
        ("openclaw", ".openclaw/openclaw.json", "{agents: {defaults: {skills: ['shown']}}}"),
    ],
)
def test_what_the_user_hid_in_the_host_stays_hidden(user, ask, hook, managed, agent, file, content):
    (
        write(managed / "its-folder/SKILL.md", f"---\nname: hidden\ndescription: {TLS}\n---\n"),
        write_skill(managed, "shown"),
    )
    assert "hidden" in hook(agent, "SessionStart")
    write(user.home / file, content)
    text = hook(agent, "SessionStart") + hook(agent, "BeforeAgent" if agent == "gemini" else MESSAGE, prompt=ABOUT_TLS)
    assert "shown" in text and "hidden" not in text
    hidden, shown = ask("/v1/skills", agent=agent)["skills"]
    assert (hidden["state"], hidden["appears"], shown["appears"]) == ("disabled", None, "full")
    with pytest.raises(OpenskilldError, match="disabled"):
        ask("/v1/skills/hidden", agent=agent)
    assert ask("/v1/skills/hidden")["name"] == "hidden"


def test_skills_that_ship_with_one_host_are_not_offered_to_another(user, hook):
    write_skill(user.home / ".codex/skills/.system", "imagegen")
    write(user.home / ".codex/config.toml", "skills.include_instructions = false")
    user.run("connect", "codex")
    assert "imagegen" in hook("codex", "SessionStart")
    assert hook("claude", "SessionStart") == ""


def test_gemini_is_not_suggested_skills_for_our_own_block(hook, managed):
    write_skill(managed, "rotate-tls", TLS)
    write_skill(managed, "bake-bread")
    block = hook("gemini", "SessionStart")
    assert hook("gemini", "BeforeAgent", prompt=f"<hook_context>{block}{ABOUT_TLS}</hook_context>\n\nhi") == ""
    assert TLS in hook("gemini", "BeforeAgent", prompt=f"<hook_context>{block}</hook_context>\n\n{ABOUT_TLS}")


def test_cursor_and_copilot_get_each_skill_from_one_place(user, ask, hook, managed):
    user.skill("native"), write_skill(managed, "ours")
    assert hook("claude", "SessionStart", cursor_version="3.1") == ""
    assert hook("claude", "SessionStart", timestamp="2026-01-01T00:00:00Z") == ""
    event = {"hook_event_name": "SessionStart"}
    assert ask("/v1/hook", agent="claude", event=event, env=["CURSOR_VERSION"])["output"] == {}
    assert ask("/v1/hook", agent="claude", event=event, env=["CURSOR_VERSION", "CLAUDE_CODE_ENTRYPOINT"])["output"]
    assert ask("/v1/hook", agent="cursor")["names"] == ask("/v1/hook", agent="copilot")["names"] == ["ours"]


@pytest.mark.parametrize("agent_first", [True, False])
def test_what_one_host_hides_is_hidden_from_it_alone(user, ask, managed, agent_first):
    write_skill(managed, "hidden"), write_skill(managed, "shown")
    write(user.home / ".claude/settings.json", '{"skillOverrides": {"hidden": "off"}}')
    asked = [({"agent": "claude"}, ["shown"]), ({}, ["hidden", "shown"])]
    for keys, expected in asked if agent_first else reversed(asked):
        assert ask("/v1/prompt", **keys)["full"] == expected
        assert ask("/v1/status", **keys)["skills"]["ready"] == len(expected)


def test_memory_is_bounded_and_holds_no_message(user, hook, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_CONVERSATIONS", 3)
    user.skill("bake-bread")
    for number in range(50):
        user.skill("rotate-tls", f"{TLS} Version  {number}.")
        assert TLS in hook("claude", "UserPromptSubmit", f"../../{number}", prompt=f"{ABOUT_TLS} s3cret")
    kept = list((user.home / ".local/state/openskilld/conversations").glob("*.json"))
    assert len(kept) <= 3 + 32 + 3 and not any("s3cret" in path.read_text() for path in kept)


def test_only_what_was_delivered_counts_and_a_missed_block_comes_with_the_next_message(user, ask, hook):
    user.skill("rotate-tls", TLS), user.skill("bake-bread")
    start, message = ({"hook_event_name": name, "session_id": "one"} for name in ("SessionStart", MESSAGE))
    ask("/v1/hook", agent="claude", event=start, confirm=True)
    for _ in range(2):
        reply = ask("/v1/hook", agent="claude", event=message | {"prompt": ABOUT_TLS}, confirm=True)
        assert "Does bake-bread." in context(reply["output"]) and "may suit" in context(reply["output"])
    ask("/v1/hook", agent="claude", delivery=reply["delivery"])
    assert hook("claude", MESSAGE, prompt=ABOUT_TLS) == ""


def test_a_slow_search_is_left_behind_and_its_suggestion_comes_later(user, ask, hook, monkeypatch):
    user.skill("rotate-tls", TLS)
    hook("claude", "SessionStart")
    user.skill("bake-bread")
    event, released = {"hook_event_name": MESSAGE, "session_id": "one", "prompt": ABOUT_TLS}, threading.Event()
    with monkeypatch.context() as patch:
        patch.setattr(ask.app.search, "suggest", lambda *_, seconds: released.wait() and [])
        text = context(ask("/v1/hook", agent="claude", event=event, until=time.time() + 0.05)["output"])
    released.set()
    assert "Does bake-bread." in text and TLS not in text and TLS in hook("claude", MESSAGE, prompt=ABOUT_TLS)


def test_the_workspace_stays_when_the_model_changes_folder(user, hook):
    write_skill((notes := user.home / "notes") / "skills", "of-notes")
    (notes / "sub").mkdir()
    assert "of-notes" in hook("claude", "SessionStart", cwd=notes)
    assert hook("claude", MESSAGE, cwd=notes / "sub", prompt="hi") == ""
    assert "of-notes" in hook("claude", "SubagentStart", cwd=notes / "sub", agent_id="a")
    assert "of-notes" in hook("claude", "SessionStart", cwd=notes / "sub", source="compact")
    assert "No longer available" in hook("claude", "SessionStart", cwd=notes / "sub", source="resume")


def test_the_user_hears_one_line_when_it_has_changed(user, tell, managed):
    user.configure("budget: 900")
    write(managed / "broken/SKILL.md", ""), write_skill(managed, "blocked", extra=gate(os=["win32"]))
    for number in range(40):
        write_skill(managed, f"skill-{number}")
    assert re.fullmatch(
        r"openskilld: Skills: 1 invalid, 1 blocked, \d+ left out .*", tell("claude", "SessionStart")["systemMessage"]
    )
    assert "systemMessage" not in tell("claude", "SessionStart", "two")
    shutil.rmtree(managed / "broken")
    assert "Skills: 1 blocked" in tell("claude", MESSAGE, prompt="hi")["systemMessage"]
    assert tell("claude", MESSAGE, prompt="hi") == {}


def test_a_skill_that_the_host_lists_is_announced_when_its_tool_arrives(user, hook):
    write_skill(user.home / ".claude/skills", "waiting", extra=gate(requires={"bins": ["late-tool"]}))
    hook("claude", "SessionStart")
    user.tool("late-tool")
    assert "Does waiting." in hook("claude", MESSAGE, prompt="hi")


def test_copilots_first_message_may_overtake_its_start(hook, managed):
    write_skill(managed, "pdf")
    assert "Does pdf." in hook("copilot", "UserPromptSubmit", prompt="hi")
    assert hook("copilot", "SessionStart", source="new", initial_prompt="hi") == ""
    assert "Does pdf." in hook("copilot", "SessionStart", "two", source="new", initial_prompt="hi")
    assert "Does pdf." in hook("copilot", "SessionStart", source="resume", initial_prompt="hi")


def test_copilot_gets_each_skill_once(user, ask, tell):
    write_skill(user.home / ".claude/skills", "of-claude"), user.skill("group/nested")
    write_skill(user.home / ".claude/skills", "gated", extra=gate(requires={"env": ["GITHUB_TOKEN"]}))
    user.run("connect", "copilot", env={"GITHUB_TOKEN": "made-up"})
    tell("copilot", "SessionStart")
    text = tell("copilot", "SessionStart")["additionalContext"]
    assert "of-claude" in text and "gated" in text and "nested" not in text
    assert "of-claude" in tell("copilot", None, agentName="task", agent_id="a")["additionalContext"]
    assert ask("/v1/hook", agent="copilot")["names"] == []
    rows = ask("/v1/skills", agent="copilot")["skills"]
    assert {row["name"]: row["via"] for row in rows} == {"gated": None, "nested": "agent", "of-claude": "hook"}


def test_cursor_gets_the_list_from_its_mcp_server_until_it_has_the_hook(user, ask):
    write(user.workspace / "skills/pdf/SKILL.md", "---\nname: PDF Tools (beta)\ndescription: Fills forms.\n---\n")
    assert "- PDF Tools (beta): Fills forms." in ask("/v1/hook", agent="cursor")["tool"]
    user.run("connect", "cursor")
    event = {"hook_event_name": "sessionStart", "session_id": "s", "workspace_roots": [str(user.workspace)]}
    output = json.loads(user.run("hook", "cursor", input=json.dumps(event), cwd="/").stdout)
    assert list(output) == ["additional_context"] and "Fills forms." in output["additional_context"]
    assert ask("/v1/hook", agent="cursor")["tool"] == ""


def run_hook(user, name, **event):
    event = {"hook_event_name": name, "session_id": "one", "cwd": str(user.workspace), **event}
    return json.loads(user.run("hook", "claude", input=json.dumps(event), cwd="/").stdout or "{}")


def test_a_message_starts_an_install_and_the_next_hears_that_it_is_done(user):
    needs = gate(
        requires={"bins": ["certtool"]}, install=[{"kind": "pip", "package": "certtool", "bins": ["certtool"]}]
    )
    write_skill(user.home / ".claude/skills", "rotate-tls", TLS, needs)
    with contextlib.closing(Registry()) as registry:
        registry.wheel("certtool")
        wheel, released = registry.files[path := "/files/certtool-1.2.3-py3-none-any.whl"], threading.Event()
        registry.files[path] = lambda request: released.wait(60) and wheel
        user.serve(env=registry.environment)
        run_hook(user, "SessionStart")
        wait_for(lambda: "being installed for rotate-tls" in context(run_hook(user, MESSAGE, prompt=ABOUT_TLS)))
        released.set()
        wait_for(lambda: user.json("list")["skills"][0]["state"] == "ready", 120)
    assert "openskilld exec rotate-tls" in context(run_hook(user, MESSAGE, prompt="/go on"))


def test_hooks_that_overlap_bring_the_block_once(user):
    user.skill("pdf")
    with ThreadPoolExecutor() as pool:
        outputs = pool.map(lambda _: run_hook(user, MESSAGE, prompt="/unknown"), range(4))
        assert "".join(map(context, outputs)).count("Does pdf.") == 1


def test_memory_outlives_the_daemon(user):
    write_skill(user.workspace / "skills", "rotate-tls", TLS)
    write_skill(user.workspace / "skills", "bake-bread")
    daemon = user.serve()
    start = run_hook(user, "SessionStart")
    assert TLS in context(run_hook(user, "UserPromptSubmit", prompt=ABOUT_TLS + " " * 3_000_000))
    daemon.terminate()
    daemon.wait()
    user.skill("later")
    news = context(run_hook(user, "UserPromptSubmit", prompt=ABOUT_TLS))
    assert "Does later." in news and TLS not in news
    shutil.rmtree(user.personal)
    assert run_hook(user, "SessionStart") == start


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        (["claude"], ""),
        (["claude"], "[1]"),
        (["claude"], '{"hook_event_name": ["Stop"], "cwd": 1}'),
        (
            ["claude"],
            '{"hook_event_name": "UserPromptSubmit", "prompt": "\\ud800 x", "cwd": "/gone", "session_id": {}}',
        ),
        (["nobody"], '{"hook_event_name": "SessionStart"}'),
        (["claude", "--from-a-later-release"], "{}"),
    ],
)
def test_a_hook_never_fails_its_host(user, arguments, given):
    assert user.run("hook", *arguments, input=given).stdout == ""


def test_a_broken_config_is_told_to_the_user_at_the_start_only(user):
    user.configure("budgit: 1")
    assert "budgit" in run_hook(user, "SessionStart")["systemMessage"]
    assert run_hook(user, "UserPromptSubmit", prompt="hi") == {}


def test_a_daemon_that_never_answers_is_passed_over(user):
    user.skill("pdf")
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(user.socket)
        silent.listen()
        assert "Does pdf." in context(run_hook(user, "SessionStart"))


def test_input_that_never_ends_is_given_up_on(user):
    with subprocess.Popen([COMMAND, "hook", "claude"], env=user.env, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_the_path_to_the_daemon_imports_nothing_heavy(user):
    user.serve()
    command = [sys.executable, "-X", "importtime", COMMAND, "hook", "claude"]
    imports = subprocess.run(command, env=user.env, input="{}", capture_output=True, text=True).stderr.split()
    assert "openskilld.client.wire" in imports and not {"pluggy", "dataclasses", "yaml", "typing"} & set(imports)


def test_geminis_mcp_server_learns_the_names_of_the_variables_hidden_from_it(ask):
    ask("/v1/hook", agent="gemini", event={"hook_event_name": "SessionStart"}, env=["SOME_API_KEY"])
    assert ask("/v1/hook", agent="gemini") == {"names": [], "tool": "", "env": ["SOME_API_KEY"]}
