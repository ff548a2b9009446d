import pytest
from scratch import write, write_skill


@pytest.fixture
def worktree(user, project):
    project.skill(".agents/skills/shared")
    project.write(".gitignore", ".claude/\n.agents/skills/installed\n")
    project.commit()
    project.git("worktree", "add", user.home / "feature")
    for folder in (".agents/skills/installed", ".claude/skills/private", ".agents/skills/not-yet-committed"):
        project.skill(folder)
    project.write(".claude/commands/ship.md", "Ship it.")
    return user.home / "feature"


def test_a_worktree_has_the_trust_and_the_ignored_skills_of_its_main_checkout(project, worktree, run, skills):
    assert {name: row["trusted"] for name, row in skills(workspace=worktree).items()} == {"shared": False}
    run("trust")
    rows = skills(workspace=worktree)
    assert (set(rows), all(row["trusted"] for row in rows.values())) == (
        {"shared", "installed", "private", "ship"},
        True,
    )
    project.skill(".claude/skills/later")
    write_skill(worktree / ".agents/skills", "installed", "Its own.")
    rows = skills(workspace=worktree)
    assert ("later" in rows, rows["installed"]["description"]) == (True, "Its own.")
    run("untrust")
    assert not skills(workspace=worktree)["shared"]["trusted"]


def test_a_folder_that_only_claims_to_be_a_worktree_gains_nothing(user, worktree, run, skills):
    run("trust")
    write(user.home / "download/.git", (worktree / ".git").read_text())
    write_skill(user.home / "download/skills", "other")
    assert {name: row["trusted"] for name, row in skills(workspace=user.home / "download").items()} == {"other": False}
