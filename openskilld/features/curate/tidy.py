"""Finds skills that the user could do without, each with the command that deals with it. It changes nothing."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.base.records import timestamp
from openskilld.base.stamps import read_regular
from openskilld.discovery.root import SOURCES
from openskilld.engine.catalog import Catalog
from openskilld.features.curate.choose import SHORT_DESCRIPTION
from openskilld.features.search.duplicates import Duplicates, near_duplicates
from openskilld.features.search.find import Search
from openskilld.features.usage.counts import Usage, usage
from openskilld.features.usage.importance import importance
from openskilld.features.usage.record import DAY
from openskilld.pipeline.block import build_block
from openskilld.pipeline.choices import command_line
from openskilld.pipeline.shorten import shorten
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.readers import MAX_BUDGET
from openskilld.skill.frontmatter import decode, read_document

UNUSED_DAYS = 30
_SAME_TEXT = 0.6  # the share of their words that two versions of one text have in common
_COSTLIEST = 10
_WORTH_SHORTENING = 100  # characters saved

TidyKind = Literal["copy", "similar", "confusable", "unused", "unused_but_new", "costly", "never"]


class Advice(Struct, frozen=True):
    kind: TidyKind
    name: str
    reason: str
    command: str
    saves: int  # characters, of a block that lists every skill in full


class TidyReport(Struct, frozen=True):
    advice: list[Advice]
    whole: int  # characters that every skill in full would take
    budget: int
    counted_days: int | None  # since the first use; None before it


def tidy(catalog: Catalog, search: Search) -> TidyReport:
    """No skill is advised on twice, so savings add up."""
    now = time.time()
    ordered, counts = importance(catalog).ordered, usage(catalog)
    block = build_block(ordered, catalog.format(), MAX_BUDGET, catalog.paths)[0]
    days = None if counts.since is None else max(0, int((now - counts.since) // DAY))
    found = [
        *_duplicates(catalog, ordered, near_duplicates(search, catalog), counts),
        *(_unused(ordered, counts, now) if (days or 0) >= UNUSED_DAYS else ()),
    ]
    advice: dict[str, Advice] = {}
    for kind, verdict, reason, only_here in (*found, *_never(catalog)):
        command = command_line("disable", [verdict.name], *["--project"] * (only_here or bool(verdict.root.project)))
        advice.setdefault(verdict.name, Advice(kind, verdict.name, reason, command, block.costs.get(verdict.name, 0)))
    costly = _costly([verdict for verdict in ordered if verdict.name not in advice and verdict.root.trusted])
    listed = sorted((*advice.values(), *costly), key=lambda each: (get_args(TidyKind).index(each.kind), -each.saves))
    return TidyReport(listed, len(block.text), catalog.budget(), days)


class _Found(NamedTuple):
    kind: TidyKind
    verdict: Verdict
    reason: str
    only_here: bool = False  # the reason holds in this repository alone


def _duplicates(
    catalog: Catalog, ordered: Sequence[Verdict], alike: Sequence[Duplicates], counts: Usage
) -> Iterator[_Found]:
    """Of each pair the pinned one stays, else the trusted, the more used, the higher or the shorter named."""
    rivals: dict[str, list[str]] = {}
    for one, other, _ in alike:
        rivals.setdefault(one, []).append(other)
        rivals.setdefault(other, []).append(one)
    kept: set[str] = set()
    by_words: dict[str, str] = {}
    for verdict in sorted(
        ordered,
        key=lambda each: (
            not each.pinned,
            not each.root.trusted,
            -counts.of(each.name).uses,
            -SOURCES.index(each.root.source),
            len(each.name),
        ),
    ):
        words = verdict.description.casefold()
        twin = by_words.get(words) or next((each for each in rivals.get(verdict.name, ()) if each in kept), None)
        if twin is None or verdict.pinned:
            kept.add(verdict.name)
            by_words.setdefault(words, verdict.name)
            continue
        only_here = bool(catalog.winners[twin].root.project)
        if _are_different_skills(verdict, catalog.winners[twin]):
            yield _Found("confusable", verdict, f"described like {twin}", only_here)
        elif words in by_words:
            yield _Found("copy", verdict, f"described just as {twin} is", only_here)
        else:
            yield _Found("similar", verdict, f"much like {twin}", only_here)


def _are_different_skills(one: Verdict, other: Verdict) -> bool:
    """A template gives unrelated skills one description. Then their names share no word, and their texts few."""
    if _words(one.name) & _words(other.name):
        return False
    try:
        ours, theirs = (_words(read_document(decode(read_regular(v.file.real_path)[0])).body) for v in (one, other))
    except OSError, Unreadable:
        return True
    return len(ours & theirs) < len(ours | theirs) * _SAME_TEXT


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _unused(ordered: Sequence[Verdict], counts: Usage, now: float) -> Iterator[_Found]:
    since = now - UNUSED_DAYS * DAY
    for verdict in ordered:
        last = counts.of(verdict.name).last_used
        if not verdict.pinned and verdict.root.source != "bundled" and (last or "") < timestamp(since):
            if last:
                yield _Found("unused", verdict, f"last used on {last[:10]}")
            else:
                yield _Found("unused_but_new" if _changed_at(verdict) > since else "unused", verdict, "never used")


def _changed_at(verdict: Verdict) -> float:
    try:
        return os.stat(verdict.file.real_path).st_mtime
    except OSError:
        return 0


def _never(catalog: Catalog) -> Iterator[_Found]:
    for verdict in catalog.winners.values():
        if verdict.state == "blocked":
            yield from (_Found("never", verdict, lack.reason) for lack in verdict.lacks if lack.kind == "os")


def _costly(verdicts: list[Verdict]) -> Iterator[Advice]:
    for verdict in sorted(verdicts, key=lambda each: -len(each.description))[:_COSTLIEST]:
        size = len(verdict.description)
        if (saves := size - len(shorten(verdict.description, SHORT_DESCRIPTION))) >= _WORTH_SHORTENING:
            command = command_line("describe", [verdict.name], "--shorten")
            yield Advice("costly", verdict.name, f"its description has {size:,} characters", command, saves)
