import threading
import weakref

from openskilld.daemon.reloader import Reloader
from openskilld.engine.caller import Caller


def test_an_idle_callers_outdated_catalog_is_let_go_a_glance_after_the_change(user, ask):
    user.skill("deploy")
    idle = weakref.ref(ask.engine.catalog(Caller(str(user.workspace))))
    user.skill("added")
    current = weakref.ref(ask.engine.catalog(Caller()))
    reloader = Reloader(ask.engine, threading.Event())
    reloader.reloads += 1
    reloader.glance()
    assert idle() is not None
    reloader.glance()
    assert (idle(), current() is not None) == (None, True)
