"""An engine that has followed edits answers just as a new one does."""

import random

from scratch import gate, write_skill

from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.engine.caller import Caller

EXTRAS = ["", "", "", "", gate(requires={"bins": ["absent"]}), "disable-model-invocation: true", gate(skillKey="b")]


def test_random_edits_give_the_same_replies_as_a_fresh_start(user, ask):
    chance, roots = random.Random(1), [user.personal, user.home / ".claude/skills", user.workspace / "skills"]
    user.configure("skills: {b: {pin: true}, c: {description: Mine.}}")
    extras, kept = {}, 0
    for step in range(150):
        place = (chance.choice(roots), chance.choice("abcdefgh"))
        if place not in extras or chance.random() < 0.15:
            extras[place] = chance.choice(EXTRAS)
        before = ask.engine.catalog(Caller(str(user.workspace))).outline
        write_skill(*place, f"Version {step}.", extras[place])
        kept += ask.engine.catalog(Caller(str(user.workspace))).outline is before
        keys = {"workspace": chance.choice([str(user.workspace), None]), "path": "/nowhere", "env": []}
        for route in ("/v1/prompt", "/v1/skills", "/v1/commands"):
            assert ask(route, **keys) == answer(App(), route, keys).data, (step, route)
    assert kept > 10
