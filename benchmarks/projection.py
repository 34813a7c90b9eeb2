"""How well the experts' English tags land on their German, Italian and Polish ones.

    python -m benchmarks.projection DATA [--parts tuning paper] [--translator google]

"paper" is the 25 documents of Drawzeski et al. 2021. Settings are chosen on the other 25, "tuning".
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import smallprint
from benchmarks.memo import DiskCachedEncoder
from benchmarks.projection_corpus import LANGUAGES, ProjectionCorpus, Rows


def classify_errors(
    result: smallprint.Projection, source: Rows, gold: Rows, unfair: set[str]
) -> Iterator[str]:
    """Yield the cause of each false positive and false negative tag."""
    gold_by_sources: dict[tuple[int, ...], set[str]] = {}
    for sentence, tags in zip(result.sentences, gold, strict=True):
        gold_by_sources.setdefault(sentence.sources, set()).update(tags)
    for sentence, tags in zip(result.sentences, gold, strict=True):
        source_tags = {tag for i in sentence.sources for tag in source[i]}
        for tag in unfair & (set(tags) ^ set(sentence.tags)):
            if not sentence.sources:
                yield "no counterpart"
            elif tag in source_tags & gold_by_sources[sentence.sources]:
                yield "wrong part of a split"
            else:
                yield "sure link, tags differ" if sentence.confidence >= 0.9 else "unsure link, tags differ"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=("tuning", "paper"), default=("tuning", "paper"))
    parser.add_argument("--translator", choices=("google", "opus"), help="align through its translations")
    parser.add_argument("--encoder")
    options = parser.parse_args()
    corpus, encoder = ProjectionCorpus.from_data_directory(options.data), DiskCachedEncoder(options.encoder)
    for split, language in product(options.parts, LANGUAGES):
        companies = corpus.list_companies(split)
        gold = [corpus.load_tags(language, company) for company in companies]
        version = f"translated_from_{language}_{options.translator}"
        for refine in (False, True):
            results = [
                smallprint.project(
                    corpus.get_path("sentences", "en", company),
                    corpus.get_path("sentences", language, company),
                    tags=corpus.get_path("tags", "en", company),
                    translation=corpus.get_path("sentences", "en", company, version)
                    if options.translator
                    else None,
                    lines=True,
                    encoder=encoder,
                    refine=refine,
                )
                for company in companies
            ]
            predicted = [[sentence.tags for sentence in result.sentences] for result in results]
            measures, (low, high) = (
                corpus.compute_metrics(gold, predicted),
                corpus.compute_scores(gold, predicted).micro.f1_interval,
            )
            summary = "  ".join(f"{name} {value:.3f}" for name, value in measures.items())
            summary += f"  F1-micro's 95% interval {low:.3f} to {high:.3f}"
            print(f"{split:6} {language} {'refined' if refine else 'whole links':11}  {summary}", flush=True)
        errors: Counter[str] = Counter()
        for company, result, tags in zip(companies, results, gold, strict=True):
            errors.update(
                classify_errors(result, corpus.load_tags("en", company), tags, set(corpus.load_unfair_tags()))
            )
        print(f"{'':9} errors: " + "; ".join(f"{cause} {count}" for cause, count in sorted(errors.items())))


if __name__ == "__main__":
    main()
