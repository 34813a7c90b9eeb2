"""Fit the classifier for the parts of a split sentence, on the 25 documents that the paper did not use.

    python -m benchmarks.projection_fit DATA

Prints WEIGHTS and BIAS for smallprint/projecting/splits.py.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.memo import DiskCachedEncoder
from benchmarks.projection_corpus import LANGUAGES, ProjectionCorpus
from smallprint.projecting.projector import TagProjector
from smallprint.projecting.splits import group_target_sentences
from smallprint.tags import read_tagged


def generate_examples(corpus: ProjectionCorpus) -> Iterator[tuple[dict[str, float], bool]]:
    """Yield the features and gold label for each unfair tag and each part of its split sentence."""
    encoder, unfair = DiskCachedEncoder(), set(corpus.load_unfair_tags())
    for company, language in product(corpus.list_companies("tuning"), LANGUAGES):
        source = read_tagged(
            corpus.get_path("sentences", "en", company),
            tags=corpus.get_path("tags", "en", company),
            lines=True,
        )
        b, gold = corpus.load_sentences(language, company), corpus.load_tags(language, company)
        projector = TagProjector(source, b, language, encoder)
        for link in projector.links:
            link_tags = unfair.intersection(projector.get_link_tags(link))
            groups = group_target_sentences(link, b, language) if link_tags and link.b else []
            for tag in sorted(link_tags) if len(groups) > 1 else []:
                features = projector.statistics.compute_features(link, groups, tag)
                for index, group in enumerate(groups):
                    is_tagged = 2 * sum(tag in gold[j] for j in group) >= len(group)
                    yield {name: float(values[index]) for name, values in features.items()}, is_tagged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    features, labels = zip(
        *generate_examples(ProjectionCorpus.from_data_directory(parser.parse_args().data)), strict=True
    )
    vectorizer = DictVectorizer(sparse=False, sort=False)
    classifier = LogisticRegression(alpha=0.1).fit(vectorizer.fit_transform(features), labels)
    print(f"# {len(labels)} parts")
    print(
        "WEIGHTS =", dict(zip(vectorizer.feature_names_, classifier.coef_[0].round(2).tolist(), strict=True))
    )
    print(f"BIAS = {classifier.intercept_[0]:.2f}")


if __name__ == "__main__":
    main()
