"""Well-known binaries and the packages that hold them, for skills whose recipe is missing, or needs brew or root."""

import functools
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from openskilld.skill.model import Value
from openskilld.skill.recipe import Recipe, read_recipes

# `package: binaries / its names in brew, apt or dnf`. With no binaries given, the binary has the package's name.
# A binary belongs here only if its name means one program. PyPI and npm packages must be their makers' own.
_TABLE = {
    "conda-forge": """
        bat; bc; curl; deno; exiftool / libimage-exiftool-perl; fzf; gh / github-cli; git; glab; himalaya; jq; just
        make; openssl; pandoc; php; pnpm; qpdf; rclone; rsync; shellcheck; sox; tmux; tree; typst; unzip; wget
        zellij; zip
        bun / oven-sh/bun/bun
        duckdb-cli: duckdb
        fd-find: fd
        ffmpeg: ffmpeg ffprobe
        ghostscript: gs
        gnupg: gpg / gnupg2
        go-nocgo: go gofmt / golang golang-go
        go-yq: yq
        graphviz: dot
        imagemagick: magick convert identify
        kubernetes-client: kubectl / kubernetes-cli
        kubernetes-helm: helm
        mysql-client: mysql mysqldump
        nodejs: node npm npx
        openssh: ssh scp sftp ssh-keygen / openssh-client openssh-clients
        poppler: pdftotext pdftoppm pdfinfo pdfimages / poppler-utils
        postgresql: psql pg_dump pg_restore / libpq postgresql-client
        powershell: pwsh
        python=3.10: python3.10; python=3.11: python3.11; python=3.12: python3.12; python=3.13: python3.13
        python=3.14: python3.14; python=3.15: python3.15
        redis-server: redis-cli redis-server / redis redis-tools
        ripgrep: rg
        sqlite: sqlite3
        terraform / hashicorp/tap/terraform
        tesseract / tesseract-ocr
    """,
    "python": """
        black; edge-tts; gallery-dl; ggshield; mypy; pipx; poetry; pre-commit; ruff; semgrep; tldr; yamllint; yt-dlp
        awscli: aws
        huggingface-hub: hf / huggingface-cli
        markitdown[all]: markitdown
        pip: python python3 pip pip3 / python-is-python3 python3-pip
        uv: uv uvx
    """,
    "npm": """
        clawhub; eslint; mcporter; prettier; tsx; yarn
        @anthropic-ai/claude-code: claude / claude-code
        @bitwarden/cli: bw / bitwarden-cli
        @google/gemini-cli: gemini / gemini-cli
        @openai/codex: codex
        opencode-ai: opencode
        typescript: tsc
    """,
}
_FINISHED_BY_A_SCRIPT = ("@anthropic-ai/claude-code", "graphviz", "opencode-ai")
_SYSTEM_KINDS = ("brew", "apt", "dnf", "pacman", "apk", "nix", "snap", "choco", "winget", "scoop", "cargo")


class KnownTool(Struct, frozen=True):
    recipe: Recipe
    names: frozenset[str]  # that other package managers have for it


@functools.cache
def known_tools() -> dict[str, KnownTool]:
    """By binary."""
    tools: dict[str, KnownTool] = {}
    for kind, text in _TABLE.items():
        for line in filter(str.strip, text.replace(";", "\n").splitlines()):
            entry, _, aliases = line.strip().partition(" / ")
            package, _, binaries = entry.partition(": ")
            fields: dict[str, Value] = {"kind": kind, "package": package, "bins": binaries or package}
            [recipe] = read_recipes([fields | {"build": "true"} if package in _FINISHED_BY_A_SCRIPT else fields])
            names = frozenset((package.partition("=")[0], *recipe.bins, *aliases.split()))
            tools |= dict.fromkeys(recipe.bins, KnownTool(replace(recipe, approval=""), names))
    return tools


def table_recipes(binaries: Sequence[str], own: Sequence[Recipe]) -> list[Recipe]:
    """For those of a skill's binaries that are the well-known ones, as far as its `own` recipes tell."""
    recipes = {}
    for binary in binaries:
        if tool := known_tools().get(binary):
            claims = [recipe for recipe in own if _claims(recipe, binary, alone=len(binaries) == 1)]
            if not claims or any(_names(recipe, tool) for recipe in claims):
                recipes[tool.recipe.key] = tool.recipe
    return list(recipes.values())


def _claims(recipe: Recipe, binary: str, alone: bool) -> bool:
    """Whether the recipe says where this binary comes from. Shell text is not read, so it says nothing."""
    if recipe.kind in ("npm", "python") and binary.startswith(("node", "npm", "npx", "python")):
        return False  # a library, filed under the program that loads it
    if recipe.bins:
        return binary in recipe.bins and recipe.kind != "shell"
    if recipe.kind == "brew" and alone:
        return True
    return any(binary in text.lower() for text in (*recipe.packages, recipe.options.get("url", "")))


def _names(recipe: Recipe, tool: KnownTool) -> bool:
    """A formula in a tap is its owner's own program, whatever it is called, unless the table has it in full."""
    tap = recipe.options.get("tap", "")
    names = (f"{tap}/{name}" if tap and "/" not in name else name for name in recipe.packages)
    plain = {name.lower().removeprefix("homebrew/core/").partition("@")[0] for name in names}
    return recipe.kind in _SYSTEM_KINDS and not recipe.problem and not plain.isdisjoint(tool.names)
