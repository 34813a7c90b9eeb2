"""Mapping a user-supplied translation onto the sentences of its original."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

from smallprint.errors import ReadError
from smallprint.tags.positions import LineIndex
from smallprint.tags.texts import LocatedText


def map_translation(original: LocatedText, translation: LocatedText, *, lines: bool) -> list[str]:
    """Return the translation of each sentence of `original`.

    A translation keeps the lines or paragraphs of its original, but seldom all its sentence boundaries.
    """
    originals, translations = (
        _group_by_paragraph(original),
        _group_by_paragraph(translation),
    )
    if len(originals) == len(translations):
        return [
            text
            for pair in zip(originals, translations, strict=True)
            for text in _distribute_translations(*pair)
        ]
    if len(original.spans) == len(translation.spans):
        return translation.get_sentence_texts()
    unit = "lines of text" if lines else "paragraphs"
    raise ReadError(
        f"{translation.document.source} has {len(translations)} {unit}, but {original.document.source} has "
        f"{len(originals)}. A translation must keep the {unit} of its original."
    )


def _group_by_paragraph(text: LocatedText) -> list[list[str]]:
    line_index = LineIndex(text.document.text)
    numbered = zip(
        (line_index.get_line_number(sentence.start) for sentence in text.document.sentences),
        text.get_sentence_texts(),
        strict=True,
    )
    return [[content for _, content in group] for _, group in groupby(numbered, key=lambda pair: pair[0])]


def _distribute_translations(originals: Sequence[str], translations: list[str]) -> list[str]:
    """Assign `translations` to `originals` by relative offset in the paragraph."""
    if len(originals) == len(translations):
        return translations
    original_ends, original_midpoints = _compute_relative_offsets(originals)
    translated_ends, translated_midpoints = _compute_relative_offsets(translations)
    assigned: list[list[str]] = [[] for _ in originals]
    for text, midpoint in zip(translations, translated_midpoints, strict=True):
        assigned[bisect_right(original_ends, midpoint)].append(text)
    return [
        " ".join(texts) or translations[bisect_right(translated_ends, midpoint)]
        for texts, midpoint in zip(assigned, original_midpoints, strict=True)
    ]


def _compute_relative_offsets(texts: Sequence[str]) -> tuple[list[float], list[float]]:
    """Return the end and the midpoint of each of `texts`, as fractions of their total length."""
    sizes = [len(text) + 1 for text in texts]
    ends = list(accumulate(sizes))
    midpoints = [end - size / 2 for end, size in zip(ends, sizes, strict=True)]
    return [end / ends[-1] for end in ends], [midpoint / ends[-1] for midpoint in midpoints]
