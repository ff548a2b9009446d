"""Fetches a model from Hugging Face. The daemon runs this in a process of its own, for the memory that it takes."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator

import msgspec

from openskilld.base.errors import OpenskilldError
from openskilld.base.files import checksum, locked, write_atomically
from openskilld.base.text import one_line, without_credentials
from openskilld.features.search.models import (
    GRAPHS,
    RECEIPT,
    TOKENIZER,
    FetchReceipt,
    HubModel,
    Model,
    ModelFiles,
    chosen_model,
)

_LONGEST_WAIT = 86_400


def fetch(model: Model) -> None:
    """Does nothing if the model is whole. A failure is also kept beside it, for `status` and `doctor`."""
    if model.hub is None:
        return
    with locked(f"{model.folder}.lock"):
        if isinstance(model.files(), ModelFiles):
            return
        earlier = model.receipt()
        try:
            paths = dict(_download(model.hub, model.folder, again=bool(earlier and earlier.sums)))
            receipt = FetchReceipt(time.time(), {name: checksum(path) for name, path in paths.items()})
        except Exception as error:  # the hub's client raises many kinds, and its HTTP library's too
            cause = without_credentials(one_line(str(error.__cause__ or error)))[:200].rstrip(".")
            # The checksums stay, so that the next try still replaces a damaged file.
            receipt = FetchReceipt(time.time(), earlier.sums if earlier else {}, cause or type(error).__name__)
        write_atomically(os.path.join(model.folder, RECEIPT), msgspec.json.encode(receipt))
    if receipt.failure:
        message = (
            f"Cannot fetch {model.name} from Hugging Face: {receipt.failure}. Search goes by words alone. Run "
            "`openskilld index` again, or set `search.model` to a folder or to `none`."
        )
        raise OpenskilldError("no_model", message, 502)


def _download(hub: HubModel, folder: str, *, again: bool) -> Iterator[tuple[str, str]]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # People write a huge number for "never", and the client's wait for a connection overflows beyond 24 days.
    for setting in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        if (seconds := os.environ.get(setting, "")).isdecimal():
            os.environ[setting] = str(min(int(seconds), _LONGEST_WAIT))
    from huggingface_hub import hf_hub_download, model_info

    revision, graph = hub.revision, hub.graph
    if not graph:
        about = model_info(hub.repository, revision=revision or None)
        held = {file.rfilename for file in about.siblings or ()}
        revision, graph = about.sha or revision, next((name for name in GRAPHS if name in held), "")
        if not graph:
            raise ValueError(f"it has none of {', '.join(GRAPHS)}")
    token = False if hub.graph else None  # our own choices are public, so the user's token stays at home
    for name in (TOKENIZER, graph):
        path = hf_hub_download(
            hub.repository, name, revision=revision, local_dir=folder, force_download=again, token=token
        )
        yield name, path


if __name__ == "__main__":
    os.nice(10)
    if wanted := chosen_model(*sys.argv[1:]):
        with contextlib.suppress(OpenskilldError):
            fetch(wanted)
