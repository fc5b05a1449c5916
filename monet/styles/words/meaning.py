"""Placing words that no list holds, with a small sentence-embedding model.

Embeddings put "warm" right beside "cold", so the nearest phrase is a poor guide. Kernel ridge regression
over all the phrases learns which directions tell their senses apart.
"""

import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from monet.errors import MonetError
from monet.styles.words.embeddings import embed_once
from monet.styles.words.lexicon import PHRASES, QUALITIES, Sense

MODEL = "sentence-transformers/all-MiniLM-L6-v2"

_LEARNED_ROLES = ("quality", "subject", "more", "less", "too", "cannot", "thing", "other")
# Both were chosen by leaving out one phrase at a time.
_SHARPNESS = 2.0
_RIDGE = 0.3
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Guess:
    shares: dict[str, float]
    """How much the text is of each role. They add up to about 1."""
    best: dict[str, tuple[float, Sense, str]]
    """For each role: its likeliest sense's score, that sense, and its nearest phrase."""


def guess(text: str, qualities: Collection[str] = QUALITIES) -> Guess:
    """What the text is about. Only the named `qualities` can be the best one."""
    # The tokenizer cannot be shared between threads, and the model must load only once.
    with _LOCK:
        return _model().guess(text, qualities)


def is_english(word: str) -> bool:
    """Whether the word is common enough for the model to hold it whole."""
    with _LOCK:
        return word in _model().vocabulary


class _Model:
    def __init__(self) -> None:
        from huggingface_hub.constants import HF_ASSETS_CACHE
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL, trust_remote_code=False)
        self.encoder = AutoModel.from_pretrained(MODEL, use_safetensors=True, trust_remote_code=False)
        self.vocabulary = frozenset(self.tokenizer.get_vocab())

        # Sorted, so that a batch is hardly padded.
        self.phrases = sorted(
            (text for text, sense in PHRASES.items() if sense.role in _LEARNED_ROLES), key=len
        )
        self.known = embed_once(
            self._embed, self.phrases, Path(HF_ASSETS_CACHE, "monet", "phrases.safetensors")
        )
        labels = [replace(PHRASES[text], form="") for text in self.phrases]
        self.senses = list(dict.fromkeys(labels))
        self.members = torch.eye(len(self.senses))[[self.senses.index(label) for label in labels]]
        kernel = self._likeness(self.known) + _RIDGE * torch.eye(len(labels))
        self.weights = torch.linalg.solve(kernel, self.members)

    def guess(self, text: str, qualities: Collection[str]) -> Guess:
        likeness = self._likeness(self._embed([text]))[0]
        scores = (likeness @ self.weights).tolist()
        nearest = (likeness[:, None] * self.members).argmax(dim=0).tolist()
        shares: dict[str, float] = defaultdict(float)
        best = {}
        for score, sense, place in sorted(
            zip(scores, self.senses, nearest, strict=True), key=lambda row: row[0]
        ):
            shares[sense.role] += score
            if sense.role != "quality" or sense.name in qualities:
                best[sense.role] = score, PHRASES[self.phrases[place]], self.phrases[place]
        return Guess(shares, best)

    @torch.no_grad()
    def _embed(self, texts: list[str]) -> Tensor:
        batch = self.tokenizer(texts, padding=True, truncation=True, max_length=64, return_tensors="pt")
        states = self.encoder(**batch).last_hidden_state
        return torch.nn.functional.normalize((states * batch.attention_mask[..., None]).sum(dim=1))

    def _likeness(self, embeddings: Tensor) -> Tensor:
        return (_SHARPNESS * (embeddings @ self.known.T - 1)).exp()


@cache
def _model() -> _Model:
    try:
        return _Model()
    except OSError:
        raise MonetError(
            f"this request needs the language model {MODEL} (90 MB), which could not be downloaded; "
            "check the connection, or use a tag, such as 'retro'"
        ) from None
