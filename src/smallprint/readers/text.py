"""Plain text."""

import re

from smallprint.errors import ReadError
from smallprint.i18n import N_
from smallprint.readers.text_pages import join_pages
from smallprint.readers.text_wrapping import unwrap_lines
from smallprint.segmentation.blocks import Block, Content
from smallprint.text.normalization import LINE_END, normalize_line, strip_control_characters

_ANY_LINE_END = re.compile(r"\r*\n|[\r\v\x85\u2028\u2029]")
_BREAKING_SOFT_HYPHEN = re.compile(r"(?<=\w)\xad(?=[\r\n]|  )")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r"[-=_*~#─━═][-=_*~#─━═ ]{2,}")
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=#|[\w.-]+ ?[:=])"
    r"(?:(?>[\w.-]+ ?[:=].*|[ \t#\[].*|- .*|)\n){1,100}?(?:\1|\.\.\.)[ \t]*$",
    re.M,
)
# An escape or a DOS end-of-file mark must not make a short text pass for binary.
_HARMLESS_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"\t\t")
# Short Windows-1252 texts are mistaken for these.
_RARE_ENCODINGS = ("cp1258", "iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16", "johab")
_MAX_MOJIBAKE_SHARE = 0.05  # Garbled sequences per non-ASCII character.


def decode_text(data: bytes) -> str:
    """Decode `data`, using its byte-order mark or declared charset if the bytes are consistent with it."""
    if not data:
        return ""

    import chardet

    detection = chardet.detect(
        data.translate(_HARMLESS_CONTROLS),
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=_RARE_ENCODINGS,
        max_bytes=len(data),
        prefer_superset=True,
    )
    if detection["encoding"] is None:
        raise ReadError(N_("This is binary data, or damaged: not text, Markdown, HTML, PDF or Word (.docx)."))
    text = data.decode(detection["encoding"], errors="replace").removeprefix("\ufeff")
    if not data.isascii() and not detection["encoding"].lower().startswith("utf"):
        from ftfy.badness import badness

        # chardet takes UTF-8 with one invalid byte for a code page, which garbles every accented letter.
        if badness(text) > _MAX_MOJIBAKE_SHARE * sum(not character.isascii() for character in text):
            raise ReadError(
                N_(
                    "The text would be garbled: it is UTF-8 with an invalid byte, or mixes encodings. "
                    "Save it as UTF-8."
                )
            )
    return text


def normalize_markup(text: str) -> str:
    """Return `text` with normalized line endings and without front matter."""
    return _FRONT_MATTER.sub("", LINE_END.sub("\n", strip_control_characters(text)))


def parse_plain_text(text: str) -> Content:
    text = "\xad".join(map(strip_control_characters, _BREAKING_SOFT_HYPHEN.split(text)))
    lines = [line.expandtabs() for line in _ANY_LINE_END.split(text)]
    # Some editors make every space a no-break one. The line would pass for one word that had to be wrapped.
    lines = [line if " " in line.lstrip() else line.replace("\xa0", " ") for line in lines]
    lines = join_pages(lines)
    ranks: dict[str, int] = {}
    for index, line in enumerate(lines):
        if _RULE.fullmatch(rule := line.strip()):
            above = lines[index - 1].strip() if index else ""
            if _UNDERLINE.fullmatch(rule) and above and abs(len(above) - len(rule)) <= 3 and above[-1] != ".":
                ranks[normalize_line(above)] = 1 if rule[0] == "=" else 2
            lines[index] = ""
    paragraphs = map(normalize_line, unwrap_lines(lines))
    return Content([Block(p, "heading", ranks[p]) if p in ranks else Block(p) for p in paragraphs])


def split_lines(text: str) -> Content:
    """Return one block per non-blank line, so that results match the input line by line."""
    return Content([Block(line) for line in LINE_END.split(text) if line.strip()])
