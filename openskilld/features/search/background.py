"""Gets search ready unasked, in another process."""

import os
import subprocess

from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.places import Places
from openskilld.features.search.models import Model, ModelProblem, chosen_model
from openskilld.settings.config import Config, load_config
from openskilld.skill.values import flag


def may_fetch(config: Config, model: Model) -> bool:
    """Whether the model is wanted, and may be fetched without being asked for."""
    offline = flag(os.environ.get("HF_HUB_OFFLINE", ""))
    return model.hub is not None and config.install.auto and not offline and isinstance(model.files(), ModelProblem)


def fetching(model: Model) -> str:
    size = f" ({model.hub.megabytes} MB)" if model.hub and model.hub.megabytes else ""
    return f"Fetching the search model {model.name}{size} from Hugging Face in the background"


def prepare_search(places: Places) -> str:
    """Starts `index` in the background if there is a model to fetch. Gives what to tell the user, if anything."""
    try:
        config = load_config(places)
    except OpenskilldError:
        return ""
    if not (model := chosen_model(config.search.model, places.cache)) or not isinstance(model.files(), ModelProblem):
        return ""
    if not may_fetch(config, model):
        return "Search goes by words alone until you run `openskilld index`."
    null = subprocess.DEVNULL
    command = [*own_command(), "index", "--background"]
    subprocess.Popen(command, stdin=null, stdout=null, stderr=null, cwd="/", start_new_session=True)
    return f"{fetching(model)}. It runs on this machine; `search.model: none` turns it off."
