"""
Measures how well `search` and `suggest` choose.

    python benchmarks/ranking.py SKILLS [QUERIES ...] [--negatives FILE] [--half dev|test] [--model MODEL]

A line of a query file is {"query": TEXT, "gold": [FOLDER, ...]}, and of the negatives {"query": TEXT, "must_not":
FOLDER}. The files in messages/ are model-written and model-labelled; docs/search.md says which skills they are for.
"""

import argparse
import json
import os
import random
import re
import statistics
import tempfile
import time
import zlib
from pathlib import Path

import tantivy

from openskilld.api.app import App
from openskilld.base.places import Places
from openskilld.engine.caller import Caller
from openskilld.features.search.operations import index_everything
from openskilld.features.search.question import searchable
from openskilld.skill.frontmatter import decode, read_document

MESSAGES = Path(__file__).with_name("messages")
FILLER = [
    "The input files are in /srv/data and must not be modified.",
    "Write the final answer to /srv/output/result.json, with one key for each step and numbers rounded to 3 places.",
    "Work through the parts in order, and check each result before you go on to the next.",
    "We need this by Friday, since the rest of the team is waiting on it and the customer has asked twice.",
    "If anything is ambiguous, make a reasonable assumption and note it in a short report at the end.",
    "The tests will run your solution in a clean environment, so list whatever has to be installed.",
    "Keep the existing folder structure and names. Missing values should be written as null.",
    "A colleague started on this last month but left no notes, so do not rely on what is already there.",
]


class Library:
    """Some folders of skills, seen by an engine with a home and a cache of its own."""

    def __init__(self, folders, scratch, model="english"):
        places = Places(*(os.path.join(scratch, name) for name in Places.__struct_fields__))
        sources = {"extra": [os.path.abspath(folder) for folder in folders], "bundled": False}
        Path(places.config_file).write_text(json.dumps({"sources": sources, "search": {"model": model}}))
        self.app = App(places)
        self.engine = self.app.engine
        self.catalog = self.engine.catalog(Caller())
        self.names = {verdict.file.folder_name: name for name, verdict in searchable(self.catalog).items()}

    def cases(self, rows):
        """Each query with the names that it needs, leaving out skills that are manual-only or absent."""
        cases = [(row["query"], {self.names[each] for each in row["gold"] if each in self.names}) for row in rows]
        return [case for case in cases if case[1]]

    def among(self, names):
        return self.engine.catalog(Caller(allow=frozenset(names)))

    def search(self, query):
        return [match.verdict.name for match in self.app.search.search(self.catalog, query, 10)]

    def suggest(self, query, catalog=None):
        return [match.verdict.name for match in self.app.search.suggest(catalog or self.catalog, query, 60)]


class PlainBM25:
    """The baseline: tantivy as it comes, with name and description as one field and the body as another."""

    def __init__(self, library):
        fields = tantivy.SchemaBuilder().add_text_field("name", stored=True)
        for field in ("head", "body"):
            fields = fields.add_text_field(field, tokenizer_name="en_stem")
        self.index = tantivy.Index(fields.build())
        with self.index.writer(num_threads=1) as writer:
            for name, verdict in searchable(library.catalog).items():
                body = read_document(decode(Path(verdict.file.path).read_bytes())).body
                writer.add_document(tantivy.Document(name=name, head=f"{name} {verdict.description}", body=body))
        self.index.reload()

    def search(self, query):
        parsed, _ = self.index.parse_query_lenient(" ".join(re.findall(r"[^\W_]+", query.lower())), ["head", "body"])
        searcher = self.index.searcher()
        return [searcher.doc(address)["name"][0] for _, address in searcher.search(parsed, 10).hits]


def percent(values):
    return f"{100 * statistics.fmean(values):.1f}"


def quality(ranker, cases):
    first, recalled, seconds = [], [], []
    for query, gold in cases:
        began = time.perf_counter()
        names = ranker.search(query)
        seconds.append(time.perf_counter() - began)
        first.append(bool(gold.intersection(names[:1])))
        recalled.append(len(gold.intersection(names)) / len(gold))
    return f"hit@1 {percent(first)}, recall@10 {percent(recalled)}, median {1000 * statistics.median(seconds):.1f} ms"


def report_ranking(library, baseline, title, cases):
    given = [(library.suggest(query), gold) for query, gold in cases]
    suggested = percent(bool(gold.intersection(names)) for names, gold in given)
    each = statistics.fmean(len(names) for names, _ in given)
    print(f"{title} ({len(cases)}): {quality(library, cases)}, suggested {suggested} ({each:.1f} a message)")
    if baseline:
        print(f"    plain BM25: {quality(baseline, cases)}")


