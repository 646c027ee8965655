"""The decoder's training pass on a GPU, where launching its small kernels one by one is too slow.

A few steps are recorded as a CUDA graph, once for each shape of batch, and replayed along the
formula. The backward pass recomputes each such chunk from the state that it started with.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .network import Decoder
from .symbols import START
from .teacher_forcing import previous_tokens

_STEPS = 8


@cache
def _memory_pool() -> Any:
    return torch.cuda.graph_pool_handle()


def _recorded(work: Callable[[], None], device: torch.device) -> Callable[[], None]:
    if device.type != "cuda":
        return work
    graph, stream = torch.cuda.CUDAGraph(), _side_stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        work()  # libraries set themselves up on first use, which cannot be recorded
        stream.synchronize()
        graph.capture_begin(pool=_memory_pool(), capture_error_mode="relaxed")
        work()
        graph.capture_end()
    torch.cuda.synchronize()
    return graph.replay


@cache
def _side_stream() -> Any:
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


def _copy(targets: list[Tensor], sources: list[Tensor]) -> None:
    torch._foreach_copy_(targets, sources)


def _stepped_weights(decoder: Decoder) -> dict[str, Tensor]:
    return {
        name: weight
        for name, weight in decoder.named_parameters()
        if name.startswith(("attention.", "lstm.")) and not name.startswith("attention.key.")
    }


class _Stepper(torch.nn.Module):
    """Decoder.step as a module's forward, so that it can run on stand-ins for the weights."""

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(
        self, memory: Tensor, keys: Tensor, embedded: Tensor, *state: Tensor
    ) -> list[Tensor]:
        hiddens, weights = [], []
        for tokens in embedded.unbind():
            attention, state = self.decoder.step(memory, keys, tokens, state)
            hiddens.append(state[0])
            weights.append(attention)
        return [torch.stack(hiddens), torch.stack(weights), *state]


class _Chunk:
    """Everything that the graphs read and write, at addresses that never change."""

    def __init__(self, decoder: Decoder, batch: int, patches: int) -> None:
        zeros = decoder.generator.weight.new_zeros
        key, hidden = decoder.attention.key, decoder.lstm.hidden_size
        self._stepper = _Stepper(decoder)
        self._weights = {
            f"decoder.{name}": w.detach() for name, w in _stepped_weights(decoder).items()
        }
        self.sources = [zeros(batch, patches, size) for size in (key.in_features, key.out_features)]
        self.embedded = zeros(_STEPS, batch, decoder.embedding.embedding_dim)
        self.state = [zeros(batch, size) for size in (hidden, hidden, patches)]
        self.outputs = [zeros(_STEPS, batch, size) for size in (hidden, patches)]
        self.d_embedded = torch.zeros_like(self.embedded)
        self.d_state = [torch.zeros_like(each) for each in self.state[:2]]
        self.d_outputs = [torch.zeros_like(each) for each in self.outputs]
        self.d_sums = [torch.zeros_like(each) for each in (*self.sources, *self._weights.values())]
        self.forward = _recorded(self._forward, self.embedded.device)
        self.backward = _recorded(self._backward, self.embedded.device)

    def _forward(self) -> None:
        _copy(self.outputs + self.state, self._stepper(*self.sources, self.embedded, *self.state))

    def _backward(self) -> None:
        inputs = [
            each.detach().requires_grad_() for each in (*self.sources, self.embedded, *self.state)
        ]
        weights = {name: each.detach().requires_grad_() for name, each in self._weights.items()}
        with torch.enable_grad():
            results = torch.func.functional_call(self._stepper, weights, tuple(inputs))
        # The last input and the last result are the coverage, which takes no gradient.
        gradients = torch.autograd.grad(
            results[:-1], [*inputs[:-1], *weights.values()], self.d_outputs + self.d_state
        )
        _copy([self.d_embedded, *self.d_state], list(gradients[2:5]))
        torch._foreach_add_(self.d_sums, [*gradients[:2], *gradients[5:]])


_chunk_for = cache(_Chunk)


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> tuple[Tensor, ...]:
        decoder, embedded, hidden, cell, memory, keys, *_ = arguments
        chunk = ctx.chunk = _chunk_for(decoder, *memory.shape[:2])
        _copy(
            chunk.sources + chunk.state,
            [memory, keys, hidden, cell, torch.zeros_like(chunk.state[2])],
        )
        ctx.starts, outputs = [], []
        for tokens in embedded.split(_STEPS):
            ctx.starts.append([tokens, *(each.clone() for each in chunk.state)])
            chunk.embedded.copy_(tokens)
            chunk.forward()
            outputs.append([each.clone() for each in chunk.outputs])
        return tuple(torch.cat(parts) for parts in zip(*outputs, strict=True))

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        chunk, d_embedded = ctx.chunk, []
        torch._foreach_zero_(chunk.d_state + chunk.d_sums)
        pieces = zip(ctx.starts, *(each.split(_STEPS) for each in gradients), strict=True)
        for start, *d_outputs in reversed(list(pieces)):
            _copy([chunk.embedded, *chunk.state, *chunk.d_outputs], start + d_outputs)
            chunk.backward()
            d_embedded.append(chunk.d_embedded.clone())
        rest = (each.clone() for each in chunk.d_state + chunk.d_sums)
        return None, torch.cat(d_embedded[::-1]), *rest


def graphed(decoder: Decoder, encoded: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Each step's hidden state and attention. Run its backward pass before calling it again."""
    steps = len(targets)
    previous = functional.pad(previous_tokens(targets), (0, 0, 0, -steps % _STEPS), value=START)
    with torch.autocast(encoded.device.type, enabled=False):
        cls, memory = encoded[:, 0].float(), encoded[:, 1:].float()
        hiddens, weights = _Replay.apply(  # type: ignore[no-untyped-call]
            decoder,
            decoder.embedding(previous),
            decoder.initial_hidden(cls),
            decoder.initial_cell(cls),
            memory,
            decoder.attention.key(memory),
            *_stepped_weights(decoder).values(),
        )
    return hiddens[:steps], weights[:steps]
