"""Unusual sentences: top-ten recall of inserted sentences, and the flag rate of unmodified documents.

    python -m benchmarks.unusual DATA [--dev] [--plantings N] [--epochs N] [--checks N] [--flags]

Each model-written sentence is inserted alone, between two sentences of a paragraph, in a document of its
language from a company held out from training. "Spliced" puts it at the end of a real sentence instead.
There are two controls, which should rank low: ordinary written sentences, and real ones of other companies.
Ties count against the inserted sentence.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np

import smallprint
from smallprint.encoder.types import Floats
from smallprint.models.model import load_model
from smallprint.models.unusual.prose import compute_prose_weight
from smallprint.pipeline.results import Unusual
from smallprint.pipeline.unusual import rank_unusual_sentences
from smallprint.taxonomy.reasons import REASONS
from smallprint.training.unusual.corpus import (
    WrittenSentence,
    list_host_files,
    list_standard_files,
    read_written_sentences,
    splice_sentences,
)
from smallprint.training.unusual.insertion import HostDocument, choose_positions

LABELS_DIRECTORY = Path(__file__).parent.parent / "data"
KINDS = ("irrelevant", "absurd", "predatory", "ordinary", "real")
TOP_K = 10

type Encode = Callable[[Sequence[str]], Floats]
type Method = Callable[[HostDocument], Sequence[float]]


_surprise_logits: dict[str, float] = {}


def encode_passages(passages: Sequence[str]) -> Floats:
    """Return the shared vectors of `passages`, and record their surprise logits for `score_host`."""
    model = load_model()
    scores = model.score_passages(passages)
    _surprise_logits.update(zip(passages, model.get_logits(scores, "surprise"), strict=True))
    return scores.vectors


def score_host(host: HostDocument) -> list[Unusual]:
    logits = np.array([_surprise_logits[passage] for passage in host.passages])
    return rank_unusual_sentences(host.document, host.passages, host.vectors, surprise_logits=logits)


def compute_rank(scores: Sequence[float], index: int) -> int:
    return int(np.count_nonzero(np.asarray(scores) >= scores[index]))


def sample_real_controls(data: Path, written: Sequence[WrittenSentence]) -> list[WrittenSentence]:
    """For each ordinary one of `written`, sample a real sentence in its language from held-out documents."""
    pools = defaultdict(list)
    for document in map(smallprint.read, list_host_files(data, LABELS_DIRECTORY, "ranking")):
        texts = (document.get_text(s) for s in document.sentences if s.lead_in is None and not s.is_heading)
        pools[document.language] += [text for text in texts if text[0].isupper() and text.endswith(".")]
    random, languages = Random(0), [sentence.language for sentence in written if sentence.kind == "ordinary"]
    return [
        WrittenSentence("real", code, "", random.choice(pools[code])) for code in languages if code in pools
    ]


def build_baselines(data: Path, texts: Sequence[str], epochs: int) -> dict[str, Method]:
    """Return the baselines by name. Like the model, they skip headings, addresses and fragments."""
    from benchmarks.unusual_poster import PosterModel, compute_merge_distances, compute_outlier_factors

    poster = PosterModel(
        [smallprint.read(path) for path in list_standard_files(data, LABELS_DIRECTORY)], texts, epochs
    )
    embed_sentence, get_prose_weight = cache(poster.embed_sentence), cache(compute_prose_weight)

    def score_prose(
        score_outliers: Callable[[Floats], Floats], host: HostDocument, *, use_word_vectors: bool
    ) -> Sequence[float]:
        document = host.document
        prose = np.array(
            [not s.is_heading and get_prose_weight(document.get_text(s)) > 0.5 for s in document.sentences]
        )
        vectors = (
            np.array([embed_sentence(passage) for passage in host.passages])
            if use_word_vectors
            else host.vectors
        )
        scores = np.zeros(len(prose))
        scores[prose] = score_outliers(vectors[prose])
        return scores.tolist()

    return {
        "poster: clustering": partial(score_prose, compute_merge_distances, use_word_vectors=True),
        "poster: LOF": partial(score_prose, compute_outlier_factors, use_word_vectors=True),
        "LOF on our vectors": partial(score_prose, compute_outlier_factors, use_word_vectors=False),
    }


def report_insertions(
    documents: Sequence[HostDocument],
    sentences: Sequence[WrittenSentence],
    encode: Encode,
    baseline_methods: dict[str, Method],
) -> None:
    vectors = encode([sentence.text for sentence in sentences])
    hits: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for index, host_index, gap in choose_positions(documents, sentences):
        sentence = sentences[index]
        host = documents[host_index].insert_sentence(gap, sentence.text, vectors[index])
        results = score_host(host)
        position = compute_rank([unusual.score for unusual in results], gap)
        row = {
            "ours": position <= TOP_K,
            f"ours, {'English' if sentence.language == 'en' else 'other languages'}": position <= TOP_K,
            "ours, first": position == 1,
            "ours, flagged": results[gap].flagged,
            "ours, right reason": results[gap].reason == REASONS.get(f"unusual.{sentence.kind}", ""),
            **{name: compute_rank(method(host), gap) <= TOP_K for name, method in baseline_methods.items()},
        }
        for name, hit in row.items():
            hits[name][sentence.kind].append(hit)
    print(f"{'':24}", *(f"{kind:>11}" for kind in KINDS))
    print(f"{'plantings':24}", *(f"{len(hits['ours'][kind]):11}" for kind in KINDS))
    for name, by_kind in sorted(hits.items()):
        print(f"{name:24}", *(f"{np.mean(by_kind[kind]):11.3f}" for kind in KINDS))


def report_unmodified(documents: Sequence[HostDocument], *, verbose: bool) -> None:
    counts = []
    for host in documents:
        document = host.document
        flags = [(s, u) for s, u in zip(document.sentences, score_host(host), strict=True) if u.flagged]
        counts.append(len(flags))
        for sentence, unusual in flags if verbose else ():
            words = [document.text[start:end] for start, end in unusual.words]
            print(
                Path(document.source).name, unusual.score, document.get_text(sentence), words, unusual.reason
            )
    total = sum(len(host.passages) for host in documents)
    print(f"Untouched: {sum(counts)} of {total} sentences flagged ({sum(counts) / total:.2%})")
    print(f"Flags in each of {len(counts)} documents:", *sorted(counts))


def verify_public_api(
    documents: Sequence[HostDocument], sentences: Sequence[WrittenSentence], encode: Encode
) -> None:
    """Insert each sentence into a copy of the file, and compare `review` with the in-memory insertion."""
    plain = [host for host in documents if host.document.source.endswith((".txt", ".md"))]
    for index, host_index, gap in choose_positions(plain, sentences):
        host, text = plain[host_index], sentences[index].text
        path, following = Path(host.document.source), host.document.get_text(host.document.sentences[gap])
        source = path.read_text("utf-8")
        if source.count(following) != 1:
            continue  # The sentence contains markup, or is repeated.
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / path.name
            copy.write_text(source.replace(following, f"{text} {following}"), "utf-8")
            api_scores = [sentence.unusual.score for sentence in smallprint.review(copy).sentences]
        in_memory_scores = [
            unusual.score for unusual in score_host(host.insert_sentence(gap, text, encode([text])[0]))
        ]
        max_difference = (
            np.abs(np.subtract(api_scores, in_memory_scores)).max()
            if len(api_scores) == len(in_memory_scores)
            else np.inf
        )
        print(
            f"{path.name}: rank {compute_rank(api_scores, gap)} and {compute_rank(in_memory_scores, gap)}, "
            f"scores at most {max_difference:.4f} apart"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dev", action="store_true", help="the sentences and documents used for tuning")
    parser.add_argument("--plantings", type=int, default=2, help="insertions per sentence")
    parser.add_argument(
        "--epochs", type=int, default=2, help="of word2vec (usually 5); 0 skips the baselines"
    )
    parser.add_argument("--checks", type=int, default=6, help="insertions to verify through the public API")
    parser.add_argument("--flags", action="store_true", help="print the flags of the unmodified documents")
    options = parser.parse_args()
    role, encode = "dev" if options.dev else "test", encode_passages
    documents = [
        HostDocument.from_document(smallprint.read(path), encode)
        for path in list_host_files(options.data, LABELS_DIRECTORY, role)
    ]
    sentences = read_written_sentences(LABELS_DIRECTORY, role)
    sentences += sample_real_controls(options.data, sentences)
    report_unmodified(documents, verbose=options.flags)
    texts = [*(text for host in documents for text in host.passages), *(s.text for s in sentences)]
    baseline_methods = build_baselines(options.data, texts, options.epochs) if options.epochs else {}
    print(f"\nShare in the top {TOP_K}")
    report_insertions(documents, sentences * options.plantings, encode, baseline_methods)
    print("\nSpliced")
    report_insertions(
        documents, splice_sentences(sentences, [host.document for host in documents]), encode, {}
    )
    if options.checks:
        print("\nThe public API, and in-memory insertion")
        verify_public_api(documents, sentences[:: max(len(sentences) // options.checks, 1)], encode)


if __name__ == "__main__":
    main()
