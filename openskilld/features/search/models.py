"""Which sentence model `search.model` means, where its files are, and whether they can be used."""

import contextlib
import hashlib
import os
import re
import time
from functools import lru_cache

import msgspec
from msgspec import Struct

from openskilld.base.files import checksum
from openskilld.base.stamps import current_stamps

TOKENIZER = "tokenizer.json"
# Where publishers put a model's graph, the smallest first.
GRAPHS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
RECEIPT = "receipt.json"


class HubModel(Struct, frozen=True):
    repository: str
    revision: str = ""  # without one, the newest at the first fetch, which is then kept
    graph: str = ""
    megabytes: int = 0


_ENGLISH = HubModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", GRAPHS[0], 24)
_MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    GRAPHS[1],
    128,
)
_KNOWN = {"english": _ENGLISH, "multilingual": _MULTILINGUAL} | {m.repository: m for m in (_ENGLISH, _MULTILINGUAL)}


class FetchReceipt(Struct, frozen=True):
    """Written when a fetch ends."""

    at: float
    sums: dict[str, int] = {}  # each file's checksum
    failure: str = ""


class ModelFiles(Struct, frozen=True):
    key: str  # differs whenever the vectors could
    graph: str
    tokenizer: str


class ModelProblem(Struct, frozen=True):
    why: str
    fix: str
    absent: bool = False  # and nothing has gone wrong


class Model(Struct, frozen=True):
    name: str
    folder: str
    hub: HubModel | None  # None for a folder of the user's

    def files(self) -> ModelFiles | ModelProblem:
        """Costs a few `stat` calls while nothing changes."""
        paths = [os.path.join(self.folder, name) for name in (RECEIPT, TOKENIZER, *GRAPHS)]
        return _files(self, tuple(current_stamps(paths)))

    def receipt(self) -> FetchReceipt | None:
        with contextlib.suppress(OSError, ValueError), open(os.path.join(self.folder, RECEIPT), "rb") as file:
            return msgspec.json.decode(file.read(), type=FetchReceipt)
        return None

    def failed_within(self, seconds: float) -> bool:
        receipt = self.receipt()
        return receipt is not None and bool(receipt.failure) and abs(time.time() - receipt.at) < seconds


@lru_cache(maxsize=8)
def chosen_model(setting: str, cache: str) -> Model | None:
    if setting == "none":
        return None
    if os.path.isabs(setting):
        return Model(setting, setting, None)
    repository, _, revision = setting.partition("@")
    known = _KNOWN.get(repository, HubModel(repository))
    hub = HubModel(known.repository, revision) if revision not in ("", known.revision) else known
    folder = re.sub(r"[^\w.@-]", "--", f"{hub.repository}@{hub.revision}".rstrip("@"))
    return Model(hub.repository, os.path.join(cache, "models", folder), hub)


@lru_cache(maxsize=8)
def _files(model: Model, stamps: tuple[int, ...]) -> ModelFiles | ModelProblem:
    def path(name: str) -> str:
        return os.path.join(model.folder, name)

    if model.hub is None:
        graph = next((name for name in GRAPHS if os.path.isfile(path(name))), "")
        if not graph or not os.path.isfile(path(TOKENIZER)):
            why = f"{model.folder} has no {TOKENIZER if graph else 'model.onnx'}"
            return ModelProblem(why, "set `search.model` to a folder with model.onnx and tokenizer.json")
        facts = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, (path(graph), path(TOKENIZER)))]
        return ModelFiles(_key(model.folder, facts), path(graph), path(TOKENIZER))
    fetch = "run `openskilld index`"
    if (receipt := model.receipt()) is None:
        return ModelProblem(f"the model {model.name} has not been fetched", fetch, absent=True)
    if receipt.failure:
        return ModelProblem(f"the model {model.name} could not be fetched: {receipt.failure}", fetch)
    graph = next((name for name in GRAPHS if name in receipt.sums), GRAPHS[0])
    for name in (graph, TOKENIZER):
        with contextlib.suppress(OSError):
            if checksum(path(name)) == receipt.sums.get(name):
                continue
        return ModelProblem(f"the model's file {path(name)} is damaged", fetch)
    return ModelFiles(_key(model.name, sorted(receipt.sums.items())), path(graph), path(TOKENIZER))


def _key(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
