import os

import pytest

import smallprint
from smallprint.cli.review import review
from smallprint.options import REVIEW_OPTIONS
from smallprint.web.forms import ReviewForm


def test_every_option_is_a_parameter_of_the_command():
    assert set(REVIEW_OPTIONS) <= {parameter.name for parameter in review.params}


def test_the_form_has_every_option_that_is_not_a_path():
    options = ReviewForm(document="Text.", topic="liability", top=3).get_review_options()
    assert set(options) == {
        key for key, option in REVIEW_OPTIONS.items() if option.value_type is not os.PathLike
    }
    assert (options["topics"], options["top"], options["map"]) == (["liability"], 3, False)


def test_an_unknown_keyword_is_rejected():
    with pytest.raises(TypeError, match="contry"):
        smallprint.review("terms.txt", contry="DE")
