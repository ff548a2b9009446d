"""
Replays made-up use of 1,000 skills, and counts how often the next one used is described in a 10,000-character block.

    python -m benchmarks.importance [--real SKILLS]

Four repositories, 60 days, 12 uses a day. Each repository has 25 favourites and the user 25 more, drawn at random and
used by Zipf's law; one of each list is replaced every week. Of the uses, 15% are of any skill at all.
"""

import argparse
import json
import os
import random
import tempfile
import time
from pathlib import Path
from unittest import mock

from benchmarks import library
from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.base.places import Places

SKILLS, BUDGET, DAYS, USES_A_DAY, REPOSITORIES, FAVOURITES = 1000, 10_000, 60, 12, 4, 25
DAY = 24 * 3600


def replay(folder: Path, real: Path | None) -> None:
    places = Places(*(str(folder / name) for name in Places.__struct_fields__))
    skills = Path(places.home, ".agents/skills")
    library.sample(skills, SKILLS, real) if real else library.generate(skills, SKILLS)
    Path(places.config_file).write_text(json.dumps({"sources": {"bundled": False}}))
    repositories = [str(folder / f"repository-{number}") for number in range(REPOSITORIES)]
    for repository in repositories:
        os.makedirs(f"{repository}/.git")
    app, chance, began = App(places), random.Random(0), time.time()

    def ask(route: str, **keys: object) -> dict:
        return answer(app, route, {"budget": BUDGET, **keys}).data

    first = ask("/v1/prompt")
    by_name = {*first["full"], *first["shortened"]}
    names = sorted({*by_name, *first["named"], *first["omitted"]})
    favourites = {whose: chance.sample(names, FAVOURITES) for whose in (*repositories, "user")}
    weights = [1 / rank for rank in range(1, FAVOURITES + 1)]
    learnt, whole, unlearnt, texts = 0, 0, 0, set()
    for use in range(uses := DAYS * USES_A_DAY):
        if use % (7 * USES_A_DAY) == 0:
            for each in favourites.values():
                each[chance.randrange(FAVOURITES)] = chance.choice(names)
        here = chance.choice(repositories)
        pool = chance.choices([favourites[here], favourites["user"], None], [55, 30, 15])[0]
        name = chance.choices(pool, weights)[0] if pool else chance.choice(names)
        with mock.patch("time.time", return_value=began + use // USES_A_DAY * DAY + use % USES_A_DAY * 2400):
            block = ask("/v1/prompt", workspace=here)
            ask(f"/v1/skills/{name}", workspace=here)
        learnt += name in block["full"] + block["shortened"]
        whole += name in block["full"]
        unlearnt += name in by_name
        texts.add((here, block["text"]))
    print(f"Described: {learnt / uses:.1%} of {uses} uses ({whole / uses:.1%} whole); by name, {unlearnt / uses:.1%}.")
    print(f"Each repository had {len(texts) / REPOSITORIES:.0f} different blocks in {DAYS} days.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, help="a folder of skills; otherwise they are generated")
    with tempfile.TemporaryDirectory() as scratch:
        replay(Path(scratch), parser.parse_args().real)
