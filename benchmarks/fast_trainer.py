"""The fast trainer, from scratch, on one language and one of the authors' folds. It was tuned on fold 0.

python -m benchmarks.fast_trainer DATA LANGUAGE FOLD
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import smallprint
from smallprint.annotations.companies import normalize_company
from smallprint.reports.evaluation import write_evaluation
from smallprint.training.annotations import read_corpus
from smallprint.training.corpora import read_fold_companies


def main(data: Path, language: str, fold: int) -> None:
    root, test_companies = data / "unfair-multilingual", read_fold_companies(data, fold)
    sentences, tags = (root / kind / language / "original" for kind in ("sentences", "tags"))
    corpus = read_corpus(sentences, tags=tags, ignore=["countrym"])
    training_documents = tuple(
        document for document in corpus.documents if normalize_company(document.name) not in test_companies
    )
    with TemporaryDirectory() as directory:
        start = time.process_time()
        smallprint.train(replace(corpus, documents=training_documents), directory)
        print(
            f"Trained on {len(training_documents)} documents "
            f"in {time.process_time() - start:.0f} s of processor time."
        )
        write_evaluation(smallprint.evaluate(corpus, model=directory), sys.stdout, misses=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
