"""Several threads' answers in one forward pass. Reading the weights is most of what a token costs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from monet.vlm.figures import FigureReader, consulting

_ATTENTION = "monet_side_by_side"


@dataclass(eq=False)
class Thread:
    """One answer's place in the model."""

    cache: Any
    shift: int
    """From a place in the cache to its position. Qwen2-VL gives a picture fewer positions than tokens."""
    figures: Tensor
    logits: Tensor | None
    """A row for the last token that was read, and one for each guess after it."""
    unread: list[int] = field(default_factory=list)
    guesses: int = 0
    """How many of `unread` are guesses."""


class SharedModel:
    """Only one thread works at a time, since a tokenizer and some models keep state. It yields in `read`."""

    def __init__(self, model: Any, reader: FigureReader | None = None) -> None:
        self.model, self.reader = model, reader
        self._turn = Condition()
        self._present: list[None] = []
        self._waiting: list[Thread] = []

    @contextmanager
    def turn(self) -> Iterator[None]:
        # Announced before the lock is asked for, so that its holder stops to wait.
        self._present.append(None)
        try:
            with self._turn:
                yield
        finally:
            self._present.pop()
            with self._turn:
                self._turn.notify_all()

    @torch.inference_mode()
    def begin(self, prompt: Mapping[str, Tensor], figures: Tensor) -> Thread:
        inputs = {name: tensor.to(self.model.device) for name, tensor in prompt.items()}
        with consulting(self.model, self.reader, figures):
            output = self.model(**inputs, use_cache=True, logits_to_keep=1)
        shift = getattr(self.model.base_model, "rope_deltas", None)
        return Thread(
            output.cache, 0 if shift is None else int(shift), figures, output.logits[0].float().cpu()
        )

    def read(self, thread: Thread, tokens: list[int], guesses: list[int]) -> Tensor:
        """The logits after these further tokens and after each guess, once every thread has some."""
        thread.unread, thread.guesses, thread.logits = tokens + guesses, len(guesses), None
        self._waiting.append(thread)
        try:
            self._turn.wait_for(
                lambda: thread not in self._waiting or len(self._waiting) == len(self._present)
            )
        except BaseException:
            self._waiting = [each for each in self._waiting if each is not thread]
            raise
        if thread in self._waiting:
            batch, self._waiting = self._waiting, []
            self._turn.notify_all()
            self._forward(batch)
        if thread.logits is None:
            raise RuntimeError("a forward pass that another photo shared has failed")
        return thread.logits

    @torch.inference_mode()
    def _forward(self, batch: Sequence[Thread]) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        wanted: list[int] = []
        for thread in batch:
            start = thread.cache.get_seq_length() + thread.shift
            tokens += thread.unread
            positions += range(start, start + len(thread.unread))
            wanted += range(len(tokens) - thread.guesses - 1, len(tokens))
        ids, places = torch.tensor([[tokens], [positions]], device=self.model.device)
        counts = [thread.guesses + 1 for thread in batch]
        figures = torch.cat([thread.figures.expand(thread.guesses + 1, -1) for thread in batch])
        config = self.model.config.get_text_config()
        usual, config._attn_implementation = config._attn_implementation, _ATTENTION
        try:
            with consulting(self.model, self.reader, figures):
                output = self.model(
                    input_ids=ids,
                    position_ids=places,
                    use_cache=False,
                    logits_to_keep=torch.tensor(wanted, device=ids.device),
                    threads=batch,
                )
        finally:
            config._attn_implementation = usual
        for thread, logits in zip(batch, output.logits[0].float().cpu().split(counts), strict=True):
            thread.logits = logits


def _attend(
    layer: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: None,
    *,
    threads: Sequence[Thread],
    **options: Any,
) -> tuple[Tensor, None]:
    """The threads' tokens lie end to end in one row, and each attends to its own cache."""
    lengths = [len(thread.unread) for thread in threads]
    results = []
    for thread, asks, *new in zip(
        threads, *(x.split(lengths, dim=2) for x in (query, key, value)), strict=True
    ):
        keys, values = thread.cache.update(*new, layer.layer_idx)
        count, known = asks.shape[2], keys.shape[2]
        causal = asks.new_ones(count, known, dtype=torch.bool).tril(known - count) if count > 1 else None
        results.append(
            nn.functional.scaled_dot_product_attention(
                asks, keys, values, causal, scale=options.get("scaling"), enable_gqa=True
            )
        )
    return torch.cat(results, dim=2).transpose(1, 2), None


AttentionInterface.register(_ATTENTION, _attend)
