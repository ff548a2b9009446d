"""The daemon's log: one line an entry, with a priority for the journal or a time for anywhere else."""

import logging
import os
import sys
import traceback

from openskilld.base.text import printable

_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


class _Lines(logging.Formatter):
    def __init__(self, to_journal: bool) -> None:
        super().__init__()
        self._to_journal = to_journal

    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(record.message)  # a path with a newline must not pass for a second entry

    def format(self, record: logging.LogRecord) -> str:
        if self._to_journal:
            prefix = f"<{_PRIORITIES.get(record.levelno, 3)}>"
        else:
            prefix = f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname.lower()}: "
        return "\n".join(prefix + line for line in super().format(record).splitlines())


def start_logging() -> None:
    # The variable is inherited by whole desktop sessions, so it counts only if it names our own stderr.
    stderr = os.fstat(sys.stderr.fileno())
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(os.environ.get("JOURNAL_STREAM") == f"{stderr.st_dev}:{stderr.st_ino}"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.raiseExceptions = False  # a log on a full disk
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # it notes every run of every job


def log_failure(error: BaseException | None) -> None:
    """An exception's own text could quote a user's message, so only its type and place are logged."""
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    places = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in reversed(frames))
    logging.getLogger("openskilld").error("%s while answering, at %s", type(error).__name__, places)
