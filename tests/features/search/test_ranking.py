import pytest
from hypothesis import given, settings, strategies as st
from scratch import gate

from openskilld.features.search.disclaimers import without_disclaimers
from openskilld.features.search.trimming import bounded
from openskilld.features.search.words import stems, words

pytestmark = pytest.mark.usefixtures("office")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("merging two documents", "pdf"),
        ("two PDFs", "pdf"),
        ("open budget.XLSX", "xlsx"),
        ("fix deck.ppt", "pptx"),
        ("帮我做个 PPT", "pptx"),
        ("帮我做个ＰＰＴ", "pptx"),
        ("k8s", "kubernetes"),
        ("kuberntes", "kubernetes"),
        ("spraedsheets", "xlsx"),
        ("translatte", "translate"),
        ("tuning", "postgres-tuning"),
        ("résize", "images"),
        ('title:"pdf" AND (NOT [a TO z]^2 ~* \\', "pdf"),
        ("kubectl.get_pods(cluster)", "kubernetes"),
        pytest.param("lorem ipsum dolor. " * 20_000 + "forecast " + "sit amet. " * 20_000, "weather", id="long"),
        pytest.param(" ".join(f"x{n}" for n in range(50_000)) + " forecast", "weather", id="all different"),
    ],
)
def test_finds_first(found, query, name):
    assert found(query)[0] == name


@pytest.mark.parametrize(
    ("description", "query"),
    [
        ("生成小红书风格的营销文案", "写一篇小红书笔记"),
        ("会議の議事録を作成します", "議事録をまとめて"),
        ("회의록을 요약합니다", "회의록 정리해줘"),
        ("画图和制作表格", "图"),
    ],
)
def test_finds_scripts_without_spaces(user, found, description, query):
    user.skill("wanted", description)
    assert found(query) == ["wanted"]


@pytest.mark.parametrize(
    "where",
    [
        {"extra": "when_to_use: for zeppelins"},
        {"extra": "tags: [zeppelin]"},
        {"extra": "metadata: {hermes: {tags: [zeppelin]}}"},
        {"body": "Inflate the zeppelin."},
    ],
)
def test_searches_more_than_the_description(user, found, where):
    user.skill("wanted", **where)
    assert found("zeppelin") == ["wanted"]


def test_a_configured_description_replaces_the_files(user, found):
    assert found("city") == ["weather"]
    user.configure("skills: {weather: {description: Umbrella advice}}")
    assert (found("city"), found("umbrella")) == ([], ["weather"])


@pytest.mark.parametrize(
    "text",
    [
        "Boats. NOT for: zeppelins, e.g. blimps. Sails too.",
        "Boats (not for zeppelins or blimps) and sails.",
        "Boats. Do not use when zeppelins or .blimp files are involved! Sails.",
        "Boats. Don't use for zeppelins or blimps; use when sails tear.",
        "Boats.\n\n**Do NOT use when:**\n\n- zeppelins land.\n- blimps do.\n\nSails.",
        "Boats.\n## When not to use\nZeppelins.\n\nBlimps.\n## Next\nSails.",
        "Boats。不适用于 zeppelin 和 blimp。Sails",
    ],
)
def test_a_disclaimer_is_taken_out_and_nothing_else(text):
    kept = set(stems(words(without_disclaimers(text))))
    assert {"boat", "sail"} <= kept
    assert not {"zeppelin", "blimp"} & kept


def test_a_disclaimer_does_not_count(user, found):
    user.skill("boats", "Sailing. NOT for zeppelins.", body="Do not use when zeppelins land.")
    assert found("zeppelins") == []


@pytest.mark.parametrize(
    ("mention", "first"),
    [
        ("/weather", "weather"),
        ("with `release-notes`,", "release-notes"),
        ("Release Notes for:", "release-notes"),
        ("用release-notes来", "release-notes"),
        ("use the weather skill,", "weather"),
        ("nice weather,", "pdf"),
        ("in /srv/weather", "pdf"),
        ("in /weather/today", "pdf"),
        ("in docs/release-notes", "pdf"),
        ("don't use release-notes,", "pdf"),
        ("I just ran /release-notes, so now", "pdf"),
        ("release-notes is showing nothing, so", "pdf"),
    ],
)
def test_only_a_clearly_named_skill_comes_first(ask, mention, first):
    results = ask("/v1/search", query=f"{mention} merge, split and fill in PDF documents")["results"]
    assert results[0]["name"] == first
    assert results == sorted(results, key=lambda row: -row["score"])


def test_the_longest_name_is_the_one_named(user, found):
    user.skill("release-notes-lint", "Checks.")
    assert found("run release-notes-lint on the commits since the last tag")[0] == "release-notes-lint"
    assert found("run release-notes and lint checks")[0] == "release-notes"


def test_each_part_of_a_long_task_gets_its_skill(found):
    filler = "The input files are in /srv/data. Keep their names, and write the answer to the output folder. " * 5
    task = f"{filler}Fill in the PDF.\n\n{filler}Add formulas to the spreadsheet.\n\n{filler}Crop the pictures."
    assert set(found(task)[:3]) == {"pdf", "xlsx", "images"}


