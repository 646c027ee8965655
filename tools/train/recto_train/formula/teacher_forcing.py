"""The decoder's training pass, with its backward pass written out.

Autograd would form each weight's gradient at every step. Here each is one matrix product at the
end, finished formulas drop out of the batch, and the attention is compiled into single passes.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .network import Decoder
from .symbols import START


def _tanh(values: Tensor) -> Tensor:
    """A Padé approximant, within 1e-4; the library's tanh would take most of the step's time."""
    x = values.clamp(-4.97, 4.97)
    square = x * x
    above = x * (135135 + square * (17325 + square * (378 + square)))
    return above / (135135 + square * (62370 + square * (3150 + square * 28)))


def _activations(keys: Tensor, query: Tensor, coverage: Tensor, taps: Tensor) -> Tensor:
    total = keys + query[:, None]
    for tap in range(taps.shape[0]):
        total = total + coverage[:, tap : tap + keys.shape[1], None] * taps[tap]
    return _tanh(total)


@torch.compile(dynamic=True)
def _attend(
    keys: Tensor, query: Tensor, coverage: Tensor, taps: Tensor, score: Tensor, memory: Tensor
) -> tuple[Tensor, Tensor]:
    weights = (_activations(keys, query, coverage, taps) * score).sum(-1).softmax(-1)
    return weights, (weights[..., None] * memory).sum(1)


@torch.compile(dynamic=True)
def _attend_backward(
    attend: tuple[Tensor, ...], weights: Tensor, d_weights: Tensor, d_glimpse: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients of the sum inside the tanh, and of the score vector."""
    keys, query, coverage, taps, score, memory = attend
    d_weights = d_weights + (memory * d_glimpse[:, None].float()).sum(-1)
    d_scores = (weights * (d_weights - (weights * d_weights).sum(-1, keepdim=True)))[..., None]
    activations = _activations(keys, query, coverage, taps)
    return d_scores * score * (1 - activations * activations), (d_scores * activations).sum(1)


