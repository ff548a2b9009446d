"""
The process that holds the model. It ends when it is idle, which is the only way to give all its memory back, and a
model that crashes takes nothing else with it.
"""

import contextlib
import fcntl
import os
import select
import sys
import threading
import time
from functools import partial

import msgspec

from openskilld.base.text import one_line
from openskilld.features.search.encoder import Encoder
from openskilld.features.search.models import ModelFiles
from openskilld.features.search.protocol import Alike, Compare, Embed, Order, Register, framed, read_frame
from openskilld.features.search.space import Space
from openskilld.features.search.vectors import VectorCache

_UNASKED_SECONDS = 2.0  # that it stays when it has only embedded, and nobody has searched


def main(idle_seconds: float, cache: VectorCache, files: ModelFiles) -> None:
    # A thread that died would leave its skills waiting for ever.
    threading.excepthook = lambda _: os._exit(1)
    try:
        space = Space(Encoder(files), cache)
    except Exception as error:
        _say(one_line(str(error))[:200] or type(error).__name__)
        return
    decode, patience = msgspec.msgpack.Decoder(Order).decode, min(idle_seconds, _UNASKED_SECONDS)
    with contextlib.suppress(EOFError, BrokenPipeError):
        _say("")
        while True:
            if select.select([0], [], [], patience)[0]:
                order = decode(read_frame(partial(os.read, 0)))
                patience = idle_seconds if isinstance(order, Compare) else patience
                _say(_answer(space, order))
            elif not space.pending:
                return
    _finish_alone(space, cache)


def _answer(space: Space, order: Order) -> object:
    match order:
        case Compare():
            return space.compare(order.text, order.groups, order.limit)
        case Register():
            return space.register(order.group, order.keys)
        case Alike():
            return space.alike(order.group, order.least)
        case Embed():
            space.embed(order.entries, awaited=order.awaited)
    return len(space.pending)


def _say(answer: object) -> None:
    sys.stdout.buffer.write(framed(answer))
    sys.stdout.buffer.flush()


def _finish_alone(space: Space, cache: VectorCache) -> None:
    """The work outlives a command that began it, but many commands leave only one process."""
    with contextlib.suppress(OSError), open(f"{cache.path}.alone", "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        while space.pending and os.path.exists(lock.name):
            time.sleep(0.2)


if __name__ == "__main__":
    _, idle, folder, *model = sys.argv
    main(float(idle), VectorCache(folder, model[0]), ModelFiles(*model))
    os._exit(0)  # a thread may still be inside the model
