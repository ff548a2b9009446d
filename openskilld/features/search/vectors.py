"""One model's vectors in the cache, by the content that they stand for. It only saves time, so it never raises."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

FORMAT = 1  # raise it whenever the same skill would get another vector

_SCHEMA = """
    pragma synchronous = off;
    create table if not exists vectors (key text primary key, used integer, vector blob);
"""
_CHUNK = 500
_DAY = 24 * 3600
_KEPT_DAYS, _MARKED_DAYS = 60, 7
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class VectorCache:
    def __init__(self, cache: str, model_key: str) -> None:
        self.path = os.path.join(cache, "vectors", f"v{FORMAT}-{model_key}.sqlite")

    def count(self, keys: Sequence[str]) -> int:
        return sum(found for (found,) in self._each("select count(*) from vectors where key in ({})", keys))

    def read(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        return self._each("select key, vector from vectors where key in ({})", keys)

    def write(self, vectors: Mapping[str, bytes]) -> None:
        with self._open() as database:
            rows = [(key, _today(), vector) for key, vector in vectors.items()]
            database.executemany("insert or replace into vectors values (?, ?, ?)", rows)

    def keep(self, keys: Sequence[str]) -> None:
        """Marks these as in use, and drops what nobody has used for a long time."""
        mark = f"update vectors set used = {_today()} where key in ({{}}) and used < {_today() - _MARKED_DAYS}"
        list(self._each(mark, keys))
        with self._open() as database:
            database.execute("delete from vectors where used < ?", [_today() - _KEPT_DAYS])

    def _each(self, statement: str, keys: Sequence[str]) -> Iterator[Any]:
        with self._open() as database:
            for start in range(0, len(keys), _CHUNK):
                chunk = keys[start : start + _CHUNK]
                yield from database.execute(statement.format(",".join("?" * len(chunk))), chunk).fetchall()

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            database = sqlite3.connect(self.path, timeout=1)
            database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            self._drop_if_damaged(error)
            database = sqlite3.connect(":memory:")
            database.executescript(_SCHEMA)
        try:
            with contextlib.closing(database), database:
                database.execute("pragma cache_size = 50")
                yield database
        except sqlite3.Error as error:
            self._drop_if_damaged(error)

    def _drop_if_damaged(self, error: Exception) -> None:
        if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
            with contextlib.suppress(OSError):
                os.unlink(self.path)


def _today() -> int:
    return int(time.time() // _DAY)