@torch.compile(dynamic=True)
def _lstm(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    enter, keep, candidate, show = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + enter.sigmoid() * _tanh(candidate)
    return show.sigmoid() * _tanh(cell), cell


@torch.compile(dynamic=True)
def _lstm_backward(
    gates: Tensor, cell: Tensor, d_hidden: Tensor, d_cell: Tensor
) -> tuple[Tensor, Tensor]:
    enter, keep, _, show = gates.sigmoid().chunk(4, 1)
    candidate = _tanh(gates.chunk(4, 1)[2])
    shown = _tanh(keep * cell + enter * candidate)
    d_cell = d_cell + d_hidden * show * (1 - shown * shown)
    d_gates = [
        d_cell * candidate * enter * (1 - enter),
        d_cell * cell * keep * (1 - keep),
        d_cell * enter * (1 - candidate * candidate),
        d_hidden * shown * show * (1 - show),
    ]
    return torch.cat(d_gates, 1), d_cell * keep


class _Recurrence(torch.autograd.Function):
    """Coverage counts as an input to each step, so no gradient flows through it."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> tuple[Tensor, Tensor]:
        active, memory, keys, token_gates, hidden, cell, to_gates, to_query, taps, score = (
            each.detach() if isinstance(each, Tensor) else each for each in arguments
        )
        batch, patches, width = memory.shape
        reach = len(taps) // 2
        to_gates, to_query = to_gates.to(memory.dtype), to_query.to(memory.dtype)
        inputs = memory.new_zeros(len(active), batch, to_gates.shape[1])
        hiddens = keys.new_zeros(len(active), *hidden.shape)
        weights = keys.new_zeros(len(active), batch, patches)
        coverage = keys.new_zeros(batch, patches + 2 * reach)
        ctx.steps = []
        for step, rows in enumerate(active):
            inputs[step, :rows, width:] = hidden[:rows]
            query = functional.linear(inputs[step, :rows, width:], to_query)
            attend = keys[:rows], query, coverage[:rows], taps, score, memory[:rows]
            weights[step, :rows], inputs[step, :rows, :width] = _attend(*attend)
            coverage = coverage + functional.pad(weights[step], (reach, reach))
            gates = token_gates[step, :rows] + functional.linear(inputs[step, :rows], to_gates)
            ctx.steps.append((rows, attend, gates, cell[:rows]))
            hidden, cell = _lstm(gates, cell[:rows])
            hiddens[step, :rows] = hidden
        ctx.saved = inputs, weights.clone(), keys, to_gates, to_query, taps
        return hiddens, weights

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        d_hiddens, d_weights = (gradient.contiguous() for gradient in gradients)
        inputs, weights, keys, to_gates, to_query, taps = ctx.saved
        width = inputs.shape[2] - d_hiddens.shape[2]
        d_gates = inputs.new_zeros(*inputs.shape[:2], len(to_gates))
        d_glimpses = inputs.new_zeros(*inputs.shape[:2], width)
        d_queries = inputs.new_zeros(*inputs.shape[:2], len(to_query))
        d_hidden, d_cell = torch.zeros_like(d_hiddens[0]), torch.zeros_like(d_hiddens[0])
        d_keys, d_taps, d_score = map(torch.zeros_like, (keys, taps, taps[0]))
        for step, (rows, attend, gates, cell) in reversed(list(enumerate(ctx.steps))):
            d_gates[step, :rows], d_cell[:rows] = _lstm_backward(
                gates, cell, d_hidden[:rows] + d_hiddens[step, :rows], d_cell[:rows]
            )
            d_inputs = d_gates[step, :rows] @ to_gates
            d_glimpses[step, :rows] = d_inputs[:, :width]
            d_total, d_step_score = _attend_backward(
                attend, weights[step, :rows], d_weights[step, :rows], d_glimpses[step, :rows]
            )
            d_keys[:rows] += d_total
            d_taps += attend[2].unfold(1, len(taps), 1).flatten(0, 1).T @ d_total.flatten(0, 1)
            d_score += d_step_score.sum(0)
            d_queries[step, :rows] = d_total.sum(1)
            d_hidden[:rows] = d_inputs[:, width:] + d_queries[step, :rows] @ to_query
        d_memory = weights.permute(1, 2, 0).to(inputs.dtype) @ d_glimpses.transpose(0, 1)
        d_to_gates = d_gates.flatten(0, 1).T @ inputs.flatten(0, 1)
        d_to_query = d_queries.flatten(0, 1).T @ inputs.flatten(0, 1)[:, width:]
        of_inputs = d_memory, d_keys, d_gates, d_hidden, d_cell
        return None, *of_inputs, d_to_gates, d_to_query, d_taps, d_score


def previous_tokens(targets: Tensor) -> Tensor:
    return functional.pad(targets[:-1].clamp(min=0), (0, 0, 1, 0), value=START)


def teacher_forced(decoder: Decoder, encoded: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Each step's hidden state and attention. ``targets`` is as in a Batch: longest first."""
    attention, lstm = decoder.attention, decoder.lstm
    batch, width = len(encoded), encoded.shape[2]
    # Whole fours, so that few shapes occur.
    active = [min(batch, -(-rows // 4) * 4) for rows in (targets >= 0).sum(1).tolist()]
    gate_table = functional.linear(
        decoder.embedding.weight, lstm.weight_ih[:, width:], lstm.bias_ih + lstm.bias_hh
    )
    keys = attention.key(encoded[:, 1:])
    memory = encoded[:, 1:].to(keys.dtype).contiguous()
    hidden, cell = decoder.initial_hidden(encoded[:, 0]), decoder.initial_cell(encoded[:, 0])
    with torch.autocast(encoded.device.type, enabled=False):
        outputs: tuple[Tensor, Tensor] = _Recurrence.apply(  # type: ignore[no-untyped-call]
            active,
            memory,
            keys + attention.query.bias + attention.location(attention.location_filter.bias),
            functional.embedding(previous_tokens(targets), gate_table.float()),
            hidden.float(),
            cell.float(),
            torch.cat([lstm.weight_ih[:, :width], lstm.weight_hh], 1),
            attention.query.weight,
            attention.location_filter.weight[:, 0].T @ attention.location.weight.T,
            attention.score.weight[0],
        )
    return outputs
