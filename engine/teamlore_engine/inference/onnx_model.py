"""A model converted for ONNX Runtime. It needs neither torch nor its gigabyte of memory."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from teamlore_core.cancellation import stop_if_cancelled
from teamlore_engine.inference.model import Description, Inputs, ModelKind

MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
DESCRIPTION_FILE = "description.json"
# This file takes the model's place if it could not be converted, and says why.
REASON_FILE = "reason.txt"

# Small batches stay in the processor's cache.
_BATCH_TOKENS = 512
# Another thread's texts wait behind no more than these.
_BATCHES_QUEUED = 16
# The attribute of an `Encoding` that holds each of the model's inputs.
_FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class OnnxModel:
    def __init__(self, folder: Path, kind: ModelKind) -> None:
        # Quantised outputs vary with the batch, so each pair of a PairEncoder is one of its own.
        self._batch_tokens = 0 if kind == "PairEncoder" else _BATCH_TOKENS
        described = (folder / DESCRIPTION_FILE).read_bytes()
        self.description = msgspec.json.decode(described, type=Description)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.description.window)

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Neo4j and the other processes share these cores: a batch takes half, and never spins.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        options.intra_op_num_threads = max(1, min((cores or 1) // 2, 8))
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / MODEL_FILE, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._pool = ThreadPoolExecutor(2)

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch_fast(list(inputs))
        batches = list(_batches(encodings, self._batch_tokens))
        grouped = [[encodings[index] for index in batch] for batch in batches]
        # Two batches at once use the whole machine; a lone query never queues behind them.
        each = map if len(batches) == 1 else self._pool.map
        outputs: list[NDArray[np.float32]] = []
        for start in range(0, len(grouped), _BATCHES_QUEUED):
            stop_if_cancelled()
            outputs += each(self._run_batch, grouped[start : start + _BATCHES_QUEUED])
        return np.concatenate(outputs)[np.argsort(np.concatenate(batches))]

    def fits(self, text: str) -> bool:
        return not self._tokenizer.encode(text).overflowing

    def _run_batch(self, encodings: Sequence[Encoding]) -> NDArray[np.float32]:
        longest = max(map(len, encodings))
        for encoding in encodings:
            encoding.pad(longest, pad_id=self.description.pad_id)
        feed = {
            name: np.array([getattr(each, _FIELDS[name]) for each in encodings], dtype=np.int64)
            for name in self._inputs
        }
        return np.asarray(self._session.run(None, feed)[0], dtype=np.float32)


def _batches(encodings: Sequence[Encoding], most_tokens: int) -> Iterator[list[int]]:
    """Group inputs of about one length, so that little is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(encodings)), key=lambda index: len(encodings[index])):
        if batch and (len(batch) + 1) * len(encodings[index]) > most_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
