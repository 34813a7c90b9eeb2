"""What `compare` finds between language versions, and its false alarm rate.

    python -m benchmarks.discrepancies DATA [--part paper|faithful] [--tuning] [--show]

paper     The four cases of Drawzeski et al. (2021). The shipped model was trained on those companies.
faithful  Alarms on Mozilla's own translations, each counted as false; then the rate of injected changes
          that are detected. The thresholds and word lists were set on the documents of --tuning only.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from benchmarks.memo import DiskCachedEncoder
from smallprint import Comparison, Difference, Document, read
from smallprint.comparing.comparer import compare_documents
from smallprint.comparing.models import ComparisonModels
from smallprint.comparing.texts import ComparedText
from smallprint.pipeline.findings import SentenceClassification

LANGUAGES = ("de", "es", "fr", "it", "nl", "pl")
TUNING_DOCUMENTS = ("firefox-terms-of-use", "mdn-plus-terms", "websites-tou")
TUNING_COMPANIES = ("WhatsApp", "WorldOfWarcraft")
TEST_DOCUMENTS = (
    "firefox-cloud-services-tos",
    "subscription-services-privacy-notice",
    "subscription-services-tos",
    "websites-privacy-notice",
)
# Company, language, what the paper says, the side and line (from 1) that show it, and the kinds that count.
CASES = (
    ("Terravision", "it", "baggage clause missing", "a", 126, {"missing"}),
    ("Spotify", "de", "arbitration section missing", "a", 324, {"missing"}),
    ("Yelp", "pl", '"liability" lost', "a", 178, {"one_sided", "dropped_part"}),
    ("Garmin", "pl", "extra privacy clause", "b", 112, {"extra", "one_sided", "dropped_part"}),
)
MUTATION_KINDS = ("number", "negation", "dropped part", "dropped sentence")
_NEGATION_PATTERNS = {
    "de": r" nicht\b",
    "es": r"\b[Nn]o ",
    "fr": r"\b(?:ne |n[’'])(\w+) pas\b",
    "it": r"\b[Nn]on ",
    "nl": r" niet\b",
    "pl": r"\b[Nn]ie ",
}
_MUTATION_COUNT = 3  # Of each kind in each document.
_MIN_MUTATION_DISTANCE = 3  # Sentences.


class _CachedModels(ComparisonModels):
    """Embeds and classifies each text once. Without `is_enabled`, nothing is classified."""

    def __init__(self, *, is_enabled: bool) -> None:
        super().__init__()
        self._is_enabled = is_enabled
        self._classifications: dict[str, dict[int, SentenceClassification]] = {}

    @cached_property
    def encoder(self) -> DiskCachedEncoder:
        return DiskCachedEncoder()

    def classify_sentences(
        self, document: Document, indices: Sequence[int], country: str | None
    ) -> dict[int, SentenceClassification]:
        if self._is_enabled and document.text not in self._classifications:
            self._classifications[document.text] = super().classify_sentences(document, indices, country)
        return self._classifications.get(document.text, {})


def report_paper_cases(data_directory: Path, models: ComparisonModels) -> None:
    directory = data_directory / "unfair-multilingual" / "sentences"
    for company, language, description, side, line, kinds in CASES:
        a, b = (
            read(directory / code / "original" / f"{company}.txt", lang=code, lines=True)
            for code in ("en", language)
        )
        result = compare_documents(a, b, models)
        matches = [
            f"{'' if alarm.kind in kinds else 'ONLY AS '}{alarm.kind} of {len(alarm.links)} link(s), "
            f"alarm {rank} of {len(result.alarms)}"
            for rank, alarm in enumerate(result.alarms, 1)
            if line - 1 in _get_sentence_indices(result, alarm, side)
        ]
        verdict = f"{result.verdict}, {result.correspondence:.2f}"
        print(f"{company} en-{language} ({verdict}), {description}: {'; '.join(matches) or 'NOT FOUND'}")


def report_alarm_rates(
    pairs: Iterator[tuple[Document, Document]], models: ComparisonModels, *, show: bool
) -> None:
    sentences, alarms, kinds, verdicts, injected, detected = (Counter[str]() for _ in range(6))
    disabled_models = _CachedModels(is_enabled=False)
    for a, b in pairs:
        result = compare_documents(a, b, models, mode="languages")
        sentences[b.language] += len(a.sentences)
        alarms[b.language] += len(result.alarms)
        kinds.update(alarm.kind for alarm in result.alarms)
        verdicts[result.verdict] += 1
        for alarm in result.alarms if show else ():
            print(f"{alarm.kind} [{b.language}] {alarm.summary}")
            for side, document in (("a", a), ("b", b)):
                print(
                    "   ",
                    *(
                        document.get_text(document.sentences[i])
                        for i in _get_sentence_indices(result, alarm, side)
                    ),
                )
        mutated, mutations = _inject_mutations(b, result)
        after = compare_documents(a, mutated, disabled_models, mode="languages")
        alarmed = {i for alarm in after.alarms for i in _get_sentence_indices(after, alarm, "a")}
        injected.update(kind for kind, _ in mutations)
        detected.update(kind for kind, originals in mutations if alarmed.intersection(originals))
    rates = ", ".join(f"{code} {100 * alarms[code] / sentences[code]:.1f}" for code in sorted(sentences))
    print(f"Alarms per 100 sentences: {100 * alarms.total() / sentences.total():.2f} ({rates})")
    print(f"{alarms.total()} alarms in {sentences.total()} sentences: {dict(kinds)}; {dict(verdicts)}")
    for kind in MUTATION_KINDS:
        print(f"Planted {kind}: {detected[kind]} of {injected[kind]} caught")


def _get_sentence_indices(result: Comparison, difference: Difference, side: str) -> list[int]:
    return [index for link_index in difference.links for index in getattr(result.links[link_index], side)]


def _inject_mutations(b: Document, before: Comparison) -> tuple[Document, list[tuple[str, tuple[int, ...]]]]:
    """Mutate sentences of `b` that raised no alarm. Also return each mutation's kind and indices in A."""
    text, rng = ComparedText(b), random.Random(b.text)
    originals = {j: link.a for link in before.links if link.status == "same" and link.a for j in link.b}
    lead_ins = {sentence.lead_in for sentence in b.sentences}
    candidates = [j for j in originals if text.is_prose(j) and j not in lead_ins and len(text.words[j]) >= 5]
    edits: dict[int, str] = {}
    mutations = []
    for kind in MUTATION_KINDS:
        target_count = len(edits) + _MUTATION_COUNT
        for j in rng.sample(candidates, len(candidates)):
            if len(edits) < target_count and all(abs(j - other) >= _MIN_MUTATION_DISTANCE for other in edits):
                body = text.get_body_text([j])
                if (new := _mutate_sentence(kind, body, b.language, rng)) != body:
                    edits[j] = new and text.slice_text((b.sentences[j].start, text.get_body_span(j)[0])) + new
                    mutations.append((kind, originals[j]))
    return _apply_edits(b, edits), mutations