def report_misses(library, cases):
    for query, gold in cases:
        if (names := library.search(query)[:3]) and names[0] not in gold:
            print(f"    {query[:150]!r} needs {sorted(gold)}; got {names}")


def composed(cases, count=150):
    """Long tasks, each made of two or three queries and some filler."""
    chance = random.Random(0)
    for _ in range(count):
        parts = chance.sample(cases, chance.choice((2, 3)))
        paragraphs = [query for query, _ in parts] + chance.sample(FILLER, 6)
        chance.shuffle(paragraphs)
        yield "\n\n".join(paragraphs), {name for _, gold in parts for name in gold}


def report_small(library, cases, everyday, size):
    """`suggest` among a few skills drawn at random: with the needed one, without it, and for everyday messages."""
    chance, names = random.Random(size), sorted(library.names.values())
    held, unfit, quiet = [], [], []
    for _ in range(20):
        inside = chance.sample(cases, 5)
        drawn = {min(gold) for _, gold in inside}.union(chance.sample(names, size - 5))
        catalog, outside = library.among(drawn), [query for query, gold in cases if not gold & drawn]
        held += [bool(gold.intersection(library.suggest(query, catalog))) for query, gold in inside]
        unfit += [not library.suggest(query, catalog) for query in chance.sample(outside, min(20, len(outside)))]
        quiet += [not library.suggest(message, catalog) for message in chance.sample(everyday, 50)]
    print(
        f"  among {size} skills: suggested {percent(held)}, silent without the skill {percent(unfit or [1])}, "
        f"silent on everyday messages {percent(quiet)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skills", help="a folder of skills")
    parser.add_argument("queries", nargs="*", default=sorted(MESSAGES.glob("*.jsonl")))
    parser.add_argument("--also", action="append", default=[], help="a further folder of skills")
    parser.add_argument("--negatives", help="queries with a skill that must not be suggested")
    parser.add_argument("--half", choices=("dev", "test"), help="use only this half of each file; tune on dev alone")
    parser.add_argument("--misses", action="store_true", help="show what went wrong")
    parser.add_argument("--model", default="english", help="as `search.model`; `none` for words alone")
    parser.add_argument("--keep", metavar="DIR", help="keep the model and the index here, for the next run")
    parser.add_argument("--baseline", action="store_true", help="also measure plain BM25")
    parser.add_argument("--variants", action="store_true", help="also measure long tasks and small libraries")
    args = parser.parse_args()

    def lines(path):
        every = filter(str.strip, Path(path).read_text(encoding="utf-8-sig").split("\n"))
        return [line for line in every if args.half in (None, ("dev", "test")[zlib.crc32(line.encode()) % 2])]

    with tempfile.TemporaryDirectory() as scratch:
        os.makedirs(scratch := args.keep or scratch, exist_ok=True)
        library = Library([*args.also, args.skills], os.path.abspath(scratch), args.model)
        quiet = {name: lines(MESSAGES / name) for name in sorted(path.name for path in MESSAGES.glob("*.txt"))}
        everyday = [message for messages in quiet.values() for message in messages]
        began = time.perf_counter()
        index_everything(library.app.search, library.catalog, lambda *progress: None)
        print(f"{len(library.names):,} skills, indexed in {time.perf_counter() - began:.1f} s")
        baseline = PlainBM25(library) if args.baseline else None
        for path in args.queries:
            cases = library.cases(map(json.loads, lines(path)))
            if not cases:
                print(f"{Path(path).name}: none of its skills is in this library")
                continue
            report_ranking(library, baseline, Path(path).name, cases)
            if args.misses:
                report_misses(library, cases)
            if args.variants and len(cases) >= 30 and len(library.names) >= 100:
                report_ranking(library, baseline, "  composed into long tasks", list(composed(cases)))
                for size in (10, 100):
                    report_small(library, cases, everyday, size)
        noisy = {message: names for message in everyday if (names := library.suggest(message))}
        for name, messages in {**quiet, "all": everyday}.items():
            print(f"{name} ({len(messages)}): silent {percent(message not in noisy for message in messages)}")
        if args.misses:
            print(*(f"  {message!r}: {names}" for message, names in noisy.items()), sep="\n")
        if args.negatives:
            rows = list(map(json.loads, lines(args.negatives)))
            wrong = [library.names.get(row["must_not"]) in library.suggest(row["query"]) for row in rows]
            print(f"{Path(args.negatives).name} ({len(rows)}): the ruled-out skill is suggested {percent(wrong)}")


if __name__ == "__main__":
    main()
