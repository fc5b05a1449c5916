"""Keeping the phrases' embeddings on disk. Making them takes seconds, and they are the same on every run."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from monet.errors import MonetError
from monet.files.atomic import atomic_path

_BATCH = 128


def embed_once(embed: Callable[[list[str]], Tensor], phrases: list[str], path: Path) -> Tensor:
    """A row for each phrase. A file that is missing, stale, damaged or unwritable only costs time."""
    name = hashlib.sha256("\n".join(phrases).encode()).hexdigest()
    with suppress(OSError, SafetensorError, KeyError):
        kept, fresh = load(path.read_bytes())[name], embed(phrases[:1])
        # One phrase is enough to show whether the same model made them.
        if kept[:1].shape == fresh.shape and torch.allclose(kept[:1], fresh, atol=1e-4):
            return kept
    rows = torch.cat([embed(phrases[start : start + _BATCH]) for start in range(0, len(phrases), _BATCH)])
    with suppress(MonetError), atomic_path(path) as partial:
        partial.write_bytes(save({name: rows}))
    return rows
