"""Compares `openskilld lint` with the skills-ref validator: python scripts/compare_lint.py FOLDER"""

import sys
from collections import defaultdict
from pathlib import Path

from skills_ref import validate

from openskilld.features.authoring.lint import lint
from openskilld.features.builtins import BUILT_IN
from openskilld.hooks.registry import Plugins


def reference_errors(folder: Path) -> list[str]:
    try:
        return validate(folder)
    except Exception as error:
        return [f"crashes with {type(error).__name__}"]


def difference(ours: list[str], theirs: list[str]) -> str:
    if bool(ours) == bool(theirs):
        return "both reject" if ours else "both accept"
    if ours:
        return f"only lint rejects: {ours[0][:50]}"
    if "flow mapping" in theirs[0]:
        return "only skills-ref rejects: inline [lists] or {mappings}"
    return f"only skills-ref rejects: {theirs[0].partition(':')[0]}"


def main(folder: str) -> None:
    groups = defaultdict(list)
    for path, findings in lint(folder, Plugins(BUILT_IN)):
        ours = [finding.message for finding in findings if finding.severity == "error"]
        groups[difference(ours, reference_errors(Path(path).parent))].append(path)
    for label, paths in sorted(groups.items()):
        print(f"{len(paths):>6,}  {label}  (such as {paths[0]})")


if __name__ == "__main__":
    main(sys.argv[1])
