"""The public operations. The model's libraries load on first use."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from smallprint.document import Document
from smallprint.errors import Failure, ReadError
from smallprint.options import ReviewOptions, validate_review_options
from smallprint.pipeline.results import Review
from smallprint.pipeline.standard import resolve_standard
from smallprint.readers import read
from smallprint.utils.files import AnyFile, AnyPath, as_file

if TYPE_CHECKING:
    from smallprint.comparing.results import Comparison, Mode
    from smallprint.encoder.encoder import Encoder
    from smallprint.projecting.results import Projection


def review(source: AnyPath | Document, **options: Unpack[ReviewOptions]) -> Review:
    """Find the unfair clauses, topics and unusual sentences of a file, or of a document from `read`.

    `lang` and `lines` are as for `read`, and apply to files. With `country`, the consumer's own, a choice
    of its law or courts is fair. `model` and `encoder` name directories to use instead of the defaults.

    `categories`, ids or group names, restricts the findings to those categories.
    `topics` narrows the result to the clauses on any of them. `top` makes `Review.unusual` list that many
    sentences, flagged or not. `standard`, a directory or a result of `read_standard`, has your own documents
    to judge unusualness by. `map` gives each sentence a `point`, which the HTML report draws.
    """
    from smallprint.lang.countries import normalize_country
    from smallprint.pipeline.category_filter import resolve_categories
    from smallprint.pipeline.topic_filter import filter_by_topics, resolve_topics

    validate_review_options(options)
    model, encoder = options.get("model"), options.get("encoder")
    country, topics = options.get("country"), options.get("topics", ())
    country = normalize_country(country) if country else None
    labels = () if model else resolve_topics(topics)
    document = (
        source
        if isinstance(source, Document)
        else read(source, lang=options.get("lang"), lines=options.get("lines", False))
    )
    standard = resolve_standard(options.get("standard"))

    from smallprint.models.model import load_model
    from smallprint.pipeline.reviewer import review_document

    loaded = load_model(Path(model) if model else None, os.fspath(encoder) if encoder else None)
    labels = labels or resolve_topics(topics, loaded.topic_labels)
    result = review_document(
        document,
        loaded,
        country,
        categories=resolve_categories(options.get("categories", ()), loaded.levels),
        top=options.get("top"),
        standard=standard,
        map=options.get("map", False),
    )
    return filter_by_topics(result, labels) if labels else result


def review_all(
    sources: Iterable[AnyPath | Document], **options: Unpack[ReviewOptions]
) -> Iterator[Review | Failure]:
    """Review files one by one, with the options of `review`. One that cannot be read gives a `Failure`."""
    options["standard"] = resolve_standard(options.get("standard"))
    for source in sources:
        try:
            yield review(source, **options)
        except ReadError as error:
            name = source.source if isinstance(source, Document) else os.fspath(source)
            yield Failure(source=name, error=str(error))


def compare(
    a: AnyPath | Document,
    b: AnyPath | Document,
    *,
    mode: Mode | None = None,
    lang_a: str | None = None,
    lang_b: str | None = None,
    lines: bool = False,
    country: str | None = None,
    translation: AnyPath | Document | None = None,
    model: AnyPath | None = None,
    encoder: AnyPath | None = None,
) -> Comparison:
    """Compare two dated versions of a text, `a` the older, or two language versions.

    The languages decide which, unless `mode` does. `translation` is your own translation of `b`, for a
    language that the encoder lacks. `encoder` is for aligning; the other options are as for `review`.
    """
    from smallprint.comparing.sources import load_document, load_sentence_translations
    from smallprint.lang.countries import normalize_country

    country = normalize_country(country) if country else None
    first, second = load_document(a, lang_a, lines), load_document(b, lang_b, lines)
    translated = load_sentence_translations(second, translation, lines) if translation else None

    from smallprint.comparing.comparer import compare_documents
    from smallprint.comparing.models import ComparisonModels

    models = ComparisonModels(os.fspath(encoder) if encoder else None, Path(model) if model else None)
    return compare_documents(first, second, models, mode=mode, country=country, translation=translated)


def project(
    source: AnyFile,
    target: AnyFile | Document,
    *,
    lines: bool = False,
    tags: AnyFile | None = None,
    translation: AnyFile | None = None,
    encoder: AnyPath | Encoder | None = None,
    refine: bool = True,
) -> Projection:
    """Carry the tags of `source`, inline or in the line file `tags`, to another language version of it.

    `translation` is your own translation of `target`, to align through. Without `refine`, every part of a
    split sentence gets all its tags.
    """
    from smallprint.tags.reader import read_tagged
    from smallprint.tags.texts import LocatedText, read_untagged

    tagged = read_tagged(source, tags=tags, lines=lines)
    text = (
        LocatedText.from_document(target)
        if isinstance(target, Document)
        else read_untagged(as_file(target), lines=lines)
    )
    through = read_untagged(as_file(translation), lines=lines) if translation else None

    from smallprint.encoder.encoder import load_encoder
    from smallprint.projecting.projector import project_tags

    if encoder is None or isinstance(encoder, str | os.PathLike):
        encoder = load_encoder(os.fspath(encoder) if encoder else None)
    return project_tags(tagged, text, through, encoder, lines=lines, refine=refine)
