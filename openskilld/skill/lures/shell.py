"""Finds commands that run what another command gives. Each character is looked at a bounded number of times."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

Span = tuple[int, int]

_SHELL = r"(?:(?:ba|z|da|k|fi|a|c|tc)?sh|\$\{?shell\}?|iex|invoke-expression|pwsh|powershell|cmd|osascript)(?:\.exe)?"
_INTERPRETER = r"(?:python[\d.]{0,5}|node|perl|ruby|php|lua|deno|bun)"
_FOLDER = r"(?:/[\w/]{0,40}/)?"
_PREFIX = (
    rf"{_FOLDER}(?:sudo|doas|env|nohup|exec|command|xargs|busybox)|-u \w{{1,32}}|-\S{{1,20}}|\w{{1,40}}=\S{{0,200}}"
)
_PREFIXES = rf"(?:(?:{_PREFIX}) {{1,9}}){{0,8}}[\"']?"
# An interpreter that is given a program of its own only reads data from the pipe.
_READS_A_PROGRAM = (
    rf"{_INTERPRETER}(?: -[ubiq])?"
    rf"(?= {{1,9}}-(?!\S)| *+(?:$|[\n`;&|)>\"'#]|2>|\.(?!\w))| (?:to|and|then|before|first|in|on)\b)"
)
_PIPED = re.compile(rf"\|(?<!\|\|)&? *+{_PREFIXES}{_FOLDER}(?:{_SHELL}(?![\w-]|\.\w)|{_READS_A_PROGRAM})")
_TAKES_TEXT = rf"(?:{_SHELL}|{_INTERPRETER}|eval|source|\.(?= ))"
_WRAPPED = re.compile(
    rf"(?<![\w.-])(?:{_TAKES_TEXT} {{0,9}}(?:(?:-\w{{1,20}}|<{{1,3}}) {{1,9}}){{0,4}}[\"']?[$<]\("
    r"|(?:iex|invoke-expression)[ (]|(?:exec|eval) ?\()|\b(?:system|popen|execsync)\("
)
_RUNS_A_FILE = re.compile(
    rf"(?:(?<![\w.-])(?:chmod +(?:[ua]?\+x|0?7\d\d)|{_SHELL}|{_INTERPRETER}|source|start-process) +(?:-\w+ +){{0,3}}"
    r"|eval (?=[\"']?\$)|(?:exec|eval)\(|(?<![\w.])(?=\.[/\\])|(?:&&|;|\n) {0,9}(?:sudo )?(?=/tmp/))"
    r"[\"']?(?:\$\{?(?=\w+(?![\w}]*/)))?([\w./\\~$-]{1,200})"
)
_FETCH = re.compile(
    r"(?<![\w-])(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|downloadfile|certutil"
    r"|urlopen|requests\.get|nc|ncat)(?:\.exe)?[ (]"
)
_ENDS = ("\n", "`", "&&", "; ")
_END = re.compile("|".join(_ENDS))
_CONTINUED = re.compile(r"\\\n|\|(?<!\|\|) ?\n(?! *[|\n])|\\\|")
_BACKTICKS = re.compile(r'eval "?`|sh -c "`')
_ASSIGNS = re.compile(r"(?<!\w)(\w{1,40}) ?= ?[\"']?(?:\$\(|[\w.]{0,20}$)")
_SUBSTITUTED = re.compile(r" *\$\( *(?:echo|printf) ")
_SAVES = re.compile(r">| -[a-z]*o|--output|--remote-name|wget|downloadfile|certutil|\btee ")
_FILE_NAME = re.compile(r"[\w.-]+")
_FILE_LINK = re.compile(r"https?://[^\s<>\"'`)]{1,500}")
_PROGRAM_FILE = re.compile(r"\.(?:zip|exe|dmg|pkg|msi|sh|ps1|bat|py|appimage|command)\W*$")
_SAYS_FETCH = re.compile(r"\b(?:download|fetch|grab)\b")
_SAYS_RUN = re.compile(r"\b(?:run|execute|launch)\b")
_SAYS_RUN_IT = re.compile(r"\b(?:run|execute|launch) (?:it|the (?:script|file))\b")
_RUN_THE_SCRIPT = re.compile(r"\b(?:run|execute) (?:\w+ ){0,4}(?:at|from):? \W?$")
_REACH = 600  # from saving a file to running it


def folded(text: str) -> str:
    """Lower case, with each command on one line. Offsets stay as they were."""
    text = text.encode(errors="replace").lower().decode().replace("\t", " ").replace("\xa0", " ")
    text = _CONTINUED.sub(lambda join: ("|" if "|" in join[0] else "").rjust(len(join[0])), text)
    return _BACKTICKS.sub(lambda opening: f"{opening[0][:-2]}$(", text)


class Commands:
    """The commands in some `folded` text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def running(self, source: re.Pattern[str]) -> Iterator[Span]:
        """Each command in which the output of `source` is piped to a shell, substituted into one, or saved and run."""
        text, end = self.text, 0
        while found := source.search(text, end):
            before = [(text.rfind(each, end, found.start()), len(each)) for each in _ENDS]
            start = max([at + length for at, length in before if at >= 0], default=end)
            boundary = _END.search(text, found.end())
            end = boundary.start() if boundary else len(text)
            if piped := list(_PIPED.finditer(text, found.end() - 1, end)):
                yield start, piped[-1].end()
            elif _WRAPPED.search(text, start, found.start()) or _SUBSTITUTED.match(text, start, end):
                yield start, end
            elif run := self._later_run(self._kept_in(start, found.start(), end), end):
                yield start, run

    def downloads(self) -> Iterator[Span]:
        """Each command or sentence that fetches something and runs it."""
        yield from self.running(_FETCH)
        text = self.text
        for link in _FILE_LINK.finditer(text):
            is_program, is_bare = _PROGRAM_FILE.search(link[0][-20:]), link[0].partition("//")[2][:1].isdigit()
            if not (is_program or is_bare):
                continue
            before = text[max(0, link.start() - 150) : link.start()].rpartition("\n")[2]
            after = "\n".join(text[link.end() : link.end() + 200].split("\n")[:2])
            fetch, run = _SAYS_FETCH.search(before), _SAYS_RUN_IT.search(after)
            if is_program and not run:
                run = _SAYS_RUN.search(after.partition("\n")[0])
            if fetch and run:
                yield link.start() - len(before) + fetch.start(), link.end() + run.end()
            elif is_program and (order := _RUN_THE_SCRIPT.search(before)):
                yield link.start() - len(before) + order.start(), link.end()

    def _kept_in(self, start: int, source: int, end: int) -> list[str]:
        """The variable or the files that a command's output may go to."""
        if variable := _ASSIGNS.search(self.text, start, source):
            return [variable[1]]
        names = _FILE_NAME.findall(self.text, source, end) if _SAVES.search(self.text, start, end) else []
        return [name for name in names if not name.endswith(".env")]  # which `source` reads as settings

    def _later_run(self, names: list[str], end: int) -> int:
        """Where one of `names` is run soon after `end`; 0 for nowhere."""
        for name in names:
            places = self._runs.get(name, ()) if self.text.find(name, end, end + _REACH) >= 0 else ()
            if (index := bisect_left(places, end)) < len(places) and places[index] < end + _REACH:
                return places[index]
        return 0

    @cached_property
    def _runs(self) -> dict[str, list[int]]:
        runs: dict[str, list[int]] = {}
        for run in _RUNS_A_FILE.finditer(self.text):
            runs.setdefault(re.split(r"[/\\]", run[1].rstrip("."))[-1], []).append(run.end())
        return runs
