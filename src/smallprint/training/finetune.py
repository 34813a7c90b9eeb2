"""Fine-tunes a branch, with checkpoints."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from smallprint.encoder.encoder import Encoder
from smallprint.encoder.graph import quantize_layer
from smallprint.encoder.runtime import map_parallel
from smallprint.encoder.types import Floats, Weights
from smallprint.errors import ModelError
from smallprint.models.detector import EncodingCache, FineTunedBranch
from smallprint.models.lexical import LexicalModel
from smallprint.models.network import tokenize_passages
from smallprint.models.outputs import list_outputs
from smallprint.training.examples import Example
from smallprint.training.network import PackedBatch, TrainableBranch
from smallprint.training.recipe import Recipe, plan_batches
from smallprint.utils.files import write_atomically

type StepCallback = Callable[[int, int, float], None]
"""Called with the completed step count, the total step count and the recent loss."""

_STEPS_PER_CHECKPOINT = 100
_WARMUP_SHARE = 0.06
_HEAD_RATE_FACTOR = 10
_GATE_WEIGHT = 0.3
_GATED_OUTPUTS = ("softens", "surprise")


def finetune_branch(
    encoder: Encoder,
    examples: Sequence[Example],
    lexical: LexicalModel,
    recipe: Recipe,
    checkpoint: Path,
    progress: StepCallback,
    output_names: Sequence[str],
    initial_weights: Mapping[str, Weights] | None = None,
) -> dict[str, Weights]:
    """Train a branch, resuming from `checkpoint`, and return the float weights of each part.

    It starts from `initial_weights`, which have the same parts, or else from the pretrained upper layers.
    """
    batches = plan_batches(examples, lexical, recipe)
    run_hash = hashlib.sha256(
        repr((recipe, [text for batch in batches for text, _ in batch])).encode()
    ).hexdigest()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(recipe.seed)
    use_bfloat16 = has_native_bfloat16(device)
    branch = TrainableBranch(encoder.load_upper_layers(), len(output_names), recipe.dropout).to(device)
    if initial_weights:
        branch.load_state_dict(
            {
                f"{part}.{name}": torch.tensor(array)
                for part, arrays in initial_weights.items()
                for name, array in arrays.items()
            }
        )
    heads = [*branch.gate.parameters(), *branch.head.parameters()]
    optimizer = torch.optim.AdamW([{"params": [*branch.layers.parameters()]}, {"params": heads}], fused=True)

    step_count = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if saved["run"] != run_hash:
            raise ModelError(f"{checkpoint} was made with other data or settings. Delete it to start afresh.")
        branch.load_state_dict(saved["branch"])
        optimizer.load_state_dict(saved["optimizer"])
        step_count = saved["done"]

    for first_step in range(step_count, len(batches), _STEPS_PER_CHECKPOINT):
        chunk = batches[first_step : first_step + _STEPS_PER_CHECKPOINT]
        # The shared layers run quantized, as in a review, so that training and inference inputs match.
        windows = tokenize_passages(encoder, [text for batch in chunk for text, _ in batch])
        states = iter(map_parallel(encoder.compute_shared_states, [window for window, *_ in windows]))
        losses = []
        for step, batch in enumerate(chunk, first_step):
            torch.manual_seed(recipe.seed * len(batches) + step)
            share = (step + 1) / len(batches)
            rate = recipe.learning_rate * min(share / _WARMUP_SHARE, (1 - share) / (1 - _WARMUP_SHARE))
            optimizer.param_groups[0]["lr"], optimizer.param_groups[1]["lr"] = rate, rate * _HEAD_RATE_FACTOR
            targets = torch.from_numpy(
                np.stack([example.build_targets(output_names) for _, example in batch])
            ).to(device)
            with torch.autocast(device.type, torch.bfloat16, enabled=use_bfloat16):
                gate, outputs = branch(
                    PackedBatch([_drop_tokens(next(states), recipe) for _ in batch], device)
                )
            loss = compute_loss(gate, outputs, targets, output_names)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(branch.parameters(), 1.0, foreach=True)
            optimizer.step()
            losses.append(loss.item())
        step_count = first_step + len(chunk)
        with write_atomically(checkpoint) as temporary_path:
            state = {"branch": branch.state_dict(), "optimizer": optimizer.state_dict()}
            torch.save({"run": run_hash, "done": step_count, **state}, temporary_path)
        progress(step_count, len(batches), float(np.mean(losses)))
    parts = {"gate": branch.gate, "head": branch.head, **dict(branch.layers.named_children())}
    return {
        f"layers.{name}" if name.isdigit() else name: {
            key: tensor.cpu().numpy() for key, tensor in part.state_dict().items()
        }
        for name, part in parts.items()
    }


def has_native_bfloat16(device: torch.device) -> bool:
    """Return whether `device` multiplies bfloat16 matrices in hardware.

    With AVX-512 BF16 a linear layer trains 6 times faster than in float32; emulated on AVX2, 27 times slower.
    Arm processors use float32, because torch has fast bfloat16 kernels only in some of its Arm builds.
    """
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def quantize_branch(branch: dict[str, Weights]) -> dict[str, Weights]:
    """Return `branch` with its layers quantized, as a model file stores them."""
    return {
        name: quantize_layer(part) if name.startswith("layers.") else part for name, part in branch.items()
    }


def _drop_tokens(states: Floats, recipe: Recipe) -> Floats:
    kept = (torch.rand(len(states)) >= recipe.token_dropout).numpy()
    return states[kept] if kept.any() else states


def compute_loss(gate: Tensor, outputs: Tensor, targets: Tensor, output_names: Sequence[str]) -> Tensor:
    """Return the weighted binary cross-entropy of the outputs and the gate. NaN `targets` are masked."""
    output_weights = [
        1.0 if name == "unfair" else 0.3 if name.endswith(".any") else 0.5 for name in output_names
    ]
    gated = [
        index for index, name in enumerate(output_names) if name in _GATED_OUTPUTS or name.endswith(".any")
    ]
    is_annotated, labels = ~targets.isnan(), targets.nan_to_num()
    weights = is_annotated * torch.tensor(output_weights, device=targets.device)
    loss = binary_cross_entropy_with_logits(outputs, labels, weights, reduction="sum") / len(targets)
    # The gate must pass whatever the last layer would report, not only what the corpus tagged.
    gate_targets = torch.maximum(outputs.detach().sigmoid(), labels)[:, gated].amax(1)
    return loss + _GATE_WEIGHT * binary_cross_entropy_with_logits(gate, gate_targets)


_MIN_STEPS = 60
_MAX_EPOCHS = 30


def finetune_custom_branch(
    cache: EncodingCache, examples: Sequence[Example], lexical: LexicalModel, categories: Sequence[str]
) -> FineTunedBranch:
    """Fine-tune a branch on custom labels. A small corpus gets more epochs, so that it outlasts
    the warm-up.
    """
    recipe = Recipe()
    steps = len(plan_batches(examples, lexical, recipe))
    recipe = replace(recipe, epochs=min(recipe.epochs * ceil(_MIN_STEPS / steps), _MAX_EPOCHS))

    def report_progress(done: int, steps: int, loss: float) -> None:
        cache.progress("Fine-tuning", done, steps)

    cache.progress("Fine-tuning", 0, len(plan_batches(examples, lexical, recipe)))
    with TemporaryDirectory() as directory:  # The checkpoint is a pickle, which must stay out of the model.
        checkpoint = Path(directory) / "checkpoint.pt"
        return FineTunedBranch(
            quantize_branch(
                finetune_branch(
                    cache.encoder,
                    examples,
                    lexical,
                    recipe,
                    checkpoint,
                    report_progress,
                    list_outputs(categories),
                )
            )
        )