def test_a_long_message_may_match_nothing(found):
    assert found("Lorem ipsum dolor. " * 50) == []


def test_hides_what_the_model_may_not_use(user, found):
    user.skill("by-hand", "Zeppelins.", "disable-model-invocation: true")
    user.skill("denied", "Zeppelins.")
    user.configure("profiles: {strict: {deny: [denied]}}")
    assert found("/by-hand zeppelins") == ["denied"]
    assert found("/denied zeppelins", profile="strict") == []


def test_a_blocked_skill_is_found_but_never_in_the_block(user, ask):
    user.skill("airship", "Zeppelins.", gate(requires={"bins": ["helium"]}))
    (row,) = ask("/v1/search", query="zeppelin")["results"]
    assert (row["state"], row["missing"]["bins"]) == ("blocked", ["helium"])
    assert "airship" not in ask("/v1/prompt", query="zeppelin")["text"]
    assert "helium" in user.run("search", "zeppelin").stdout


@pytest.mark.parametrize("query", ["", "something"])
def test_the_names_left_out_can_be_spared_and_are_still_counted(user, ask, query):
    for number in range(300):
        user.skill(f"a{number}", "Something else entirely. " * 10)
    whole = ask("/v1/prompt", budget=1000, query=query)
    assert str(len(whole["omitted"])) in str(whole["notices"]) and whole["omitted"]
    assert ask("/v1/prompt", budget=1000, query=query, list_omitted=False) == whole | {"omitted": []}


def test_the_block_keeps_a_relevant_skill_whole(user, ask):
    for number in range(60):
        user.skill(f"a{number}", "Something else entirely. " * 10)
    user.skill("zz", "Zeppelins and how to moor them. " * 10)
    assert "zz" in ask("/v1/prompt", budget=2000)["omitted"]
    block = ask("/v1/prompt", budget=2000, query="moor my zeppelin")
    assert "zz" in block["full"]
    assert len(block["text"]) <= 2000
    assert "zz" in ask("/v1/prompt", budget=2000)["omitted"]


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("merge these two PDFs for my accountant", ["pdf"]),
        ("my pods keep crashing on the cluster", ["kubernetes"]),
        ("帮我做个 PPT", ["pptx"]),
        ("/review", ["review"]),
        ("hi", []),
        ("thanks, that looks good", []),
        ("look over there", []),
        ("my kitchen tap is dripping", []),
        ("summarise the commits without release-notes", []),
        ("", []),
    ],
)
def test_suggests_only_what_clearly_fits(found, message, names):
    assert found(message, suggest=True) == names


def test_suggests_at_most_three(found):
    assert len(found("/pdf /pptx /xlsx /weather", suggest=True)) == 3


def test_suggests_in_a_library_of_one(found):
    assert found("forecast for the city", suggest=True, allow=["weather"]) == ["weather"]
    assert found("thanks", suggest=True, allow=["weather"]) == []


def test_any_text_is_a_query(ask):
    @settings(max_examples=150)
    @given(st.lists(st.text() | st.sampled_from(["/pdf", " ", "İ", "_", ":h1", "~5", "not ", "release notes"])))
    def check(parts):
        ten, three = (ask("/v1/search", query="".join(parts), limit=limit)["results"] for limit in (10, 3))
        assert three == ten[:3]
        assert len(stems(spelt := words("".join(parts)))) == len(spelt)

    check()


def test_the_command(user):
    assert user.run("search", "crop", "pictures", "--limit", "1").stdout.split("\t")[:2] == ["images", "ready"]
    assert user.json("search", "-", input="crop pictures")["results"][0]["name"] == "images"
    assert "No skill matches" in user.run("search", "zeppelin").stderr
    quiet = user.run("search", "--suggest", "hello")
    assert quiet.stdout + quiet.stderr == ""
    assert "`limit`" in user.run("search", "pdf", "--limit", "0", code=2).stderr


@pytest.mark.parametrize(
    "message",
    [
        "the code is in `/workspace/`, merge the PDFs there",
        "merge the PDFs in /workspace",
        "merge /workspace/a.pdf and ~/workspace/b.pdf",
        "merge the PDFs under workspace/",
    ],
)
def test_a_path_names_no_skill(user, found, message):
    user.skill("pdf", "Merge PDF documents.")
    user.skill("workspace", "Manage the workspace.")
    assert found(message) == ["pdf"]
    assert found("/workspace merge the PDFs")[0] == "workspace"


@pytest.mark.parametrize("filler", ["\ufdfa", "\u0315\u0300"])
def test_a_message_is_bounded_after_normalising(user, found, filler):
    user.skill("pdf", "Merge PDF documents.")
    message = f"{filler * 300_000} merge these"
    assert len(bounded(message)) <= 100_001
    assert max(map(len, bounded(message).split())) <= 500
    assert found(message) == ["pdf"]
