import json

from scratch import write, write_skill


def entries(**skills):
    return json.dumps({"version": 3, "skills": skills})


def test_a_git_source_is_the_origin_of_its_skills(user, upstream, skills):
    user.skill("own")
    user.run("add", upstream.url)
    assert {name: row["origin"] for name, row in skills().items()} == {"deploy": upstream.url, "own": ""}
    assert user.json("why", "deploy")["origin"] == upstream.url


def test_what_the_skills_command_installed_has_its_origin_and_stays_fresh(user, skills):
    user.skill("pdf-tools")
    write_skill(user.workspace / ".agents/skills", "lint")
    assert {row["origin"] for row in skills().values()} == {""}
    ours = {"PDF Tools": {"source": "acme/a", "sourceUrl": "https://me:hunter2@example.com/acme/a.git"}}
    write(user.home / ".agents/.skill-lock.json", entries(**ours, lint={"source": "not/this"}))
    write(user.workspace / "skills-lock.json", entries(lint={"source": "acme/b", "sourceType": "github"}))
    assert [row["origin"] for row in skills().values()] == ["acme/b", "https://example.com/acme/a.git"]
    write(user.home / ".agents/.skill-lock.json", "{")
    assert skills()["pdf-tools"]["origin"] == ""
