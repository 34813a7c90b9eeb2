"""The multilingual corpus as the projection benchmarks use it, and the paper's measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean

from smallprint.evaluation.scores import Rows, Scores, compute_scores
from smallprint.tags.formats import parse_line_file
from smallprint.tags.positions import split_lines

LANGUAGES = ("de", "it", "pl")
PAPER_COMPANIES = (
    "Booking", "Dropbox", "Electronic_Arts", "Evernote", "Facebook", "Garmin", "Google", "Grindr", "Linkedin",
    "Mozilla", "Pinterest", "Quora", "Ryanair", "Skype", "Skyscanner", "Snap", "Spotify", "Terravision",
    "Tinder", "Tripadvisor", "Tumblr", "Uber", "Weebly", "Yelp", "Zynga",
)  # fmt: skip


@dataclass(frozen=True)
class ProjectionCorpus:
    root: Path

    @classmethod
    def from_data_directory(cls, data_directory: Path) -> ProjectionCorpus:
        return cls(data_directory / "unfair-multilingual")

    def list_companies(self, split: str) -> list[str]:
        """`paper`: the 25 documents of Drawzeski et al. 2021. `tuning`: the other 25."""
        names = sorted(path.stem for path in (self.root / "sentences/en/original").iterdir())
        return [name for name in names if (name in PAPER_COMPANIES) == (split == "paper")]

    def get_path(self, kind: str, language: str, company: str, version: str = "original") -> Path:
        return self.root / kind / language / version / f"{company}.txt"

    def load_sentences(self, language: str, company: str, version: str = "original") -> list[str]:
        text = self.get_path("sentences", language, company, version).read_text("utf-8")
        return [" ".join(line.split()) for line in split_lines(text)]

    def load_tags(self, language: str, company: str) -> list[tuple[str, ...]]:
        return parse_line_file(self.get_path("tags", language, company).read_text("utf-8"))

    def load_unfair_tags(self) -> list[str]:
        return (self.root / "list_tags.txt").read_text("utf-8").split()

    def compute_scores(self, gold: Sequence[Rows], predicted: Sequence[Rows]) -> Scores:
        """Over all sentences, with intervals by bootstrap over the documents."""
        documents = [index for index, rows in enumerate(gold) for _ in rows]
        return compute_scores(
            list(chain(*gold)), list(chain(*predicted)), self.load_unfair_tags(), groups=documents
        )

    def compute_metrics(self, gold: Sequence[Rows], predicted: Sequence[Rows]) -> dict[str, float]:
        """Over the unfair tags, given each document's tags by sentence.

        The paper averages precision and recall over documents, and calls their harmonic mean F1-macro.
        """
        labels = self.load_unfair_tags()
        pooled = self.compute_scores(gold, predicted)
        document_scores = [compute_scores(*pair, labels).micro for pair in zip(gold, predicted, strict=True)]
        precision, recall = (
            mean(getattr(s, name) for s in document_scores if s.support) for name in ("precision", "recall")
        )
        return {
            "F1-micro": pooled.micro.f1,
            "F1-macro": 2 * precision * recall / (precision + recall or 1),
            "F1-weighted": pooled.weighted.f1,
            "Precision": precision,
            "Recall": recall,
            "F1 by tag": pooled.macro.f1,
        }
