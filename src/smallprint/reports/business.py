"""What every format says about the findings in sentences for business customers only."""

from smallprint.i18n import _, ngettext
from smallprint.pipeline.results import Review


def format_title() -> str:
    return _("For business customers only")


def format_caveat() -> str:
    return _(
        "Consumer law does not apply to terms for business customers. If you are a consumer, "
        "check in the text that the restriction is real and does not include you."
    )


def format_count(review: Review) -> str:
    """Return the addition to the verdict, or an empty string if `review.business_only` is empty."""
    if not (count := len(review.business_only)):
        return ""
    return ngettext(
        "{count:,} sentence with findings appears to be for business customers only, and is listed apart.",
        "{count:,} sentences with findings appear to be for business customers only, and are listed apart.",
        count,
    )


def format_omitted_count(count: int) -> str:
    """Return the note on `count` such sentences that narrowing left out, or an empty string for 0."""
    if not count:
        return ""
    return ngettext(
        "Also left out: {count:,} sentence with findings for business customers only.",
        "Also left out: {count:,} sentences with findings for business customers only.",
        count,
    )
