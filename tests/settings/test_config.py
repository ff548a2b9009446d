import re

import pytest
from scratch import PROJECT, write

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.settings import config


def load():
    return config.load_config(Places.of_user())


def test_the_example_loads_and_shows_every_key(user):
    example = (PROJECT / "config/config.example.yaml").read_text()
    user.configure(example)
    assert load().profiles["reviewer"].path_map == {str(user.personal): "/skills"}
    kinds = (config.Config, config.Sources, config.SkillConfig, config.Profile, config.InstallConfig, config.GitSource)
    keys = {name for kind in kinds for name in kind.__struct_fields__}
    assert keys - set(re.findall(r"(\w+):", example)) == {"version"}


def test_the_users_config_lies_over_the_site_wide_one(user):
    write(user.site_config_file, "budget: 5\nformat: markdown\nsources: {extra: [/site]}\nskills: {a: {pin: true}}")
    user.configure("budget: 7\nsources: {extra: [mine]}\nskills: {a: {enabled: false}}")
    loaded = load()
    assert (loaded.budget, loaded.format) == (7, "markdown")
    assert loaded.sources.extra == ("/site", str(user.config_file.parent / "mine"))
    assert (loaded.skills["a"].pin, loaded.skills["a"].enabled) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffbudget: 8000\r\nsources:\r\n  extra: [~/x]\r\n",
        "budget:\xa08000\nsources:\n\textra:\n\t\t- ~/x",
        "---\nversion: 1\nbudget: '8,000'\nsources: {extra: $HOME/x/}\nskills:\nprofiles: ~\n",
    ],
)
def test_a_config_as_people_type_it_gives_the_same_result(user, text):
    user.configure(text)
    assert (load().budget, load().sources.extra) == (8000, (f"{user.home}/x",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budgte: 5", "`budgte` is not a known key. Did you mean 'budget'"),
        ("skills: {a: {enabeld: true}}", "`skills.a.enabeld`.*'enabled'"),
        ("budget: -1", "`budget` must be a whole number"),
        ("install: {auto: maybe}", "`install.auto` must be true or false"),
        ("budget: 1\nbudget: 2", ":2: `budget` is given twice"),
        ("```yaml\nbudget: 1\n```", ":1: a tab, backtick"),
        ("- a", "the file must be a mapping"),
        ("version: 2", "later release"),
        ("skills:\n  a:\n    env: {TOKEN: 'hunter2}", r"config\.yaml:\d: "),
        ("skills: {a: {env: {TOKEN=hunter2}}}", "`skills.a.env` must map variable names"),
        ("skills: {a: {env: {TOKEN:hunter2}}}", "`skills.a.env` must map variable names"),
        ("skills: {a: {api_key:hunter2}}", "`skills.a.api_key`"),
        ("profiles:\n  p:\n    allow:\n", r"`profiles.p.allow` must not be empty.*\[\]"),
    ],
)
def test_a_bad_config_names_the_file_and_key_but_no_value(user, text, message):
    user.configure(text)
    with pytest.raises(OpenskilldError, match=message) as raised:
        load()
    assert str(user.config_file) in raised.value.message
    assert "hunter2" not in raised.value.message
