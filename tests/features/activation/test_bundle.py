import os
import subprocess

import pytest
from hypothesis import given, strategies as st
from scratch import COMMAND, write, write_skill

from openskilld.base.errors import OpenskilldError
from openskilld.features.activation.bundle import MAX_BYTES, MAX_LISTED


@pytest.fixture
def folder(user):
    write(user.home / "secret.txt", "secret")
    return user.skill("a").parent


def refusal(ask, file, name="a"):
    with pytest.raises(OpenskilldError) as caught:
        ask(f"/v1/skills/{name}", file=file)
    return caught.value.message


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbfline\r\n\x1b", bytes(range(256))])
def test_a_file_arrives_byte_for_byte(user, folder, content):
    write(folder / "data/x y.bin", content)
    command = [COMMAND, "show", "a", "--file", "./data/x y.bin"]
    assert subprocess.run(command, env=user.env, cwd=user.workspace, capture_output=True, check=True).stdout == content


def test_no_name_leads_outside_the_skill(user, ask, folder):
    write(folder / "in/ok.txt", "fine")
    write(folder / ".env", "secret")
    write(user.personal / "a-b/secret.txt", "secret")
    for link, target in {"up": "..", "home": user.home, "leak": user.home / "secret.txt", "env": ".env"}.items():
        (folder / link).symlink_to(target)
    parts = ["..", ".", "", "in", "up", "home", "leak", "env", ".env", "a", "a-b", "secret.txt", "ok.txt"]

    @given(st.lists(st.sampled_from([*parts, str(user.home), "\0", "x" * 300]), min_size=1, max_size=5).map("/".join))
    def check(name):
        try:
            content = ask("/v1/skills/a", file=name)["content"]
        except OpenskilldError:
            return
        assert content == "fine"

    check()
    for name in ("../a-b/secret.txt", "up/a-b/secret.txt", "home/secret.txt", "leak", "env", ".env", "/etc/passwd"):
        assert "is refused" in refusal(ask, name)
    skill = ask("/v1/skills/a")
    assert skill["files"] == ["in/ok.txt"] and "home, leak, up" in " ".join(skill["notices"])


def test_a_link_out_of_an_untrusted_workspace_names_trust(user, ask, folder):
    write_skill(user.workspace / "skills", "theirs").with_name("notes.md").symlink_to(user.home / "secret.txt")
    assert "openskilld trust" in refusal(ask, "notes.md", "theirs")
    skill = ask("/v1/skills/theirs")
    assert skill["files"] == [] and "openskilld trust" in skill["notices"][0]
    assert "Do not open these links, which lead out of the skill: notes.md" in skill["text"]


def test_skills_that_a_dotfile_manager_linked_keep_their_files(user, ask):
    source = write_skill(user.home / ".dotfiles", "a").parent
    write(source / "references/x.md", "x")
    (source / "alias.md").symlink_to("references/x.md")
    (source / "references/loop").symlink_to(".")
    (user.personal / "a").mkdir(parents=True)
    for name in ("SKILL.md", "references"):
        (user.personal / "a" / name).symlink_to(source / name)
    (user.personal / "b").symlink_to(write_skill(user.home / ".dotfiles", "b").parent)
    write(user.personal / "b/y.md", "y")
    (user.personal / "b/alias.md").symlink_to("y.md")
    assert ask("/v1/skills/a")["files"] == ["references/x.md"]
    assert ask("/v1/skills/a", file="references/x.md")["content"] == "x"
    assert ask("/v1/skills/b")["files"] == ["alias.md", "y.md"]


def test_the_list_skips_dependencies_and_is_bounded(ask, folder):
    for name in ("venv/x", "node_modules/p/x", ".git/config", "tools/pyvenv.cfg", "tools/bin/python", "top.md"):
        write(folder / name, "")
    skill = ask("/v1/skills/a")
    assert (skill["files"], skill["files_complete"]) == (["top.md"], True)
    for number in range(1200):
        write(folder / f"data/{number}.txt", "")
    skill = ask("/v1/skills/a")
    assert (skill["files"][0], len(skill["files"]), skill["files_complete"]) == ("top.md", MAX_LISTED, False)
    assert skill["text"].endswith("(and more)\n") and len(skill["text"]) < 2000


def test_what_cannot_be_served_says_why(ask, folder):
    write(folder / "references/api.md", "")
    os.mkfifo(folder / "pipe")
    os.truncate(write(folder / "huge", ""), MAX_BYTES + 1)
    assert "Did you mean 'references/api.md'" in refusal(ask, "reference/api.md")
    assert "has no file" in refusal(ask, "references")
    assert "not a regular file" in refusal(ask, "pipe")
    assert "16 MB" in refusal(ask, "huge")


def test_a_command_file_does_not_own_its_neighbours(user, ask):
    write(user.home / ".claude/commands/a.md", "Do a.")
    write(user.home / ".claude/commands/b.md", "---\ndisable-model-invocation: true\n---\nDo b.")
    assert ask("/v1/skills/a")["files"] == []
    assert "has no file" in refusal(ask, "b.md")
