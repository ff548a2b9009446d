import pytest

MARKET = ".claude-plugin/marketplace.json"


def market(**sources):
    return {"plugins": [{"name": name, "source": source} for name, source in sources.items()]}


def named(name, text="Text."):
    return f"---\nname: {name}\ndescription: {text}\n---\n"


@pytest.mark.parametrize(
    ("real", "others"),
    [
        (["skills/review"], ["tests/fixtures/skills/review", "docs/ja/skills/review", ".cursor/skills/review"]),
        (
            ["skills/a", "skills/testing/b", "skills/test", "skills/docs"],
            ["template", "examples/c", "skills/_template"],
        ),
        (["skills/a", "b"], [".claude/skills/helper", "packages/x/skills/c", "skills/a/references/inner"]),
        (["skills/.curated/a"], ["skills/.experimental/b", "skills/.system/c"]),
        ([".codex/skills/a", ".claude/skills/b"], [".kiro/skills/a", ".cursor/skills/b"]),
        (["a", "group/b", "ml/c"], ["i18n/fr/d", "zh-CN/e", "ja/a", "node_modules/x/f", "test/g", "example"]),
        (["docs/en/skills/a", "docs/ai/skills/c"], ["docs/de/skills/a", "docs/de/skills/b"]),
        (["skills/translation/deepl", "skills/evals/judge"], ["skills/i18n/fr/juge", "evals/case"]),
        (["skills/zh-CN/a"], ["examples/b"]),
    ],
)
def test_only_the_real_skills_are_taken_and_the_rest_can_be_had(repository, run, places, real, others):
    url = repository(*real, *others).url
    said = run("add", url).stderr
    assert sorted(places().values()) == sorted(real)
    assert all(folder in said or folder.rpartition("/")[0] in said for folder in others) and "--path" in said
    run("add", url, "--path", others[0])
    assert others[0] in places().values()


def test_a_skill_at_the_top_hides_none_below_it(repository, run, skills):
    made = repository("a", "skills/b", "tools/c", "test/fixtures/d", files={"SKILL.md": named("top")})
    run("add", made.url)
    assert set(skills()) == {"top", "a", "b", "c"}


def test_beside_a_flat_row_a_stray_deeper_skill_is_left_out(repository, run, skills):
    made = repository(*"abcdef", "for-one-agent/skills/g", files={"SKILL.md": named("top")})
    assert "for-one-agent/skills/g" in run("add", made.url).stderr
    assert set(skills()) == {"top", *"abcdef"}


def test_a_lone_skill_with_no_name_is_named_after_its_repository(repository, run, skills):
    run("add", repository(name="notes", files={"SKILL.md": "Keeps notes."}).url)
    assert set(skills()) == {"notes"}


def test_plugins_keep_their_namesakes_their_commands_and_their_root(repository, run, ask, skills):
    files = {
        MARKET: market(one="./plugins/one", two="./examples/two", far={"source": "github", "repo": "x/y"}),
        "plugins/one/commands/ship.md": "Run ${CLAUDE_PLUGIN_ROOT}/bin/ship now.",
        "plugins/one/commands/README.md": "About the commands.",
        "plugins/one/bin/ship": "true",
        "unlisted/.claude-plugin/plugin.json": {"name": "three", "skills": "./custom"},
    }
    made = repository("plugins/one/skills/setup", "examples/two/skills/setup", "unlisted/custom/own", files=files)
    assert "lie elsewhere are left out: far" in run("add", made.url).stderr
    assert set(skills()) == {"one:setup", "two:setup", "own", "ship"}
    with open(ask("/v1/skills/ship")["body"].split()[1]) as script:
        assert script.read() == "true"


def test_one_plugin_in_many_agents_folders_is_one_skill(repository, run, places):
    files = {
        MARKET: market(neat="./plugin"),
        ".claude-plugin/plugin.json": {"name": "neat", "skills": "./.claude/skills/"},
    }
    run("add", repository("plugin/skills/neat", ".claude/skills/neat", ".pi/skills/neat", files=files).url)
    assert places() == {"neat": "plugin/skills/neat"}


def test_a_copy_under_skills_wins_its_name_from_a_plugin(repository, run, places):
    run("add", repository("skills/a", "bundle/skills/a", "bundle/skills/b", files={MARKET: market(x="./bundle")}).url)
    assert places() == {"a": "skills/a", "b": "bundle/skills/b"}


@pytest.mark.parametrize("manifest", ["{", "[]", {"plugins": [3]}, market(out="../..", root="/etc", none=None)])
def test_a_broken_manifest_costs_no_skill(repository, run, skills, manifest):
    run("add", repository("skills/a", files={MARKET: manifest}).url)
    assert set(skills()) == {"a"}


def test_a_linked_skill_counts_where_the_link_is(repository, run, places):
    made = repository("skills/a", "examples/b")
    (made.folder / "skills/b").symlink_to("../examples/b")
    (made.folder / ".claude").mkdir()
    (made.folder / ".claude/skills").symlink_to("../skills")
    made.commit()
    assert "Left out" not in run("add", made.url).stderr
    assert places() == {"a": "skills/a", "b": "examples/b"}


def test_an_internal_skill_is_added_only_by_name(repository, run, skills):
    made = repository("skills/a")
    made.skill("skills/private", extra="metadata: {internal: true}")
    made.commit()
    assert "internal: private" in run("add", made.url).stderr
    run("add", made.url, "--skill", "*", "--skill", "[ap]*", "--path", "skills")
    assert set(skills()) == {"a"}
    run("add", made.url, "--skill", "private")
    assert set(skills()) == {"a", "private"}


def test_where_nothing_is_taken_the_place_is_named(repository, run, upstream):
    assert "in examples/a" in run("add", repository("examples/a").url, code=1).stderr
    made = repository(
        name="outer", files={".gitmodules": f'[submodule "s"]\n\tpath = vendor/s\n\turl = {upstream.url}\n'}
    )
    made.git("update-index", "--add", "--cacheinfo", f"160000,{upstream.commit()},vendor/s")
    made.git("commit", "--message=Add a submodule")
    said = run("add", made.url, code=1).stderr
    assert f"vendor/s ({upstream.url})" in said and "Check the address" not in said
