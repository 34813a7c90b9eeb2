"""A comparison side by side, in one HTML file."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from typing import TextIO

from smallprint.comparing.results import Comparison, Difference
from smallprint.reports.comparison import messages
from smallprint.reports.messages import add_label, get_category_name
from smallprint.reports.page import write_page
from smallprint.taxonomy.categories import LEVELS
from smallprint.utils.files import get_file_name

_MIN_FOLD_LENGTH = 3


def write_html(result: Comparison, stream: TextIO) -> None:
    a, b = (replace(version, source=get_file_name(version.source)) for version in (result.a, result.b))
    result = replace(result, a=a, b=b)
    notes: dict[int, list[Difference]] = defaultdict(list)
    for difference in result.differences:
        notes[difference.links[0]].append(difference)
    listed = messages.get_listed_differences(result)
    starts = {difference.links[0] for difference in listed}
    notable = starts | {index for index, link in enumerate(result.links) if link.status != "same"}
    # One link on either side of a change stays in view, as its context.
    in_view = {index + step for index in notable for step in (-1, 0, 1)}
    stretches = [
        (is_folded, list(run))
        for is_folded, run in groupby(range(len(result.links)), lambda index: index not in in_view)
    ]
    statuses = [None, *(link.status for link in result.links)]
    write_page(
        stream,
        "comparison.html",
        styles=["changes.css", "comparison.css"],
        scripts=["comparison.js"],
        result=result,
        listed=listed,
        notes=notes,
        # A run of added, removed or moved sentences is one stop for the keyboard.
        stops=starts
        | {
            index
            for index in notable
            if statuses[index + 1] == "changed" or statuses[index + 1] != statuses[index]
        },
        stretches=[(is_folded and len(run) >= _MIN_FOLD_LENGTH, run) for is_folded, run in stretches],
        messages=messages,
        category_name=get_category_name,
        labelled=add_label,
        LEVELS=LEVELS,
    )
