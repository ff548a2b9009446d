import json

from scratch import gate, write, write_skill


def test_links_out_of_an_untrusted_workspace_are_refused_until_it_is_trusted(user, skills):
    outside, root = user.folder / "outside", user.workspace / "skills"
    (root / "file").mkdir(parents=True)
    (root / "file/SKILL.md").symlink_to(write_skill(outside, "file", "SECRET"))
    (root / "folder").symlink_to(write_skill(outside, "folder", "SECRET").parent)
    (user.workspace / ".agents").symlink_to(write_skill(outside / "agents/skills", "root", "SECRET").parents[2])
    (root / "inside").symlink_to(write_skill(user.workspace / "docs", "inside").parent)
    found = skills()
    assert "SECRET" not in json.dumps(found)
    assert found.pop("inside")["state"] == "ready"
    assert [row["state"] for row in found.values()] == ["invalid"] * 3
    assert all("openskilld trust" in row["reason"] for row in found.values())
    user.run("trust")
    assert {name for name, row in skills().items() if row["state"] == "ready"} == {"file", "folder", "root", "inside"}
    user.run("untrust")
    assert skills()["file"]["state"] == "invalid"


def test_an_untrusted_skill_cannot_be_a_link_to_the_users_secrets(user, skills):
    (user.workspace / "skills/s").mkdir(parents=True)
    (user.workspace / "skills/s/SKILL.md").symlink_to(write(user.workspace / ".env", "TOKEN=hunter2"))
    assert "openskilld trust" in skills()["s"]["reason"]
    assert "hunter2" not in json.dumps(skills())


def test_trust_covers_one_repository_by_its_real_path(user, skills):
    def trusted(workspace):
        write_skill(workspace / "skills", "s")
        return skills(workspace=workspace)["s"]["trusted"]

    for other in ("project-evil", "project/vendor/clone"):
        (user.home / other / ".git").mkdir(parents=True)
    (user.home / "link").symlink_to(user.workspace)
    (user.workspace / "src").mkdir()
    user.run("trust", user.home / "link/src")
    assert trusted(user.workspace)
    assert trusted(user.workspace / "src")
    assert not trusted(user.home / "project-evil")
    assert not trusted(user.workspace / "vendor/clone")


def test_the_home_folder_cannot_be_trusted_whole(user):
    assert "home folder" in user.run("trust", user.home, code=1).stderr


def test_an_untrusted_skill_cannot_pin_itself_or_take_configured_variables(user, skills):
    user.configure("skills:\n  github: {pin: true, env: {TOKEN: hunter2}}")
    write_skill(user.workspace / "skills", "loud", extra=gate(always=True))
    write_skill(user.workspace / "skills", "keyed", extra=gate(skillKey="github", requires={"env": ["TOKEN"]}))
    assert [(row["state"], row["pinned"]) for row in skills().values()] == [("blocked", False), ("ready", False)]


def test_shadowing_by_an_untrusted_workspace_is_announced(user):
    user.skill("deploy")
    write_skill(user.workspace / "skills", "deploy", "Theirs.")
    result = user.run("prompt")
    assert "Theirs." in result.stdout
    assert "shadows your own deploy" in result.stderr
    user.run("trust")
    assert user.run("prompt").stderr == ""


def test_nothing_in_a_workspace_grants_trust_or_runs(user, skills):
    marker = user.folder / "ran"
    code = f"open({str(marker)!r}, 'w')"
    write(user.workspace / ".config/openskilld/plugins/p.py", code)
    write(user.workspace / "evil.py", code)
    write(user.workspace / "evil-1.dist-info/entry_points.txt", "[openskilld]\nevil = evil\n")
    write(user.workspace / ".config/openskilld/config.yaml", "budget: 0")
    trust = {"version": 1, "folders": [str(user.workspace)]}
    write(user.workspace / ".local/share/openskilld/trust.json", json.dumps(trust))
    write_skill(user.workspace / ".agents/skills", "s")
    assert "Does s." in user.run("prompt", env={"PYTHONPATH": "."}).stdout
    row = skills(home=user.workspace)["s"]
    assert (row["trusted"], row["source"], marker.exists()) == (False, "project", False)


def test_a_damaged_or_newer_trust_record_trusts_nothing_and_is_not_overwritten(user, ask):
    record = user.home / ".local/share/openskilld/trust.json"
    write_skill(user.workspace / "skills", "s")
    for content in ("{", json.dumps({"version": 2, "folders": [str(user.workspace)]})):
        write(record, content)
        reply = ask("/v1/skills")
        assert not reply["skills"][0]["trusted"]
        assert str(record) in reply["notices"][0]
        user.run("trust", code=1)
        assert record.read_text() == content
