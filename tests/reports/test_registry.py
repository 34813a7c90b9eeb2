from pkgutil import resolve_name

import pytest

from smallprint.reports import registry
from smallprint.reports.highlights import split_highlights


@pytest.mark.parametrize("result_type", registry._WRITERS)
def test_every_writer_can_be_imported(result_type):
    for format in registry.list_formats(result_type):
        assert callable(resolve_name(f"smallprint.{registry.get_writer(result_type, format).target}"))


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(ValueError, match="use text, json"):
        registry.get_writer("Draft", "csv")


def test_highlights_are_clipped_and_do_not_overlap():
    runs = split_highlights("abcdefgh", [(0, 2), (3, 5), (4, 6), (7, 9)], 1, 7)
    assert list(runs) == [("b", True), ("c", False), ("de", True), ("f", True), ("g", False)]
