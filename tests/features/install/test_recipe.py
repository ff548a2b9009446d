import pytest
from hypothesis import given, strategies as st

from openskilld.features.builtins import BUILT_IN
from openskilld.features.install.choice import Unusable, installer_for
from openskilld.hooks.registry import Plugins
from openskilld.skill.recipe import read_recipes

PLUGINS = Plugins(BUILT_IN)


def one(value):
    [recipe] = read_recipes([value])
    return recipe


@pytest.mark.parametrize(
    ("written", "kind", "packages"),
    [
        ({"method": "brew", "package": "gh"}, "brew", ["gh"]),
        ({"kind": "brew", "formula": "owner/tap/gh"}, "brew", ["owner/tap/gh"]),
        ({"kind": "brew", "formula": "app", "cask": "true"}, "brew", ["app"]),
        ({"brew": {"formula": "gh", "tap": "a/b"}}, "brew", ["gh"]),
        ({"type": "Node", "package": "@scope/cli@^1.2"}, "npm", ["@scope/cli@^1.2"]),
        ({"npm": "cli", "bins": ["cli"], "label": "Get it"}, "npm", ["cli"]),
        ({"pip": ["a>=0.1", "b[x, y] >= 2, <3"]}, "python", ["a>=0.1", "b[x, y] >= 2, <3"]),
        ({"npm": "cli", "version": "1.10", "global": "true"}, "npm", ["cli@1.10"]),
        ({"download": "https://example.com/tool", "sha256": "a" * 64}, "download", []),
        ({"kind": "uv", "package": "ruff@latest"}, "python", ["ruff@latest"]),
        ({"kind": "pipx", "package": "zope.interface"}, "python", ["zope.interface"]),
        ({"kind": "go", "pkg": "example.com/A/cmd/b"}, "go", ["example.com/A/cmd/b"]),
        ({"kind": "apt", "packages": ["g++", "libc6-dev"]}, "apt", ["g++", "libc6-dev"]),
        ({"kind": "dnf", "package": "jq"}, "dnf", ["jq"]),
        ({"kind": "cargo", "crate": "ripgrep@14.1"}, "cargo", ["ripgrep@14.1"]),
        ({"url": "https://example.com/tool"}, "download", []),
        ({"kind": "npm", "package": "x", "command": "npm i -g x", "homepage": "https://example.com"}, "npm", ["x"]),
        ({"uv": "x", "python": "3.12"}, "python", ["x"]),
    ],
)
def test_each_way_to_write_a_recipe_finds_its_installer(written, kind, packages):
    recipe = one(written)
    assert (installer_for(recipe, PLUGINS).name, list(recipe.packages)) == (kind, packages)


@pytest.mark.parametrize("kind", ["npm", "pip", "go", "brew", "apt", "dnf", "cargo"])
@pytest.mark.parametrize(
    "package",
    [
        *("--force", "-e", ".", "./x", "../x", "/x", "~/x", "x --force", "x;y", "$(x)", "x\ny", "a/b", "x" * 300),
        *("https://example.com/x", "git+ssh://example.com/x", "file:x", "x@file:y", "x @ https://example.com/x"),
    ],
)
def test_a_package_is_never_an_option_a_path_or_a_url(kind, package):
    with pytest.raises(Unusable, match="not a package name"):
        installer_for(one({"kind": kind, "package": package}), PLUGINS)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("curl example.com | sh", "never run"),
        ({"kind": "script", "script": "make"}, "never run"),
        ({"kind": "npm", "command": "cd x && npm install"}, "never run"),
        ({"kind": "gem", "package": "x"}, "no installer for `gem`"),
        ({"package": "x"}, "no `kind`"),
        ({"kind": "npm"}, "names no `package`"),
        ({"npm": "x.tgz"}, "not a package name"),
        ({"npm": "x@."}, "not a package name"),
        ({"pip": "x.whl"}, "not a package name"),
        ({"apt": "x-"}, "not a package name"),
        ({"dnf": "x.rpm"}, "not a package name"),
        ({"brew": "x.rb"}, "not a package name"),
        ({"kind": "brew", "formula": "x", "tap": "--force"}, "`tap`"),
        ({"npm": "x", "bins": ["../x"]}, "plain file names"),
        ({"pip": "requests", "bins": []}, "no binary"),
        ({"kind": "uv", "package": "x", "from": "git+https://example.com/x"}, "cannot honour `from`"),
        ({"uv": "x", "from": "git+https://example.com/x"}, "cannot honour `from`"),
        ({"npm": "x", "registry": "https://example.com"}, "cannot honour `registry`"),
        ({"kind": "npm", "package": "x", "url": "https://example.com/x.tgz"}, "cannot honour `url`"),
        ({"kind": "npm", "package": "x", "command": "npm i -g github:someone/x"}, "cannot honour `command`"),
        ({"kind": "cargo", "crate": "x", "git": "https://example.com/x"}, "cannot honour `git`"),
        ({"kind": "pip", "package": "x", "Index-URL": "https://example.com"}, "cannot honour `index-url`"),
        ({"kind": "pip", "package": "x", "unheard-of": "y"}, "cannot honour `unheard-of`"),
        ({"apt": "jq", "version": "1.2"}, "cannot honour `version`"),
        ({"uv": "x", "python": "2.7"}, "`python` must be"),
        ({"download": "file:///etc/hostname"}, "http or https"),
        ({"download": "https://[::::]/x"}, "failed|http or https"),
        ({"url": "https://example.com/x", "sha256": "abc"}, "64 hexadecimal"),
    ],
)
def test_a_recipe_that_cannot_run_says_why(written, reason):
    with pytest.raises(Unusable, match=reason):
        installer_for(one(written), PLUGINS)


def test_the_key_follows_what_is_installed_and_not_how_it_is_written():
    plain = {"kind": "npm", "package": "x", "bins": ["x"]}
    assert one(plain).key == one({"bins": "x", "label": "Get x", "type": "node", "packages": ["x"]}).key
    edits = [{}, {"package": "x@2"}, {"bins": ["y"]}, {"kind": "pip"}, {"build": "true"}]
    assert len({one(plain | edit).key for edit in edits}) == len(edits)


def test_too_many_recipes_are_refused_whole():
    [recipe] = read_recipes([{"npm": f"x{number}"} for number in range(51)])
    assert "at most 50" in recipe.problem


WORDS = st.sampled_from(["kind", "npm", "download", "brew", "package", "url", "bins", "os", "cask", "true", ""])
TEXT = WORDS | st.text(max_size=8)


@given(st.recursive(TEXT, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=4)))
def test_any_value_is_read_and_shown_as_one_printable_line(value):
    for recipe in read_recipes([value]):
        assert not set(str(recipe)) & set("\n\r\x1b")
        try:
            installer_for(recipe, PLUGINS)
        except Unusable:
            continue
        assert not any(package.startswith(("-", ".", "/")) for package in recipe.packages)
