"""The training loss: the tokens, and two hints from knowing where TeX put each glyph."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batches import IGNORED, Batch
from .graphed import graphed
from .network import Hvt
from .teacher_forcing import teacher_forced

# A glyph this near a patch's border may be looked for on either side of it.
_SLACK_PIXELS = 2.5


class Objective(nn.Module):
    def __init__(self, network: Hvt) -> None:
        super().__init__()
        self.network = network
        vocabulary_size = network.decoder.generator.out_features
        self.glyph_head = nn.Linear(network.patches.in_channels, vocabulary_size)

    def forward(self, batch: Batch) -> Tensor:
        """Summed over tokens: the token, attention and glyph losses, and the count of errors."""
        maps, encoded = self.network(batch.images)
        hiddens, weights = self.decode(encoded, batch.targets)
        scored = batch.targets != IGNORED
        logits = self.network.decoder.generator(hiddens[scored]).float()
        tokens = functional.cross_entropy(logits, batch.targets[scored], reduction="sum")
        errors = (logits.argmax(-1) != batch.targets[scored]).sum()
        hints = self._attention_loss(batch, maps, weights), self._glyph_loss(batch, maps)
        return torch.stack([tokens, *hints, errors])

    def decode(self, encoded: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Each step's hidden state and attention, given the true tokens before it."""
        decode = graphed if encoded.is_cuda else teacher_forced
        return decode(self.network.decoder, encoded, targets)

    def _attention_loss(self, batch: Batch, maps: Tensor, weights: Tensor) -> Tensor:
        """Each token should be read from a patch at the glyph that decides it."""
        scored = batch.targets != IGNORED
        near = []
        for axis, patch in enumerate(self.network.architecture["patch"]):
            count = maps.shape[2 + axis] // patch
            size = batch.images.shape[2 + axis] / count
            middles = (torch.arange(count, device=maps.device) + 0.5) * size
            offsets = middles - batch.gazes[scored][:, 1 - axis, None].clamp(0, count * size)
            near.append(offsets.abs() <= size / 2 + _SLACK_PIXELS)
        wanted = (near[0][:, :, None] & near[1][:, None, :]).flatten(1)
        return -torch.log((weights[scored] * wanted).sum(1) + 1e-6).sum()

    def _glyph_loss(self, batch: Batch, maps: Tensor) -> Tensor:
        """The backbone's cell at a glyph should be able to name it."""
        steps, images = (~batch.centres[..., 0].isnan()).nonzero().T
        stride = batch.images.shape[2] // maps.shape[2]
        column, row = (batch.centres[steps, images] / stride).long().T
        row, column = row.clamp(0, maps.shape[2] - 1), column.clamp(0, maps.shape[3] - 1)
        cells = (images * maps.shape[2] + row) * maps.shape[3] + column
        logits = self.glyph_head(maps.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, cells))
        targets = batch.targets[steps, images]
        return functional.cross_entropy(logits.float(), targets, reduction="sum")
