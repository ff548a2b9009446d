"""Turns text into a vector. Only the worker imports this: with its libraries it takes about 80 MB."""

import contextlib
import ctypes
import os
import re

from openskilld.features.search.models import ModelFiles

# Both are read on import. Left alone, onnxruntime reports to its maker, and numpy starts a thread for each core.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

Vector = NDArray[np.float32]

_MOST_TOKENS = 96  # time and memory grow with them, and quality hardly does
_ONE_LANGUAGE = 60_000  # tokens; a vocabulary for many languages is several times as large
_WORD = re.compile(r"(?<![\w./-])[^\W\d_]+(?![\w/-])")  # and no part of a path or an identifier


class Encoder:
    """One text at a time: a quantised model scales by the whole batch, so a vector would depend on its neighbours."""

    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = 1, False, 4
        self._session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        _give_back_memory()
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        _give_back_memory()

    def reads(self, text: str) -> bool:
        """
        Whether the text is in a language that the model knows. An English model finds any two Spanish texts alike.
        Its vocabulary holds most English words whole, and few of any other language.
        """
        if self._tokenizer.get_vocab_size() > _ONE_LANGUAGE:
            return True
        words = _WORD.findall(text.lower())
        # Long words say more, but one long name must not outweigh a sentence.
        return sum(min(len(word), 7) * (-1 if self._tokenizer.token_to_id(word) is None else 1) for word in words) >= 0

    def __call__(self, text: str) -> Vector:
        clean = text.encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(clean, padding=None, truncation=Truncation(_MOST_TOKENS)).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return unit(output.reshape(-1, output.shape[-1]).mean(axis=0))


def unit(vector: Vector) -> Vector:
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def _give_back_memory() -> None:
    with contextlib.suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
