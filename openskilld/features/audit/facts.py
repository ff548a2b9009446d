"""What a skill can do, going by its files. Nothing is run, and nothing here judges."""

import hashlib
import os
import re
from collections.abc import Iterator

from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import Disk
from openskilld.base.text import with_lines
from openskilld.discovery.file import SkillFile, describe
from openskilld.features.audit.files import BundledEntry, bundled_entries, owns_folder
from openskilld.features.audit.finding import Finding, note, warning
from openskilld.features.audit.hidden import check_characters
from openskilld.features.audit.reach import check_reach
from openskilld.features.audit.running import check_running
from openskilld.skill.lures.find import excerpt, find_lures
from openskilld.skill.model import Skill
from openskilld.skill.recipe import read_recipes
from openskilld.skill.values import is_nothing, prose

_LANGUAGES = {
    **dict.fromkeys((".sh", ".bash", ".zsh", ".fish", ".command"), "shell"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "JavaScript"),
    **dict.fromkeys((".ts", ".mts", ".tsx"), "TypeScript"),
    **dict.fromkeys((".ps1", ".psm1"), "PowerShell"),
    **dict.fromkeys((".bat", ".cmd", ".vbs"), "Windows script"),
    **dict.fromkeys((".applescript", ".scpt"), "AppleScript"),
    ".py": "Python",
    ".ipynb": "notebook",
    ".rb": "Ruby",
    ".pl": "Perl",
    ".php": "PHP",
    ".lua": "Lua",
    ".r": "R",
    ".go": "Go",
    ".rs": "Rust",
    ".swift": "Swift",
    ".c": "C",
    ".java": "Java",
}
_COMPILED = {
    b"\x7fELF": "Linux program",
    b"MZ": "Windows program",
    **dict.fromkeys((b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe"), "macOS program"),
    b"\xca\xfe\xba\xbe": "macOS program or Java class",
    b"\0asm": "WebAssembly",
}
_COMPILED_ENDINGS = (
    ".pyc",
    ".pyo",
    ".so",
    ".dylib",
    ".dll",
    ".exe",
    ".node",
    ".wasm",
    ".class",
    ".jar",
    ".whl",
    ".pkl",
)
_MEDIA = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"wOF", b"OTTO", b"\0\1\0\0", b"\0\0\1\0", b"ID3")
_PROSE = (".md", ".mdx", ".txt", ".rst")
_ABOUT_OTHERS = re.compile(r"(?i)(?:^|/)(?:licen[sc]e[^/]*|package-lock\.json|[^/]*\.lock|pnpm-lock\.yaml)$")
_SHEBANG = re.compile(rb"#! ?(?:\S{0,99}/)?(?:env +(?:-\S+ +)*)?([\w.-]{1,40})")
_INLINE_COMMAND = re.compile(r"!(?<!\S!)`([^`\n]+)`|```!\n([^\n]+)")


class Facts(Struct, frozen=True):
    name: str
    path: str  # of the main file
    place: str  # its folder, or the main file again where it owns none
    findings: list[Finding]  # the main file's first
    digest: str  # of all its files; empty if some were not read


def facts_of(file: SkillFile, name: str = "", disk: Disk | None = None) -> Facts:
    disk, main = disk or Disk(), os.path.basename(file.path)
    findings = [each._replace(file=main) for each in sorted(_in_main_file(file, disk))]
    digest, complete = hashlib.sha256(ascii((main, file.digest)).encode()), bool(file.digest)
    for entry in bundled_entries(file, disk) if file.digest else ():
        digest.update(ascii((entry.name, len(entry.content))).encode() + entry.content)
        complete &= not entry.problem
        findings += [each._replace(file=entry.name) for each in sorted(_in_bundled(entry))]
    name = name or (file.skill.name if file.skill else file.folder_name)
    place = os.path.dirname(file.path) if owns_folder(file) else file.path
    return Facts(name, file.path, place, findings, digest.hexdigest() if complete else "")


def _in_main_file(file: SkillFile, disk: Disk) -> Iterator[Finding]:
    if file.problem:
        yield warning(1, "unread", f"it does not load: {file.problem}")
    try:
        content = disk.read(file.real_path) if file.digest else b""
    except (OSError, Unreadable) as error:
        yield warning(1, "unread", describe(error) if isinstance(error, OSError) else error.cause)
        return
    text = _text(content)
    yield from check_running(text, file.skill.lures if file.skill else find_lures(content))
    yield from check_characters(text)
    yield from check_reach(text, is_prose=True, is_shell=False)
    commands = ((found.start(), found[1] or found[2]) for found in _INLINE_COMMAND.finditer(text))
    yield from (note(line, "inline-command", excerpt(command)) for line, command in with_lines(text, commands))
    if file.skill:
        yield from _declared(file.skill, text)


def _declared(skill: Skill, text: str) -> Iterator[Finding]:
    def line(word: str) -> int:
        return text.count("\n", 0, max(0, text.find(word))) + 1

    for key in ("allowed-tools", "hooks", "command-tool"):
        if not is_nothing(value := skill.frontmatter.get(key)):
            yield note(line(key), key, prose(value))
    for variable in dict.fromkeys(filter(None, (*skill.needs.env[:100], skill.needs.primary_env))):
        yield note(line(variable), "variable", variable)
    if skill.needs.skill_key not in ("", skill.name):
        yield note(line("skillKey"), "skill-key", skill.needs.skill_key)
    yield from (note(line("install"), "recipe", str(recipe)) for recipe in read_recipes(skill.needs.recipes))


def _in_bundled(entry: BundledEntry) -> Iterator[Finding]:
    content, ending = entry.content, os.path.splitext(entry.name)[1].lower()
    is_binary = b"\0" in content[:8192]
    compiled = next((kind for magic, kind in _COMPILED.items() if is_binary and content.startswith(magic)), "")
    if compiled or ending in _COMPILED_ENDINGS:
        yield warning(1, "compiled", compiled or f"{ending} file")
        return
    shebang = _SHEBANG.match(content)
    if language := _LANGUAGES.get(ending) or (shebang[1].decode() if shebang else ""):
        yield note(1, "script", language)
    if entry.problem or (is_binary and not content.startswith(_MEDIA)):
        yield warning(1, "unread", entry.problem or "it is not UTF-8 text")
    # A shell runs a script whatever bytes it holds.
    if content and (language or not is_binary):
        text = _text(content)
        yield from check_running(text, find_lures(content))
        yield from check_characters(text)
        if not _ABOUT_OTHERS.search(entry.name):
            is_shell = language == "shell" or language.endswith("sh")
            yield from check_reach(text, is_prose=ending in _PROSE, is_shell=is_shell)


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
