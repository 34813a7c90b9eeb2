"""Shared fixtures: reviews built without a model, a browser, and a server."""

import shutil
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pytest

from smallprint.pipeline.results import Finding, Review, ReviewedClause, ReviewedSentence, Unusual
from smallprint.taxonomy.categories import CATEGORIES
from smallprint.taxonomy.provisions import find_provision_ids
from smallprint.taxonomy.reasons import Reason
from smallprint.taxonomy.topics import Topic


def _make_review(*clauses: dict[str, Any], **fields: Any) -> Review:
    """Build a review from `clauses`; `fields` override the review's own.

    A clause has `lines`, the fields of each sentence, and `topics` such as "delivery delivery:costs".
    A line's `tags` are like "ltd3", most severe first. Its `unusual` is a score (flagged from 0.5), followed
    by the words to highlight.
    """
    text, reviewed_clauses, sentences = "", [], []
    for clause in clauses:
        start = len(text)
        for line in map(dict, clause["lines"]):
            softened_by = line.pop("softened_by", ())
            findings = tuple(
                Finding(
                    category=tag[:-1],
                    level=int(tag[-1]),
                    score=0.8,
                    reasons=(Reason.from_text(f"Reason for {tag}."),),
                    provision_ids=find_provision_ids(tag[:-1]),
                    softened_by=softened_by,
                )
                for tag in line.pop("tags", "").split()
            )
            separator, end = line.pop("after", "\n"), len(text) + len(line["text"])
            if "unusual" in line:
                score, *words = line.pop("unusual")
                starts = {word: len(text) + line["text"].index(word) for word in words}
                word_spans = tuple((start, start + len(word)) for word, start in starts.items())
                line["unusual"] = Unusual(
                    score=score,
                    flagged=score >= 0.5,
                    reasons=(Reason.from_text("It is odd."),),
                    words=word_spans,
                )
            sentences.append(
                ReviewedSentence(
                    start=len(text), end=end, clause=len(reviewed_clauses), unfair=findings, **line
                )
            )
            text += line["text"] + separator
        reviewed_clauses.append(
            ReviewedClause(
                start=start,
                end=end,
                number=clause.get("number"),
                heading=clause.get("heading"),
                position=len(reviewed_clauses),
                topics=tuple(Topic(label=label, score=0.9) for label in clause.get("topics", "").split()),
            )
        )
    review = Review(
        source="clients/acme/terms.pdf",
        language="en",
        coverage="measured",
        kind="terms",
        country=None,
        model="test",
        warnings=(),
        notice="A screening, not legal advice.",
        text=text,
        clauses=tuple(reviewed_clauses),
        sentences=tuple(sentences),
        categories=tuple(CATEGORIES),
    )
    return replace(review, **fields)


@pytest.fixture
def make_review() -> Callable[..., Review]:
    return _make_review


@pytest.fixture
def sample_review() -> Review:
    changes = {"number": "1", "heading": "Changes"}
    liability = [
        {"text": "We are not liable for:", "page": 2},
        {"text": "(a) floods;", "lead_in": 2, "page": 2},
        {"text": "(b) our own fraud.", "lead_in": 2, "page": 2, "tags": "ltd3", "softened_by": (5,)},
    ]
    return _make_review(
        {**changes, "lines": [{"text": "1. Changes", "is_heading": True}]},
        {**changes, "lines": [{"text": "We may change or end the service.", "tags": "ch2 ter2"}]},
        {"number": "2.1", "heading": "Liability", "lines": liability},
        {"number": "2.2", "lines": [{"text": "Your statutory rights remain."}]},
        {"number": "3", "lines": [{"text": "You may sue where you live.", "tags": "j1"}]},
    )


@pytest.fixture
def shop_review() -> Review:
    """With topics, unusual sentences and a map. The liability clause has two off-topic context clauses."""
    unusual_line = {"text": "You owe us a goat for each parcel.", "unusual": (0.9, "a goat", "parcel")}
    unfair_line = {"text": "Our fraud or the moon.", "lead_in": 3, "tags": "ltd3", "softened_by": (6,)}
    review = _make_review(
        {
            "number": "1",
            "topics": "delivery delivery:costs",
            "lines": [{"text": "Post is extra."}, unusual_line],
        },
        {"number": "2", "topics": "changes", "lines": [{"text": "Prices may change.", "tags": "ch2"}]},
        {"number": "3", "lines": [{"text": "We do not answer for:", "tags": "ter2"}]},
        {"topics": "liability", "lines": [{**unfair_line, "unusual": (0.6, "moon")}]},
        {"topics": "delivery delivery:time", "lines": [{"text": "We ship on Mondays.", "unusual": (0.2,)}]},
        {"number": "4", "lines": [{"text": "Your statutory rights remain."}]},
    )
    mapped = (replace(s, point=(index / 6, index % 2)) for index, s in enumerate(review.sentences))
    return replace(review, sentences=tuple(mapped))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    executable_path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if executable_path is None:
        pytest.skip("no Chromium on PATH")
    playwright.expect.set_options(timeout=30_000)  # The default of 5 s is too short under load.
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable_path)


@pytest.fixture(scope="module")
def start_server():
    """Yield a function that starts a server with `settings` on a free port and returns its URL."""
    from smallprint.web import server
    from smallprint.web.settings import ServerSettings

    servers = []

    def start_server(**settings: Any) -> str:
        listener, instance = server.create_listener(0), server.create_server(ServerSettings(**settings))
        servers.append((instance, thread := threading.Thread(target=instance.run, args=[[listener]])))
        address = server.get_url(listener)
        thread.start()
        return address

    yield start_server
    for instance, thread in servers:
        instance.should_exit = True
        thread.join()
