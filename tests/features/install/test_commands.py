import os
import pty
import shlex
import shutil
import subprocess

import pytest
from scratch import COMMAND, gate, write, write_skill

from openskilld.cli.completion import candidates
from openskilld.cli.shell_script import shell_script

QUICK = {"kind": "quick", "package": "greet", "bins": ["greet"]}
SHELLS = ["bash", "zsh", "fish"]


def in_shell(user, shell, script):
    load = f"{COMMAND} shellenv | source" if shell == "fish" else f'eval "$({COMMAND} shellenv)"'
    command = [shutil.which(shell) or pytest.skip(f"{shell} is not installed"), "-c", f"{load}; {load}; {script}"]
    result = subprocess.run(command, env=user.env, cwd=user.workspace, capture_output=True, text=True, timeout=120)
    assert result.stderr == ""
    return result.stdout.splitlines()


@pytest.mark.parametrize("daemon", [False, True])
def test_exec_gives_variables_only_to_a_trusted_skill(user, daemon):
    user.skill("mine", extra=gate(primaryEnv="TOKEN", skillKey="keyed"))
    write_skill(user.workspace / "skills", "theirs", extra=gate(skillKey="keyed"))
    user.configure("skills: {keyed: {api_key: s3cret, env: {HOST: h}}, theirs: {env: {HOST: t}}}")
    if daemon:
        user.serve()
    show = ["sh", "-c", 'echo "$TOKEN/$HOST"']
    assert user.run("exec", "mine", "--", *show).stdout == "s3cret/h\n"
    assert user.run("exec", "theirs", "--", *show).stdout == "/\n"
    assert "s3cret" not in user.run("why", "mine", "--json").stdout


def test_exec_passes_on_arguments_input_status_and_signals(user):
    user.skill("plain")
    arguments = ["--", "--help", "", "a b", "--workspace"]
    for before in (["plain"], ["--workspace", ".", "plain"], ["plain", "--workspace", "."]):
        assert user.run("exec", *before, "--", "printf", "%s|", *arguments).stdout == "|".join([*arguments, ""])
    result = user.run("exec", "plain", "--", "sh", "-c", "cat; yes | head -1; exit 7", input="in\n", code=7)
    assert (result.stdout, result.stderr) == ("in\ny\n", "")
    assert "Name a command" in user.run("exec", "plain", code=2).stderr
    assert "Did you mean 'plain'" in user.run("exec", "plian", "--", "true", code=1).stderr


def test_a_private_tool_cannot_stand_in_for_one_on_path(installs, user):
    installs.use_quick(after='cp "$1/bin/greet" "$1/bin/uname"')
    installs.skill("tool", QUICK)
    installs.run()
    assert installs.output("tool", "uname") == os.uname().sysname


@pytest.mark.parametrize(("answer", "code", "called"), [("y", 0, ["install greet"]), ("", 1, [])])
def test_install_asks_at_a_terminal(installs, user, answer, code, called):
    installs.use_brew()
    installs.skill("tool", {"brew": "greet"})
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    result = subprocess.run([COMMAND, "install"], stdin=theirs, env=user.env, cwd=user.workspace, capture_output=True)
    os.close(ours)
    os.close(theirs)
    assert b"brew install greet" in result.stdout and b"[y/N]" in result.stderr
    assert (result.returncode, installs.called()) == (code, called)


def test_uninstall_works_after_the_skill_is_deleted(installs, user):
    installs.use_quick()
    file = installs.skill("tool", QUICK)
    user.run("install")
    file.unlink()
    assert "Removed quick greet" in user.run("uninstall", "tool").stdout
    assert installs.left_behind() == []


@pytest.mark.parametrize("shell", SHELLS)
def test_shellenv_exposes_only_what_was_installed_by_hand(installs, user, shell):
    installs.use_quick(after='cp "$1/bin/$2" "$1/bin/stowaway"')
    installs.skill("unasked", {"quick": "unasked"}, bins=["unasked"])
    installs.run()
    installs.skill("tool", QUICK)
    user.run("install", "tool")
    lines = in_shell(user, shell, "greet; command -v unasked; command -v stowaway; printenv PATH")
    assert lines == ["hello from greet", f"{user.env['PATH']}:{installs.data}/bin"]


@pytest.mark.parametrize("shell", [*SHELLS, "sh"])
def test_an_odd_folder_name_stays_text(user, shell):
    folder = "/odd 'one' \\ \"$(false)\" *"
    script = shell_script(shell, folder, [COMMAND]) + "printenv PATH"
    command = [shutil.which(shell) or pytest.skip(f"{shell} is not installed"), "-c", script]
    assert subprocess.check_output(command, env=user.env, text=True) == f"{user.env['PATH']}:{folder}\n"


def test_completion_follows_the_parsers(user):
    def words(*typed):
        return [word for word, _ in candidates(list(typed))]

    assert words("uni") == ["uninstall"]
    assert words("install", "--d") == ["--dry-run"]
    assert words("service", "") == ["install", "uninstall"]
    assert words("shellenv", "--shell", "z") == ["zsh"]
    assert words("trust", "") == words("why", "--workspace", "") == words("exec", "x", "--", "") == []


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shell_completes_skill_names_without_running_them(user, shell):
    write(user.workspace / "skills/odd/SKILL.md", "---\nname: t$(touch ran)\ndescription: Odd.\n---\n")
    user.skill("tool")
    typed = shlex.quote("openskilld why t")
    script = {
        "bash": "COMP_WORDS=(openskilld why t); COMP_CWORD=2; _openskilld; eval \"printf '%s\\n' ${COMPREPLY[*]}\"",
        "zsh": "_describe() { print -rl ${found%:*} }; words=(openskilld why t); CURRENT=3; _openskilld",
        "fish": f"complete --do-complete {typed} | cut -f1",
    }[shell]
    assert sorted(in_shell(user, shell, script)) == ["t$(touch ran)", "tool"]
    assert not (user.workspace / "ran").exists()
