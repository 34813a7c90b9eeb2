"""The two tag formats: parsing and serialization.

Inline tags, such as `<ch2>We may change these terms.</ch2>`, are not XML: nothing is escaped. A line file has
one line of tags per sentence, blank for an untagged sentence.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from smallprint.errors import ReadError
from smallprint.tags.positions import LineIndex, split_lines

TAG_NAME = re.compile(r"\w[\w.:+-]{0,99}")
MAX_OPEN_TAGS = 100

_TAG = re.compile(rf"<(/?)({TAG_NAME.pattern})>")
_PLAIN_NAME = re.compile(r"[^\W\d][\w-]*")
_HTML_ELEMENT = re.compile(
    "a|abbr|address|article|aside|b|big|blockquote|body|br|button|caption|center|cite|code|col|colgroup|d[dlt]"
    "|del|details|dfn|div|em|fieldset|figcaption|figure|font|footer|form|h[1-6r]|head|header|html|i|iframe|img"
    "|input|ins|kbd|label|legend|li|link|main|mark|meta|nav|noscript|[ou]l|option|p|picture|pre|q|s|script"
    "|section|select|small|span|strike|strong|style|su[bp]|summary|svg|table|tbody|t[dhrt]|template|textarea"
    "|tfoot|thead|time|title|u|wbr",
    re.I,
)


# A spreadsheet puts commas or semicolons between cells, and may quote them.
_FIELD = re.compile(r'[^\s,;"\x1a]+')
# Inline tags have no escapes. But the readers drop a word joiner, which is invisible, so one can escape
# text that would be parsed as a tag, or as evidence that the file is HTML or Markdown.
_WORD_JOINER = "\u2060"
_ESCAPE_POSITION = re.compile(
    rf"(?<=<)(?=/?{TAG_NAME.pattern}>)|(?<=\A<)|(?<=\*)(?=\*\w)|(?<=\])(?=\((?:https?:|[/#]))"
    r"|^(?=#{1,6} |\|? ?:?---)",
    re.M,
)


@dataclass(frozen=True, slots=True)
class TagSpan:
    """The range of the untagged text that the tag `name` covers."""

    start: int
    end: int
    name: str


def find_tags(text: str, *, skip_html: bool = False) -> Iterator[re.Match[str]]:
    """Yield the opening and closing tags in `text`. With `skip_html`, HTML elements are excluded.

    Texts mention `<br>` or `<example.com>`, so such a name is a tag only if `text` closes it somewhere.
    """
    closed_names = {tag[2] for tag in _TAG.finditer(text) if tag[1]}
    with_attributes = set(re.findall(rf"<({TAG_NAME.pattern})\s+[\w:-]+=", text)) if skip_html else set()
    for tag in _TAG.finditer(text):
        is_html = _HTML_ELEMENT.fullmatch(tag[2]) or tag[2] in with_attributes
        if not (skip_html and is_html) and (
            tag[2] in closed_names or (_PLAIN_NAME.fullmatch(tag[2]) and not is_html)
        ):
            yield tag


def find_ambiguous_tags(text: str) -> list[re.Match[str]]:
    """Return the first match of each HTML name that `find_tags` ignores: it could be an unclosed tag."""
    tag_names = {tag[2] for tag in find_tags(text)}
    matches = [
        tag for tag in _TAG.finditer(text) if tag[2] not in tag_names and _HTML_ELEMENT.fullmatch(tag[2])
    ]
    return list({tag[2]: tag for tag in reversed(matches)}.values())


def parse_inline_tags(text: str, *, skip_html: bool = False) -> tuple[str, list[TagSpan]]:
    """Return `text` without its tags, and the span of each tag in it. Tags may nest or overlap."""
    spans: dict[int, TagSpan] = {}
    open_tags: dict[str, list[tuple[int, re.Match[str]]]] = defaultdict(list)
    unopened = []
    removed_length = depth = 0
    for tag in find_tags(text, skip_html=skip_html):
        offset, name = tag.start() - removed_length, tag[2]
        removed_length += len(tag[0])
        if not tag[1]:
            open_tags[name].append((offset, tag))
            depth += 1
        elif open_tags[name]:
            start, opening = open_tags[name].pop()
            spans[opening.start()] = TagSpan(start, offset, name)
            depth -= 1
        else:
            unopened.append(tag)
        if depth > MAX_OPEN_TAGS:
            break
    if unpaired := unopened + [tag for stack in open_tags.values() for _, tag in stack]:
        first_unpaired = min(unpaired, key=re.Match.start)
        reason = "closes a tag that is not open" if first_unpaired[1] else "is never closed"
        if depth > MAX_OPEN_TAGS and not first_unpaired[1]:
            reason = f"is still open, with more than the limit of {MAX_OPEN_TAGS} tags open at once"
        excerpt = " ".join(text[max(first_unpaired.start() - 30 * bool(first_unpaired[1]), 0) :][:60].split())
        line = LineIndex(text).get_line_number(first_unpaired.start())
        raise ReadError(f'Line {line}: {first_unpaired[0]} {reason} ("{excerpt}").')
    return strip_tags(text, skip_html=skip_html), [spans[opening] for opening in sorted(spans)]


def strip_tags(text: str, *, skip_html: bool = False) -> str:
    """Return `text` without its tags, paired or not."""
    boundaries = [
        0,
        *(offset for tag in find_tags(text, skip_html=skip_html) for offset in tag.span()),
        len(text),
    ]
    return "".join(text[start:end] for start, end in zip(boundaries[::2], boundaries[1::2], strict=True))


def insert_tags(text: str, passages: Iterable[tuple[int, int, Sequence[str]]]) -> str:
    """Wrap each of the sorted, disjoint `passages` (start, end, names) of `text` in its tags."""
    fragments: list[str] = []
    previous_end = 0
    for start, end, names in passages:
        fragments += [text[previous_end:start], *(f"<{name}>" for name in names), text[start:end]]
        fragments += [f"</{name}>" for name in reversed(names)]
        previous_end = end
    return "".join(fragments) + text[previous_end:]


def parse_line_file(text: str) -> list[tuple[str, ...]]:
    rows = [tuple(dict.fromkeys(_FIELD.findall(line))) for line in split_lines(text.removesuffix("\x1a"))]
    for line_number, names in enumerate(rows, 1):
        if len(names) > MAX_OPEN_TAGS:
            raise ReadError(f"Line {line_number} has more than the limit of {MAX_OPEN_TAGS} tags.")
        for name in names:
            if not TAG_NAME.fullmatch(name):
                raise ReadError(
                    f'Line {line_number}: "{name[:40]}" is not a tag. Use letters, digits and _ . : + -, '
                    "with a space between tags."
                )
    return rows


def format_line_file(rows: Iterable[Sequence[str]]) -> str:
    return "".join(" ".join(names) + "\n" for names in rows)


def format_tagged_text(text: str, passages: Iterable[tuple[int, int, Sequence[str]]]) -> str:
    """Return `text`, which has one line per paragraph, with tags that parse back to the same text.

    `passages` is as for `insert_tags`.
    """
    escape_offsets = [match.start() for match in _ESCAPE_POSITION.finditer(text)]
    shifted = (
        (start + bisect_left(escape_offsets, start), end + bisect_left(escape_offsets, end), names)
        for start, end, names in passages
    )
    tagged = insert_tags(_ESCAPE_POSITION.sub(_WORD_JOINER, text), shifted)
    # Without blank lines, paragraphs could be parsed as wrapped lines of one paragraph.
    return tagged.replace("\n", "\n\n") + "\n"
