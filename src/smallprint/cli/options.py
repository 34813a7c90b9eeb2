"""Options that several commands share. Call one with `help=...` to word it differently."""

import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from click import Choice, FloatRange, IntRange, argument, option
from click import Path as PathType

from smallprint.i18n import list_report_languages
from smallprint.options import REVIEW_OPTIONS
from smallprint.reports import Format

type _Decorator = Callable[[Any], Any]

PATH = PathType(path_type=Path)
INPUT = PathType(path_type=Path, readable=False)
"""Not validated here: its reader reports the error, and a batch continues without it."""


class _IntegerRange(IntRange):
    name = "integer"  # Otherwise click says "not a valid integer range".


def create_review_option(keyword: str, **overrides: Any) -> _Decorator:
    """Return the click option for `keyword` of `ReviewOptions`."""
    declaration = REVIEW_OPTIONS[keyword]
    attributes_by_type: dict[type, dict[str, Any]] = {
        str: {},
        bool: {"is_flag": True},
        int: {"type": _IntegerRange(declaration.minimum)},
        os.PathLike: {"type": PATH},
    }
    attributes: dict[str, Any] = attributes_by_type[declaration.value_type] | {
        "help": declaration.help,
        "metavar": declaration.metavar,
        "multiple": declaration.is_repeatable,
    }
    return option(f"--{declaration.name or keyword}".replace("_", "-"), keyword, **attributes | overrides)


def create_review_options(*, exclude: Collection[str] = ()) -> _Decorator:
    """Return a decorator that adds all `ReviewOptions` but `exclude`, in the order of declaration."""

    def add_options(command: Any) -> Any:
        for keyword in reversed(REVIEW_OPTIONS):
            if keyword not in exclude:
                command = create_review_option(keyword)(command)
        return command

    return add_options


lang = partial(create_review_option, "lang")
act_lang = partial(lang, help="The act's language. Read from it by default.")
country = partial(create_review_option, "country")
lines = partial(create_review_option, "lines")
translation = partial(option, "--translation", type=INPUT, metavar="FILE")
model = partial(create_review_option, "model")
classifier = partial(model, help="Classify with a model from 'corrigenda train'.")
encoder = partial(create_review_option, "encoder")
aligner = partial(option, "--encoder", metavar="NAME|DIR")
output = partial(option, "--output", "-o", type=PATH, help="Write the result to this file.")
timeout = partial(
    option,
    "--timeout",
    type=FloatRange(0, 1_000_000, min_open=True),
    metavar="SECONDS",
    help="Give up reading a PDF after this long. By default 60, or more if it is large.",
)
force = partial(option, "--force", is_flag=True)
report_lang = partial(
    option,
    "--report-lang",
    metavar="xx",
    default="en",
    show_default=True,
    help=f"The report's language: {', '.join(list_report_languages())}.",
)


def create_choice_option(name: str, *choices: str, help: str) -> _Decorator:
    return option(name, type=Choice(choices, case_sensitive=False), help=help)


def create_format_option(
    *choices: str, help: str = "By default as the ending of -o says, or text."
) -> _Decorator:
    return create_choice_option("--format", *choices, help=help)


def create_integer_option(
    name: str,
    minimum: int,
    maximum: int | None = None,
    *,
    default: int | None = None,
    metavar: str = "N",
    help: str,
) -> _Decorator:
    return option(
        name,
        type=_IntegerRange(minimum, maximum),
        default=default,
        show_default=True,
        metavar=metavar,
        help=help,
    )


# Shared by `train` and `evaluate`.
corpus = argument("corpus", type=INPUT, help="A folder or file: inline tags, line files, CSV, JSON or JSONL.")
task = create_choice_option(
    "--task", "unfair", "topics", help="What the labels are. By default unfair, unless a table shows topics."
)
tags = option("--tags", type=PATH, metavar="PATH", help="The line files, if CORPUS has only the sentences.")
labels = option("--labels", multiple=True, metavar="COLUMN", help="A table's labels. Can be repeated.")
ignore = option("--ignore", multiple=True, metavar="TAG", help="Leave this tag out. Can be repeated.")
scores_format = create_format_option(Format.text, Format.json, help="Of the scores.")
