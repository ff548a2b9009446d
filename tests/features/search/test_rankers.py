import pytest
from scratch import wait_for, write

pytestmark = pytest.mark.usefixtures("office")


@pytest.fixture
def plug(user):
    def plug(rank):
        source = f"""
from openskilld.plugin import hookimpl

class Mine:
    name = "mine"

    def rank(self, question):
        {rank}

@hookimpl
def register_rankers():
    return [Mine()]
"""
        write(user.config_file.parent / "plugins/mine.py", source)

    return plug


def test_a_plugin_adds_to_the_ranking_but_cannot_add_skills(plug, found):
    plug("return [('weather', 2), ('review', 1), ('unknown', 1), ('weather', 0)]")
    assert found("pdf", allow=["pdf", "weather"]) == ["weather", "pdf"]
    assert found("/pdf") == ["pdf", "weather", "review"]


def test_rankers_that_agree_lift_a_skill(user, plug, found):
    plug("return [('weather', 9), ('review', 1)]")
    plugins = user.config_file.parent / "plugins"
    write(plugins / "second.py", (plugins / "mine.py").read_text().replace("weather", "images"))
    assert (found("pdf")[0], found("pdf")[3]) == ("review", "pdf")


@pytest.mark.parametrize("daemon", [False, True])
def test_a_ranker_prepares_before_it_is_asked(user, plug, daemon):
    prepare = f"open('{user.home}/seen-' + str(len(skills)), 'w').close()"
    plug(f"return []\n\n    def prepare(self, skills):\n        {prepare}")
    user.serve() if daemon else user.run("index")
    wait_for((user.home / "seen-10").exists)


def test_a_plugin_without_suggest_leaves_suggestions_alone(plug, found):
    plug("return [('weather', 1)]")
    assert found("hello", suggest=True) == []


@pytest.mark.parametrize("rank", ["raise KeyError(question.text)", "return 7", "yield 'weather', float('nan')"])
def test_a_failing_plugin_gives_way_without_quoting_the_message(plug, ask, rank):
    plug(rank)
    reply = ask("/v1/search", query="secret pdf")
    assert [row["name"] for row in reply["results"]] == ["pdf"]
    assert "Plugin mine failed" in reply["notices"][0]
    assert "secret" not in reply["notices"][0]
