import json

import pytest


@pytest.mark.parametrize("budget", [0, 300, 700, 2000, 30_000])
@pytest.mark.parametrize("api", ["anthropic", "openai", "openai-responses"])
def test_the_tool_definition_is_valid_json_within_the_budget(user, ask, api, budget):
    for number in range(40):
        user.skill(f"skill-{number}", 'Quotes " and \\ and 日本語. ' * 8)
    block = ask("/v1/prompt", format=f"{api}-tool", budget=budget)
    assert len(block["text"]) <= budget and bool(block["text"]) == (budget > 300)
    if block["text"]:
        definition = json.loads(block["text"])
        tool, schema = definition.get("function", definition), "input_schema" if api == "anthropic" else "parameters"
        assert api == "anthropic" or len(tool["description"]) <= 1024
        listed = f"{tool['description']}\n{tool[schema]['properties']['skill']['description']}"
        assert (tool["name"], tool[schema]["required"]) == ("Skill", ["skill"])
        entries = [line for line in listed.split("\n") if line.startswith("- ")]
        assert len(entries) == 40 - len(block["omitted"])
