"""Sentence alignment on Text+Berg, German and French.

    python -m benchmarks.textberg DATA [--encoder NAME] [--dev]

Scored as Vecalign and Bertalign score: counts are pooled over the documents; precision is over all links,
those with an empty side too; recall is over the gold links with two sides. A strict match is exact, and a
lax one shares a sentence on each side.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.memo import DiskCachedEncoder
from smallprint.aligning.align import align

type IndexPair = tuple[tuple[int, ...], tuple[int, ...]]


def load_document(data_directory: Path, name: str) -> tuple[list[str], list[str], set[IndexPair]]:
    german, french, links = (
        (data_directory / "textberg" / f"{name}.{suffix}").read_text("utf-8").removesuffix("\n").split("\n")
        for suffix in ("de", "fr", "defr")
    )
    gold = {(tuple(json.loads(a)), tuple(json.loads(b))) for a, b, *_ in (line.split(":") for line in links)}
    return [" ".join(line.split()) for line in german], [" ".join(line.split()) for line in french], gold


def compute_match_rate(documents: Sequence[tuple[set[IndexPair], set[IndexPair]]], *, lax: bool) -> float:
    """Return the fraction of each document's first link set that matches its second."""
    matched = 0
    for links, reference in documents:
        sentence_pairs = {(i, j) for a, b in reference for i in a for j in b} if lax else set()
        matched += sum(
            (a, b) in reference or any((i, j) in sentence_pairs for i in a for j in b) for a, b in links
        )
    return matched / sum(len(links) for links, _ in documents)


def compute_scores(
    documents: Sequence[tuple[set[IndexPair], set[IndexPair]]], *, lax: bool
) -> tuple[float, float, float]:
    """Return precision, recall and F1, from the predicted and gold links of `documents`."""
    precision = compute_match_rate(documents, lax=lax)
    recall = compute_match_rate(
        [(set(filter(all, gold)), predicted) for predicted, gold in documents], lax=lax
    )
    return precision, recall, 2 * precision * recall / (precision + recall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("--dev", action="store_true", help="the document that the weights were fitted on")
    options = parser.parse_args()
    encoder = DiskCachedEncoder(options.encoder)
    documents, outcomes = [], []
    for name in ["dev"] if options.dev else [f"test{n}" for n in range(7)]:
        german, french, gold = load_document(options.data, name)
        links = align(german, french, encoder)
        documents.append(({(link.a, link.b) for link in links}, gold))
        outcomes += [(link.confidence, (link.a, link.b) in gold) for link in links]
    for kind in ("strict", "lax"):
        precision, recall, f1 = compute_scores(documents, lax=kind == "lax")
        print(f"{kind:6}  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")
    for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1.001)):
        in_bin = [is_correct for confidence, is_correct in outcomes if low <= confidence < high]
        print(f"confidence {low:.2f} to {high:.2f}: {sum(in_bin)} of {len(in_bin)} links exactly right")


if __name__ == "__main__":
    main()
