"""Parsing corrigenda: the proportion of corrections that are parsed exactly.

    python -m benchmarks.corrigenda_parse DATA [--errors]

The reference is data/corrigenda/reference.tsv, for the files under DATA/eu. A correction is exact if its
action, printed location, old text and new text all match, ignoring whitespace. Its structure is correct if
the page, recital, article, paragraph, point and annex numbers are. A parsed correction that is paired with
none of the reference is spurious.
"""

import argparse
import csv
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from smallprint.corrigenda import parse
from smallprint.corrigenda.results import Correction, Location

REFERENCE_PATH = Path(__file__).parents[1] / "data/corrigenda/reference.tsv"
# The parser was first written without these acts. It has since been fixed on them: they are no longer unseen.
HELD_OUT_ACTS = (
    "22012D0154", "32004R0139", "32005R1259", "32008R0593", "32009D0870", "32010D0075", "32013R0575",
    "32014L0065", "32015B0339", "32016R0679", "32018L2001", "32019L2121", "32020R0740", "32021D2326",
    "32022R2065", "32024L1760", "32026R0351",
)  # fmt: skip
TEXT_KEYS = ("action", "location", "old", "new")
LEVELS = ("recital", "article", "paragraph", "point", "annex")
STRUCTURE_KEYS = ("page", *LEVELS)
COLUMNS = ("corrections", "exact", *TEXT_KEYS, "structure", "missed", "spurious")
EMPTY_CELL = "-"

type Row = dict[str, str]


def hash_text(text: str | None) -> str:
    compact = "".join((text or "").split())
    return hashlib.sha256(compact.encode()).hexdigest()[:12] if compact else EMPTY_CELL


def format_numbers(target: Location, kind: str) -> str:
    steps = (step for place in target.places for step in place.steps if step.kind == kind and step.number)
    return ",".join(dict.fromkeys("-".join(filter(None, (step.number, step.until))) for step in steps))


def to_row(correction: Correction) -> Row:
    return {
        "action": correction.action,
        "location": hash_text(correction.location),
        "old": hash_text(correction.old),
        "new": hash_text(correction.new),
        "page": ",".join(map(str, correction.target.pages)) or EMPTY_CELL,
        **{kind: format_numbers(correction.target, kind) or EMPTY_CELL for kind in LEVELS},
    }


def list_differing_keys(expected: Row, actual: Row, keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if expected[key] != actual[key]]


def match_rows(expected: list[Row], actual: list[Row]) -> dict[int, int]:
    """Map each index of `expected` to its match in `actual`, trying the strictest keys first."""
    pairs: dict[int, int] = {}
    for keys in (TEXT_KEYS, ("location",), ("old", "new")):
        for expected_index, row in enumerate(expected):
            matched = set(pairs.values())
            candidates = (
                i
                for i, other in enumerate(actual)
                if i not in matched and not list_differing_keys(row, other, keys)
            )
            if expected_index not in pairs and (match := next(candidates, None)) is not None:
                pairs[expected_index] = match
    return pairs


def score_file(expected: list[Row], corrections: tuple[Correction, ...]) -> tuple[Counter[str], list[str]]:
    """Return one file's counts, and a message for each mismatch."""
    actual = [to_row(correction) for correction in corrections]
    pairs = match_rows(expected, actual)
    errors = [
        f"missed: row {expected_index}"
        for expected_index in range(len(expected))
        if expected_index not in pairs
    ]
    errors += [f"spurious: {c.location}" for i, c in enumerate(corrections) if i not in pairs.values()]
    counts = Counter(
        corrections=len(expected), missed=len(expected) - len(pairs), spurious=len(actual) - len(pairs)
    )
    for expected_index, i in sorted(pairs.items()):
        text_errors, structure_errors = (
            list_differing_keys(expected[expected_index], actual[i], keys)
            for keys in (TEXT_KEYS, STRUCTURE_KEYS)
        )
        counts.update(key for key in TEXT_KEYS if key not in text_errors)
        counts.update(exact=int(not text_errors), structure=int(not structure_errors))
        if text_errors or structure_errors:
            errors.append(
                f"row {expected_index}, wrong {', '.join(text_errors + structure_errors)}: "
                f"{corrections[i].location}"
            )
    return counts, errors


def iter_groups(file: str) -> Iterator[tuple[str, str]]:
    path = Path(file)
    form = "Formex en" if path.suffix == ".xml" else f"XHTML {path.parent.name}"
    for acts in ("set aside" if path.name.startswith(HELD_OUT_ACTS) else "development", "total"):
        yield from ((acts, form), (acts, "all"))


def read_reference() -> dict[str, list[Row]]:
    files = defaultdict(list)
    with REFERENCE_PATH.open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            files[row["file"]].append(row)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list each disagreement")
    arguments = parser.parse_args()
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for file, expected in read_reference().items():
        counts, errors = score_file(expected, parse(arguments.data / "eu" / file).corrections)
        for group in iter_groups(file):
            totals[group].update(counts, files=1)
        if arguments.errors and errors:
            print(file, *errors, sep="\n  ")
    print(" " * 23 + "  ".join(("files", *COLUMNS, "% exact")))
    for (acts, form), counts in sorted(totals.items()):
        cells = "  ".join(f"{counts[key]:{len(key)}}" for key in ("files", *COLUMNS))
        print(f"{acts:13}{form:10}{cells}{100 * counts['exact'] / counts['corrections']:9.1f}")


if __name__ == "__main__":
    main()
