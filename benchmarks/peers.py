"""Installs and measures the peers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.stage import Stage, median_ms

NPM_PACKAGES = ("openclaw@2026.9.6", "openskills@1.5.0")
NODE_MAJOR = 26

_READABLE = """
import pathlib, skills_ref
for folder in sorted(pathlib.Path().iterdir()):
    try:
        skills_ref.read_properties(folder)
        print(folder)
    except Exception:
        pass
"""


class Peers:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._node = find_node(folder)
        self._modules = folder / "node_modules"
        self._python = folder / "venv/bin/python"
        if not (self._modules / "openskills").exists():
            path = f"{self._node.parent}:{os.environ['PATH']}"
            command = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *NPM_PACKAGES]
            subprocess.run(command, env=os.environ | {"PATH": path}, check=True)
        if not self._python.with_name("agentskills").exists():
            subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
            subprocess.run([self._python, "-m", "pip", "install", "--quiet", "skills-ref"], check=True)

    def measure(self, stage: Stage) -> tuple[dict[str, float], dict[str, set[str]]]:
        """Times and memory, and the skills that each peer took in."""
        probe = (self._node, Path(__file__).with_name("openclaw.mjs"), self._modules / "openclaw", stage.workspace)
        sync = (self._node, self._modules / "openskills/dist/cli.js", "sync", "--yes")
        listing = stage.workspace / "AGENTS.md"
        # skills-ref stops at the first file that it dislikes, so it is given only those that it can read.
        readable = stage.run(self._python, "-c", _READABLE, cwd=stage.skills).split("\n")[:-1]
        to_prompt = (self._python.with_name("agentskills"), "to-prompt", *readable)
        openclaw = json.loads(stage.run(*probe, "all").splitlines()[-1])
        figures = {
            "openskills sync": median_ms(lambda: (listing.unlink(missing_ok=True), stage.run(*sync))),
            "skills-ref to-prompt": median_ms(lambda: stage.run(*to_prompt, cwd=stage.skills), least=1),
            "OpenClaw load": median_ms(lambda: stage.run(*probe, "cold"), least=3),
            "OpenClaw refilter": openclaw["warm"],
            "OpenClaw watcher": openclaw["edit"],
            "OpenClaw memory": openclaw["memory"],
        }
        synced = {part.partition("</name>")[0] for part in listing.read_text().split("<skill>\n<name>")[1:]}
        return figures, {"OpenClaw": set(openclaw["names"]), "openskills": synced, "skills-ref": set(readable)}


def find_node(folder: Path) -> Path:
    private = folder / "node/bin/node"
    for node in filter(None, (shutil.which("node"), shutil.which(private))):
        version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
        if int(version[1:].split(".")[0]) >= NODE_MAJOR:
            return Path(node)
    if not shutil.which("micromamba"):
        sys.exit(
            f"OpenClaw needs Node {NODE_MAJOR}. Put it or micromamba on PATH, or run `make bench ARGS=--no-peers`."
        )
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", folder / "node", "-c", "conda-forge", f"nodejs>={NODE_MAJOR}"], check=True
    )
    return private
