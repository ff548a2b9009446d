"""A tantivy index of a fixed list of skills. It is written once and never changed, so readers need no lock."""

import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from tantivy import Document, Index, Occur, Query, SchemaBuilder, Searcher

from openskilld.base.files import checksum
from openskilld.base.stamps import current_stamps
from openskilld.features.search.entry import postings
from openskilld.features.search.source import IndexEntry, read_body

FORMAT = 2  # raise it whenever the same skill would get other postings
POSTINGS, ROW = "postings", "row"
SCHEMA = (
    SchemaBuilder()
    .add_text_field(POSTINGS, tokenizer_name="whitespace", index_option="basic")
    .add_integer_field(ROW, indexed=True, fast=True)
    .build()
)
LARGEST = 12_000  # skills, which bounds the memory that writing one takes
MANIFEST = "manifest.json"
DRAFT = "draft-"

# Tantivy holds every term of a segment in memory until it is written, and merges segments once there are this many.
# So a large shard is written in as many parts, and ends as one segment, in which a document's number is its row.
_PARTS, _LARGEST_WHOLE = 8, 200
_WRITER_BYTES = 3_000_000_000  # only a ceiling, at which it would begin a segment by itself
_FEW_ROWS = 600


class Shard(Struct, eq=False, weakref=True):
    keys: list[str]  # by row, which is also by name
    searcher: Searcher
    stamps: dict[str, int] = {}

    def intact(self) -> bool:
        """The files are mapped into memory, where reading one that was cut short would kill the process."""
        return current_stamps(self.stamps) == list(self.stamps.values())


def shard_name(size: int, mark: int | str) -> str:
    return f"v{FORMAT}-{size}-{mark}"


def size_of(name: str) -> int:
    """How many skills the shard of that name holds; 0 for anything else, such as a shard in another format."""
    named = re.fullmatch(rf"v{FORMAT}-([0-9]+)-\w+", name)
    return int(named[1]) if named else 0


def rows_query(rows: list[int]) -> Query:
    # A set takes long to prepare however small it is, and is prepared again for each term that is counted.
    if len(rows) > _FEW_ROWS:
        return Query.term_set_query(SCHEMA, ROW, rows)
    return Query.boolean_query([(Occur.Should, Query.term_query(SCHEMA, ROW, row)) for row in rows])


def in_memory(entries: Sequence[IndexEntry]) -> Iterator[Shard]:
    for batch in _batches(entries):
        keys = _fill(index := Index(SCHEMA, sort_by_field=ROW), batch)
        yield Shard(keys, _searcher(index))


def write_shards(cache: str, entries: Sequence[IndexEntry]) -> None:
    """Each is a new folder in `cache`, which appears whole or not at all. Raises OSError or ValueError."""
    for batch in _batches(entries):
        _write(cache, batch)


def read_manifest(folder: str) -> tuple[list[str], dict[str, int]]:
    """The keys, and each file's checksum. Raises OSError or ValueError if the manifest is damaged."""
    with open(os.path.join(folder, MANIFEST), "rb") as file:
        content = file.read()
    if not folder.endswith(f"-{zlib.crc32(content)}"):
        raise ValueError("wrong checksum")
    manifest = json.loads(content)
    return manifest["keys"], manifest["sums"]


def open_shard(folder: str) -> Shard:
    """Raises OSError or ValueError if it is damaged. Tantivy itself would answer from damaged files."""
    keys, sums = read_manifest(folder)
    paths = [os.path.join(folder, name) for name in sums]
    stamps = dict(zip(paths, current_stamps(paths), strict=True))
    if list(map(checksum, paths)) != list(sums.values()):
        raise ValueError("wrong checksum")
    try:
        return Shard(keys, _searcher(Index.open(folder)), stamps)
    except ValueError:
        # Tantivy takes a lock file even to read, and a sandbox may let us read the cache but not write to it.
        with tempfile.TemporaryDirectory() as writable:
            for name, path in zip(sums, paths, strict=True):
                os.symlink(path, os.path.join(writable, name))
            return Shard(keys, _searcher(Index.open(writable)), stamps)


def _batches(entries: Sequence[IndexEntry]) -> list[Sequence[IndexEntry]]:
    return [entries[start : start + LARGEST] for start in range(0, len(entries), LARGEST)]


def _write(cache: str, entries: Sequence[IndexEntry]) -> None:
    draft = tempfile.mkdtemp(prefix=DRAFT, dir=cache)
    try:
        keys = _fill(Index(SCHEMA, draft, sort_by_field=ROW), entries)
        sums = {name: checksum(os.path.join(draft, name)) for name in os.listdir(draft) if not name.startswith(".")}
        manifest = json.dumps({"keys": keys, "sums": sums}).encode()
        with open(os.path.join(draft, MANIFEST), "wb") as file:
            file.write(manifest)
        os.rename(draft, os.path.join(cache, shard_name(len(keys), zlib.crc32(manifest))))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _fill(index: Index, entries: Sequence[IndexEntry]) -> list[str]:
    keys: list[str] = []
    writer, parts = index.writer(_WRITER_BYTES, num_threads=1), _PARTS if len(entries) > _LARGEST_WHOLE else 1

    def add(key: str, terms: list[str]) -> None:
        document = Document()
        document.add_text(POSTINGS, " ".join(terms))
        document.add_integer(ROW, len(keys))
        writer.add_document(document)
        keys.append(key)

    for start, stop in pairwise(len(entries) * part // parts for part in range(parts + 1)):
        before = len(keys)
        for entry in entries[start:stop]:
            if (body := read_body(entry)) is not None:
                add(entry.key, postings(entry, body))
        if parts > 1 and len(keys) == before:
            add("", [])  # or there would be one segment too few
        writer.commit()
    writer.wait_merging_threads()
    return keys


def _searcher(index: Index) -> Searcher:
    index.config_reader("manual")
    searcher = index.searcher()
    if searcher.num_segments > 1:
        raise ValueError("too many different words for one segment")
    return searcher
