from dataclasses import replace

import numpy as np
import pytest

from smallprint import ModelError
from smallprint.annotations.companies import normalize_company
from smallprint.encoder.encoder import load_encoder
from smallprint.encoder.runtime import LayerStack
from smallprint.models.outputs import list_outputs
from smallprint.training.examples import Example
from smallprint.training.recipe import Recipe

torch = pytest.importorskip("torch", reason="needs the finetune extra")

from smallprint.training import finetune, network  # noqa: E402
from smallprint.training.lexical import fit_lexical  # noqa: E402

CATEGORIES = ("ltd", "j", "ter", "pinc")
EXAMPLES = [
    Example(
        text=text,
        language="en",
        company="example",
        levels=levels,
        annotated_categories=frozenset(CATEGORIES),
        is_synthetic=True,
    )
    for text, levels in [
        ("We may do as we please.", dict.fromkeys(CATEGORIES, 2)),
        ("We may do anything.", dict.fromkeys(CATEGORIES, 2)),
        ("You can ask for help.", {}),
        ("You can ask for delay.", {}),
    ]
]


def test_one_company_has_one_name_in_all_corpora():
    assert normalize_company("Electronic_Arts.txt") == normalize_company("electronic-arts")
    assert normalize_company("x") == normalize_company("Twitter")


def test_unannotated_outputs_are_masked():
    example = replace(
        EXAMPLES[0], levels={"ltd": 3, "j": 1}, annotated_categories=frozenset({"ltd", "j", "ter"})
    )
    targets = dict(
        zip(list_outputs(CATEGORIES), example.build_targets(list_outputs(CATEGORIES)), strict=True)
    )
    assert [targets[name] for name in ("unfair", "ltd.clearly", "j.any", "j", "ter")] == [1, 1, 1, 0, 0]
    assert np.isnan([targets[name] for name in ("pinc", "j.clearly")]).all()


def test_an_unannotated_category_gets_no_gradient():
    example = replace(EXAMPLES[2], annotated_categories=frozenset({"ltd"}))
    output_names = list_outputs(CATEGORIES)
    logits = torch.zeros(1, len(output_names), requires_grad=True)
    targets = torch.from_numpy(example.build_targets(list_outputs(CATEGORIES)))[None]
    finetune.compute_loss(torch.zeros(1), logits, targets, output_names).backward()
    trained = {name for name, gradient in zip(output_names, logits.grad[0], strict=True) if gradient}
    assert trained == {"softens", "ltd", "ltd.any"}


def test_the_lexical_model_takes_no_negatives_from_an_unannotated_category():
    untagged = replace(EXAMPLES[1], levels={}, annotated_categories=frozenset({"ltd"}))
    lexical = fit_lexical([*EXAMPLES * 4, *[untagged] * 100], ("ltd", "pinc"), 1)
    annotated_margin, unannotated_margin = lexical.score_passage(untagged.text)
    assert annotated_margin < 0 < unannotated_margin


def test_the_lexical_model_gives_nan_for_other_languages():
    lexical = fit_lexical(EXAMPLES * 4, CATEGORIES, 1)
    assert all(lexical.score_passage("We may do anything.") > lexical.score_passage("You can ask."))
    assert np.isnan(lexical.score_passage("Nous ne sommes pas responsables.")).all()


def test_packed_torch_layer_agrees_with_the_int8_graph(tmp_path, monkeypatch):
    encoder = load_encoder()
    monkeypatch.setenv("SMALLPRINT_CACHE", str(tmp_path))
    weights = encoder.pretrained.read_layer(6)
    states = [
        encoder.compute_shared_states(window) for [window] in encoder.tokenize([e.text for e in EXAMPLES])
    ]
    packed = network.PackedBatch(states, torch.device("cpu"))
    floats = (
        packed.pool_sentences(network.TransformerLayer(weights, 0)(packed.states, packed.attention_mask))
        .detach()
        .numpy()
    )
    stack = LayerStack.from_cache("test", lambda: [weights])
    integers = np.array([stack(sentence).mean(0) for sentence in states])
    assert np.linalg.norm(floats - integers) < 0.03 * np.linalg.norm(floats)


@pytest.mark.parametrize(
    ("capabilities", "expected_dtype"),
    [
        ({"avx2": True, "avx512_bf16": False}, torch.float32),
        ({"avx512_f": True, "avx512_vnni": True}, torch.float32),
        ({"avx512_bf16": True}, torch.bfloat16),
        ({"amx_bf16": True}, torch.bfloat16),
    ],
)
def test_the_dtype_depends_on_the_processor(capabilities, expected_dtype, tmp_path, monkeypatch):
    def report_dtype(branch, batch):
        raise InterruptedError(branch.gate(batch.states).dtype)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    monkeypatch.setattr(network.TrainableBranch, "forward", report_dtype)
    lexical = fit_lexical(EXAMPLES * 4, CATEGORIES, 1)
    with pytest.raises(InterruptedError) as raised:
        finetune.finetune_branch(
            load_encoder(), EXAMPLES, lexical, Recipe(batch_size=2), tmp_path / "state", print, CATEGORIES
        )
    assert raised.value.args == (expected_dtype,)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "_STEPS_PER_CHECKPOINT", 2)
    recipe, lexical, steps = Recipe(epochs=2, batch_size=2), fit_lexical(EXAMPLES * 4, CATEGORIES, 1), []

    def train(name, progress=lambda done, *_: steps.append(done), recipe=recipe):
        return finetune.finetune_branch(
            load_encoder(), EXAMPLES, lexical, recipe, tmp_path / name, progress, list_outputs(CATEGORIES)
        )

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("resumed", interrupt)
    resumed, uninterrupted = train("resumed"), train("whole")
    assert steps == [4, 2, 4]
    assert np.array_equal(resumed["head"]["weight"], uninterrupted["head"]["weight"])
    with pytest.raises(ModelError, match="other data or settings"):
        train("whole", recipe=replace(recipe, seed=1))
