"""A large shard is written in parts, and must still end as one segment with its rows in order."""

import hashlib
import os

import pytest

from openskilld.features.search.corpus import Indexed
from openskilld.features.search.shard import in_memory, open_shard, write_shards
from openskilld.features.search.source import IndexEntry


@pytest.mark.parametrize(("count", "vanished"), [(200, ()), (201, ()), (407, range(40, 160)), (407, range(300, 407))])
@pytest.mark.parametrize("on_disk", [True, False])
def test_each_word_leads_to_its_own_skill(tmp_path, count, vanished, on_disk):
    entries = []
    for number in range(count):
        content, path = f"About word{number}x.".encode(), tmp_path / f"{number}.md"
        if number not in vanished:
            path.write_bytes(content)
        entries.append(IndexEntry(f"k{number}", f"s{number}", "", "", str(path), hashlib.sha256(content).hexdigest()))
    if on_disk:
        (cache := tmp_path / "cache").mkdir()
        write_shards(str(cache), entries)
    [shard] = [open_shard(str(cache / name)) for name in os.listdir(cache)] if on_disk else in_memory(entries)
    names = {entry.key: entry.name for entry in entries}
    indexed = Indexed((shard, set(names)), names)
    for number in range(count):
        points = {posting: 1 for posting, _ in indexed.holders(f"word{number}x:")}
        assert indexed.best(points, 3) == ([] if number in vanished else [(f"s{number}", 1)])
