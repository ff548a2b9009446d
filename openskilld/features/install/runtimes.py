"""A private Python, Node or Go from conda-forge, for an install that finds the machine's missing or too old."""

from collections.abc import Mapping

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.features.install.record import InstallEntry
from openskilld.features.install.store import published_build
from openskilld.skill.recipe import Recipe, read_recipes

_PACKAGES = {"python": ("python", "python3"), "nodejs": ("nodejs", "node"), "go": ("go-nocgo", "go")}
_MARK = "runtime-"


def runtime_recipe(name: str, versions: str, above: str = "") -> Recipe:
    package, binary = _PACKAGES[name]
    if above:
        spec = f"{package}>{above},{versions.removeprefix('==')}"
    else:
        spec = package + (versions[1:-2] if versions.endswith(".*") else versions)  # conda writes ==3.12.* as =3.12
    [recipe] = read_recipes([{"kind": "conda-forge", "package": spec, "bins": binary}])
    # A key of its own: others are built on it, so no skill's `uninstall` or upgrade may reach it.
    return replace(recipe, key=_MARK + recipe.key)


def is_runtime(recipe: Recipe) -> bool:
    return recipe.key.startswith(_MARK)


def find_runtime(places: Places, installs: Mapping[str, InstallEntry], name: str, versions: str) -> str:
    """The key of the newest that is installed and suits, or nothing."""
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    suitable = [
        key
        for key, entry in installs.items()
        if entry.runtime and entry.bins == [_PACKAGES[name][1]] and entry.version in SpecifierSet(versions)
        if published_build(places, key)
    ]
    return max(suitable, key=lambda key: Version(installs[key].version), default="")
