"""The names of a model's outputs, which are stored in its file."""

from collections.abc import Collection, Iterable, Mapping

from smallprint.encoder.types import Floats

type Probabilities = dict[str, float]

AUXILIARY_OUTPUTS = ("unfair", "softens")
"""The first outputs of a branch. "unfair", in any category, is only a training signal."""
MARK_OUTPUTS = ("serious", "surprise", "business")
"""Optional last outputs of a branch: the labelling guide's marks. "serious" is conditional on "unfair"."""


def list_category_outputs(categories: Collection[str]) -> tuple[str, ...]:
    """Return three outputs per category: level 2 or 3, any level, and level 3 given level 2 or 3."""
    return tuple(f"{category}{suffix}" for suffix in ("", ".any", ".clearly") for category in categories)


def list_outputs(categories: Collection[str]) -> tuple[str, ...]:
    """Return the outputs of a branch that is trained on `categories`, in column order."""
    return (*AUXILIARY_OUTPUTS, *list_category_outputs(categories))


def list_categories(outputs: Iterable[str]) -> tuple[str, ...]:
    """Return the categories that `outputs` declare: the inverse of `list_outputs`."""
    return tuple(output.removesuffix(".any") for output in outputs if output.endswith(".any"))


def convert_to_rows(columns: Mapping[str, Floats]) -> list[Probabilities]:
    """Convert an array per output to a dictionary per passage."""
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