def _mutate_sentence(kind: str, body: str, language: str, rng: random.Random) -> str:
    if kind == "number":
        return re.sub(
            r"(?<![\w/.-])\d+\b", lambda match: str(int(match[0]) + rng.randint(1, 9)), body, count=1
        )
    if kind == "negation":
        return re.sub(_NEGATION_PATTERNS[language], lambda match: "".join(match.groups()), body, count=1)
    if kind == "dropped part":
        parts = list(re.finditer(r"[,;] [^,;.]{30,}", body))
        return body.replace(rng.choice(parts)[0], "", 1) if parts else body
    return ""


def _apply_edits(document: Document, edits: dict[int, str]) -> Document:
    """Return `document` with `edits` applied; an empty edit removes. Clauses keep only their numbers."""
    text, sentences, new_indices = "", [], {}
    for index, sentence in enumerate(document.sentences):
        if words := edits.get(index, document.get_text(sentence)):
            new_indices[index] = len(sentences)
            lead_in = new_indices.get(sentence.lead_in)
            sentences.append(replace(sentence, start=len(text), end=len(text) + len(words), lead_in=lead_in))
            text += words + "\n"
    starts = {sentence.clause: sentence.start for sentence in reversed(sentences)}
    clauses = (
        replace(clause, start=starts.get(clause_index, 0))
        for clause_index, clause in enumerate(document.clauses)
    )
    return replace(document, text=text, sentences=tuple(sentences), clauses=tuple(clauses))


def _load_pairs(data_directory: Path, *, tuning: bool) -> Iterator[tuple[Document, Document]]:
    for name in TUNING_DOCUMENTS if tuning else TEST_DOCUMENTS:
        directory = data_directory / "documents" / "parallel" / f"mozilla-{name}"
        english = read(directory / "en.md")
        yield from ((english, read(directory / f"{language}.md")) for language in LANGUAGES)
    corpus = data_directory / "unfair-multilingual" / "sentences"
    for company in TUNING_COMPANIES if tuning else ():
        a, b = (
            corpus / directory / f"{company}.txt"
            for directory in ("en/original", "de/translated_from_en_google")
        )
        yield read(a, lines=True), read(b, lines=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("paper", "faithful"))
    parser.add_argument("--tuning", action="store_true", help="use the tuning documents")
    parser.add_argument("--show", action="store_true", help="print each alarm")
    parser.add_argument("--unjudged", action="store_true", help="leave out the unfairness model")
    options = parser.parse_args()
    models = _CachedModels(is_enabled=not options.unjudged)
    if options.part != "faithful" and not options.tuning:
        report_paper_cases(options.data, models)
    if options.part != "paper":
        report_alarm_rates(_load_pairs(options.data, tuning=options.tuning), models, show=options.show)


if __name__ == "__main__":
    main()
