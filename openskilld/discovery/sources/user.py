"""The four user-level sources."""

import os

from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.hooks.specs import hookimpl

BUNDLED = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bundled")


@hookimpl
def skill_roots(context: SourceContext) -> list[Root]:
    places, sources = context.places, context.config.sources
    for folder in sources.extra:
        if not context.stalls_in(folder) and not context.disk.is_folder(folder):
            context.warn(f"{folder} is not a folder. Create it, or take it out of `sources.extra` in the config.")
    return [
        Root(f"{places.site_data}/skills", "extra"),
        *(Root(folder, "extra") for folder in sources.extra),
        *([Root(BUNDLED, "bundled")] if sources.bundled else []),
        Root(f"{places.home}/.openclaw/skills", "managed"),
        Root(f"{places.data}/skills", "managed"),
        Root(f"{places.home}/.agents/skills", "personal"),
    ]
