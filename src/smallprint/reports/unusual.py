"""The messages on unusual sentences that all formats share."""

from smallprint.i18n import _, ngettext
from smallprint.pipeline.results import Review, ReviewedSentence
from smallprint.reports.highlights import TextRun, split_highlights


def format_verdict(review: Review) -> str:
    flagged = sum(sentence.unusual.flagged for sentence in review.sentences)
    verdict = (
        ngettext("{count:,} sentence flagged as unusual.", "{count:,} sentences flagged as unusual.", flagged)
        if flagged
        else _("No sentence was flagged as unusual.")
    )
    if review.top and review.unusual:
        verdict += " " + _("Listed: the {count:,} scoring highest.", count=len(review.unusual))
    return verdict


def format_caveat(review: Review) -> str:
    if not (standard := review.standard):
        compared = _("Compared with standard terms.")
    elif standard.unread:
        compared = ngettext(
            "Compared with your own standard of {count:,} document ({unread:,} more could not be read).",
            "Compared with your own standard of {count:,} documents ({unread:,} more could not be read).",
            standard.documents,
            unread=len(standard.unread),
        )
    else:
        compared = ngettext(
            "Compared with your own standard of {count:,} document.",
            "Compared with your own standard of {count:,} documents.",
            standard.documents,
        )
    return compared + " " + _("Unusual does not mean unfair, and the model misses some.")


def format_status(sentence: ReviewedSentence) -> str:
    return _("unusual") if sentence.unusual.flagged else _("ranked only")


def format_reason(sentence: ReviewedSentence) -> str:
    if sentence.unusual.flagged:
        return sentence.unusual.reason or ""
    return " ".join([_("Listed for its rank, and not flagged."), sentence.unusual.reason or ""]).strip()


def get_unusual_words(review: Review, sentence: ReviewedSentence) -> list[str]:
    return [review.text[start:end] for start, end in sentence.unusual.words]


def split_sentence(sentence: ReviewedSentence) -> list[TextRun]:
    """Return the runs of `sentence`, with its unusual words highlighted."""
    spans = ((start - sentence.start, end - sentence.start) for start, end in sorted(sentence.unusual.words))
    return list(split_highlights(sentence.text, spans))
