import pytest
from scratch import write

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


def test_a_plugin_takes_over_but_cannot_add_skills(plug, found):
    plug("return [('weather', 2), ('review', 1), ('unknown', 1), ('weather', 0)]")
    assert found("pdf", allow=["pdf", "weather"]) == ["weather"]
    assert found("/pdf") == ["pdf", "weather", "review"]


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
