"""The options of a review, declared once for Python, the command, batches and HTTP.

`--help` imports this module, so it imports nothing slow.
"""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypedDict, get_args

if TYPE_CHECKING:
    from smallprint.pipeline.standard import OwnStandard

# An alias is evaluated on use, so reading the annotations does not import the pipeline.
type _StandardSource = str | os.PathLike[str] | OwnStandard


class Option(NamedTuple):
    """How the command and the HTTP API present a keyword."""

    value_type: type
    """The type of one value: `str`, `int`, `bool` (a flag) or `os.PathLike`."""
    help: str
    http_description: str | None = None
    """None keeps the option out of the HTTP API. A request must never name a path."""
    name: str | None = None
    """The name of the flag and of the form field, if it differs from the keyword."""
    metavar: str | None = None
    minimum: int | None = None
    is_repeatable: bool = False


class ReviewOptions(TypedDict, total=False):
    """The keywords of `review`. Each is off or empty by default."""

    lang: Annotated[
        str | None,
        Option(
            str,
            "The text's language. Detected by default.",
            "The text's language, such as de. Detected by default.",
            metavar="xx",
        ),
    ]
    country: Annotated[
        str | None,
        Option(
            str,
            "The consumer's country: a choice of its law or courts is fair.",
            "The consumer's country, such as DE: a choice of its law or courts is fair.",
            metavar="XX",
        ),
    ]
    lines: Annotated[bool, Option(bool, "Each line is one sentence.", "Each line is one sentence.")]
    categories: Annotated[
        str | Sequence[str],
        Option(
            str,
            "Check only this category, such as ltd, or the group claudette. Repeat it, or use commas.",
            "Check only these categories, such as ltd, or the group claudette. All by default.",
            name="category",
            metavar="ID",
            is_repeatable=True,
        ),
    ]
    topics: Annotated[
        str | Sequence[str],
        Option(
            str,
            "Only the clauses on this topic, such as liability. Can be repeated.",
            "Only the clauses on these topics, such as liability.",
            name="topic",
            metavar="LABEL",
            is_repeatable=True,
        ),
    ]
    top: Annotated[
        int | None,
        Option(
            int,
            "List the N most unusual sentences, flagged or not.",
            "List this many unusual sentences, flagged or not.",
            metavar="N",
            minimum=1,
        ),
    ]
    standard: Annotated[
        _StandardSource | None,
        Option(os.PathLike, "Judge what is unusual by your own documents.", metavar="FOLDER"),
    ]
    map: Annotated[
        bool,
        Option(
            bool, "Add a map of the sentences to the HTML report.", "Give each sentence a point on a map."
        ),
    ]
    model: Annotated[
        str | os.PathLike[str] | None, Option(os.PathLike, "A trained model to use instead.", metavar="DIR")
    ]
    encoder: Annotated[
        str | os.PathLike[str] | None,
        Option(os.PathLike, "The encoder's files, instead of a download.", metavar="DIR"),
    ]


REVIEW_OPTIONS: dict[str, Option] = {
    keyword: get_args(annotation)[1] for keyword, annotation in ReviewOptions.__annotations__.items()
}


def validate_review_options(options: Mapping[str, Any]) -> None:
    """Raise `TypeError` for an unknown keyword, and `SmallprintError` for a value below its minimum."""
    from smallprint.errors import SmallprintError

    for keyword, value in options.items():
        if keyword not in REVIEW_OPTIONS:
            raise TypeError(f"A review has no option {keyword!r}.")
        minimum = REVIEW_OPTIONS[keyword].minimum
        if minimum is not None and value is not None and value < minimum:
            raise SmallprintError(f"{keyword} must be {minimum} or more, not {value}.")
