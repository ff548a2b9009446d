import pytest

from openskilld.skill.parse import parse_skill


def needs(front):
    return parse_skill(f"---\nname: n\ndescription: d\n{front}\n---\n".encode(), "n").needs


@pytest.mark.parametrize(
    "front",
    [
        *(
            f"metadata:\n  {vendor}:\n    requires: {{bins: [gh, jq]}}"
            for vendor in ("openclaw", "clawdbot", "moltbot", "clawdis", "someone-else")
        ),
        'metadata: {"clawdbot":{"requires":{"bins":["gh","jq"]}}}',
        'metadata: {"clawdbot":{"requires":{"bins":["gh","jq",],},},}',
        'metadata:\n  {\n    "openclaw": {\n      // tools\n      "requires": {"bins": ["gh", "jq"]},\n    },\n  }',
        'metadata: {\n"openclaw": {\n"requires": {"bins": ["gh", "jq"]}\n}\n}',
        """metadata: '{"openclaw":{"requires":{"bins":["gh","jq"]}}}'""",
        'metadata: |\n  {"openclaw":{"requires":{"bins":["gh","jq"]}}}',
        "metadata: |\n  openclaw:\n    requires:\n      bins: [gh, jq]",
        'metadata: {"clawdbot":{"requires":{"bins":["gh","jq"]}}',
        'metadata: {"clawdbot":{"requires":{"bins":["gh","jq"]}}}}',
        'metadata: {"clawdbot":{"requires":{"bins":["gh","jq"}}}',
        'metadata: {"clawdbot":{"emoji":"x" "requires":{"bins":["gh","jq"]}}}',
        "metadata: {openclaw:{requires:{bins:['gh','jq']}}}",
        'metadata: {openclaw: {requires: {bins:"gh jq"}}}',
        "metadata: {“openclaw”: {“requires”: {“bins”: [“gh”, “jq”]}}}",
        'metadata.openclaw: {"requires": {"bins": ["gh", "jq"]}}',
        "metadata:\n\topenclaw:\n\t\trequires:\n\t\t\tbins:\n\t\t\t\t- gh\n\t\t\t\t- jq",
        "metadata:\n\xa0\xa0openclaw:\n\xa0\xa0\xa0\xa0requires: {bins: [gh, jq]}",
        "metadata:\n  openclaw:\n    label: a: b\n    requires:\n      bins: [gh, jq]",
        "metadata:\n  openclaw:\n    requires:\n    bins: [gh, jq]",
        "metadata:\n  openclaw: {requires: {bins: [gh, jq]}}\nmetadata:\n  author: me",
        "base: &base {bins: [gh, jq]}\nmetadata:\n  openclaw:\n    requires:\n      <<: *base",
        "metadata:\n  requires:\n    bins: [gh, jq]",
        "requires:\n  bins: gh, jq",
        "requires:\n  binaries: [gh, jq]",
        "requires:\n  - bins: [gh, jq]",
        "bins: [gh, jq]",
    ],
)
def test_a_gate_is_read_wherever_and_however_it_is_written(front):
    assert (needs(front).bins, needs(front).unreadable) == (("gh", "jq"), "")


@pytest.mark.parametrize(
    "front",
    [
        'metadata: {"openclaw": {"requires": {"bins": ["gh]}}}',
        'metadata: {"openclaw": {"emoji": "x"}}, "requires": {"bins": ["gh"]}}',
        "metadata:\n  openclaw:\n    requires: gh",
        "metadata:\n  openclaw:\n    requires: [gh]",
        "metadata:\n    author: me\n  openclaw:\n    requires:\n      bins: [gh]",
    ],
)
def test_a_gate_that_cannot_be_read_never_counts_as_no_gate(front):
    assert needs(front).unreadable or needs(front).bins == ("gh",)


def test_openclaw_comes_first_and_other_vendors_fill_in():
    found = needs("metadata:\n  clawdbot: {requires: {bins: [old], env: [KEY]}}\n  openclaw: {requires: {bins: [new]}}")
    assert (found.bins, found.env) == (("new",), ("KEY",))


@pytest.mark.parametrize(
    "env",
    [
        "KEY",
        "[{name: KEY, description: a key}, {name: EXTRA, optional: true}, {name: MORE, required: false}]",
        "{KEY: a key, EXTRA: {required: false}}",
        "{required: [KEY], optional: [EXTRA]}",
        "[KEY, EXTRA (optional)]",
    ],
)
def test_optional_variables_are_no_gate(env):
    assert needs(f"requires:\n  env: {env}").env == ("KEY",)


@pytest.mark.parametrize(
    ("front", "systems"),
    [
        ("metadata: {openclaw: {os: [macOS, Mac, Windows, LINUX]}}", ("darwin", "win32", "linux")),
        ("metadata: {openclaw: {requires: {os: darwin}}}", ("darwin",)),
        ("metadata: {openclaw: {os: [all]}}", ()),
        ("metadata: {os: [macos]}", ("darwin",)),
        ("metadata: {platforms: [macos, claude]}", ()),
        ("os: tested on Ubuntu", ()),
    ],
)
def test_operating_systems_are_normalised(front, systems):
    assert needs(front).os == systems


def test_prose_about_requirements_is_no_gate():
    found = needs("metadata:\n  requires: A GPU node for benchmarking")
    assert (found.unreadable, found.bins) == ("", ())


def test_the_other_keys_are_kept():
    found = needs(
        "metadata:\n  openclaw:\n    always: true\n    skillKey: key\n    primaryEnv: TOKEN\n"
        "    requires: {anyBins: [a, b], config: [x.y], pip: [requests]}\n    install: {method: brew, package: gh}"
    )
    assert (found.always, found.skill_key, found.primary_env) == (True, "key", "TOKEN")
    assert (found.any_bins, found.config, found.other) == (("a", "b"), ("x.y",), {"pip": ["requests"]})
    assert found.recipes == ({"method": "brew", "package": "gh"},)
