"""The branch that is fine-tuned on top of the shared layers, in torch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from smallprint.encoder.types import (
    ATTENTION_HEAD_COUNT,
    HIDDEN_SIZE,
    MAX_SEQUENCE_LENGTH,
    NORM_EPSILON,
    Floats,
    Weights,
)


class PackedBatch:
    """Sentences packed into rows of the maximum sequence length, which minimizes padding."""

    def __init__(self, sentences: Sequence[Floats], device: torch.device) -> None:
        states = np.zeros((len(sentences), MAX_SEQUENCE_LENGTH, HIDDEN_SIZE), np.float32)
        sentence_ids = np.full((len(sentences), MAX_SEQUENCE_LENGTH), -1)
        row_lengths = np.zeros(len(sentences), int)
        for index in np.argsort([-len(sentence) for sentence in sentences]).tolist():
            length = len(sentences[index])
            row = np.argmax(row_lengths + length <= MAX_SEQUENCE_LENGTH)
            index_range = row, slice(row_lengths[row], row_lengths[row] + length)
            states[index_range], sentence_ids[index_range] = sentences[index], index
            row_lengths[row] += length
        row_sentence_ids = torch.from_numpy(sentence_ids[row_lengths > 0]).to(device)
        self.states = torch.from_numpy(states[row_lengths > 0]).to(device)
        same_sentence = row_sentence_ids[:, None, :, None] == row_sentence_ids[:, None, None, :]
        self.attention_mask = torch.where(same_sentence, 0.0, -torch.inf).bfloat16()
        self._membership = (
            row_sentence_ids.flatten() == torch.arange(len(sentences), device=device)[:, None]
        ).float()

    def pool_sentences(self, states: Tensor) -> Tensor:
        return (self._membership @ states.flatten(0, 1)) / self._membership.sum(1, keepdim=True)


class TransformerLayer(nn.Module):
    def __init__(self, weights: Weights, dropout: float) -> None:
        super().__init__()
        self.attend, self.mix = nn.Linear(HIDDEN_SIZE, 3 * HIDDEN_SIZE), nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE)
        self.expand, self.reduce = (
            nn.Linear(HIDDEN_SIZE, 4 * HIDDEN_SIZE),
            nn.Linear(4 * HIDDEN_SIZE, HIDDEN_SIZE),
        )
        self.mix_norm, self.reduce_norm = (
            nn.LayerNorm(HIDDEN_SIZE, NORM_EPSILON),
            nn.LayerNorm(HIDDEN_SIZE, NORM_EPSILON),
        )
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        self.dropout = dropout

    def forward(self, states: Tensor, attention_mask: Tensor) -> Tensor:
        query, key, value = (
            self.attend(states).unflatten(2, (3, ATTENTION_HEAD_COUNT, -1)).permute(2, 0, 3, 1, 4)
        )
        # Written out, since torch's fused attention is several times slower to train in bf16 on a CPU.
        attention = (
            ((query * (HIDDEN_SIZE / ATTENTION_HEAD_COUNT) ** -0.5) @ key.mT).add_(attention_mask).softmax(-1)
        )
        attended = (attention @ value).transpose(1, 2).flatten(2)
        states = self.mix_norm(states + self._apply_dropout(self.mix(attended)))
        expanded = functional.gelu(self.expand(states))
        result: Tensor = self.reduce_norm(states + self._apply_dropout(self.reduce(expanded)))
        return result

    def _apply_dropout(self, update: Tensor) -> Tensor:
        """One mask for all rows, since random numbers are slow on a CPU."""
        return update * functional.dropout(torch.ones_like(update[0]), self.dropout, self.training)


class TrainableBranch(nn.Module):
    def __init__(self, layers: Sequence[Weights], output_count: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.layers = nn.ModuleList(TransformerLayer(weights, dropout) for weights in layers)
        self.gate = nn.Linear(HIDDEN_SIZE, 1)
        self.head = nn.Linear(HIDDEN_SIZE, output_count)

    def forward(self, batch: PackedBatch) -> tuple[Tensor, Tensor]:
        """Return the gate logits, from the first layer, and the output logits, from the last."""
        first, *rest = self.layers
        states = first(batch.states, batch.attention_mask)
        gate = self.gate(batch.pool_sentences(states))
        for layer in rest:
            states = layer(states, batch.attention_mask)
        return gate[:, 0].float(), self.head(batch.pool_sentences(states)).float()
