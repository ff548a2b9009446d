"""How many skills that lack a binary have a plan: `python -m benchmarks.plans FOLDER`. It installs nothing."""

import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from openskilld.api.app import App
from openskilld.engine.caller import Caller
from openskilld.features.install.plan import plan

# What a Debian server has before its owner installs anything, with and without the usual toolchains.
PLAIN = "apt-get bash cat curl git gpg grep openssl perl python3 sed sh ssh sudo systemctl tar wget"
MACHINES = {"plain Debian": PLAIN, "with jq, Node and Go": f"{PLAIN} jq node npm npx go"}


def measure(skills: Path, binaries: str, home: Path) -> None:
    (home / "bin").mkdir()
    for binary in binaries.split():
        (home / "bin" / binary).symlink_to(shutil.which("true") or "/bin/true")
    (home / "config.yaml").write_text(f"sources: {{bundled: false, extra: ['{skills}']}}")
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=str(home / "bin"), OPENSKILLD_CONFIG=str(home / "config.yaml"))
    catalog = App().engine.catalog(Caller())
    suited = [each for each in catalog.winners.values() if all(lack.kind != "os" for lack in each.lacks)]
    lacking = [each for each in suited if each.lacks_binary]
    began = time.process_time()
    needs = plan(catalog)
    spent = time.process_time() - began
    planned = [need for each in lacking if (need := needs.get(each.name)) and need.steps and not need.unmet]
    counts = {
        "have a plan for every binary": len(planned),
        "with inert steps only": sum(all(step.inert for step in need.steps) for need in planned),
        "need no word from the user": sum(all(step.unasked for step in need.steps) for need in planned),
    }
    print(f"  {len(lacking)} of {len(catalog.winners):,} skills lack a binary; planning took {spent * 1000:.0f} ms")
    for label, count in counts.items():
        print(f"  {count:>4} ({count / max(1, len(lacking)):.0%}) {label}")
    left = [each for each in lacking if each.name not in {need.verdict.name for need in planned}]
    names = Counter(name for each in left for lack in each.lacks if lack.is_binary for name in lack.names)
    print(f"  Most often lacking in the rest: {', '.join(f'{name} {count}' for name, count in names.most_common(8))}")


def main() -> None:
    skills = Path(sys.argv[1]).resolve()
    for label, binaries in MACHINES.items():
        with tempfile.TemporaryDirectory() as home:
            print(label)
            measure(skills, binaries, Path(home))


if __name__ == "__main__":
    main()
