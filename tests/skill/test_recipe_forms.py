import pytest

from openskilld.skill.recipe import read_recipes


@pytest.mark.parametrize(("kind", "runtime"), [("npm", "node"), ("pip", "python")])
def test_a_runtime_beside_a_short_form_is_its_version_and_no_second_recipe(kind, runtime):
    [recipe] = read_recipes([{kind: "greet", runtime: ">=22"}])
    assert (recipe.packages, recipe.options) == (("greet",), {runtime: ">=22"})
