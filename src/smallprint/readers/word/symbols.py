"""Unicode equivalents of symbol-font characters and of superscript digits."""

_PRIVATE_USE_OFFSET = 0xF000


def _build_table(glyph_ranges: dict[int, str]) -> dict[int, str]:
    """Map each code, and its private-use alias, to a glyph. `glyph_ranges` is keyed by first code."""
    return {
        offset + code: glyph
        for first_code, glyphs in glyph_ranges.items()
        for code, glyph in enumerate(glyphs, first_code)
        for offset in (0, _PRIVATE_USE_OFFSET)
    }


# Variants of a box, tick, cross, bullet or arrow share one character, since they have one meaning.
_FONT_TABLES = {
    "symbol": _build_table(
        {
            0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
            0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
            0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
            0xE0: "◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
            0xF1: "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
        }
    ),
    "wingdings": _build_table(
        {
            0x20: " ✏✂✁👓🔔📖🕯☎✆✉🖃📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲🖳🖴🖫🖬✇✍",
            0x40: "🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣☠🏳🏱✈☼💧❄🕆✞🕈✠✡☪☯🕉☸♈♉",
            0x60: "♊♋♌♍♎♏♐♑♒♓&&●○■☐☐☐☐•••••☒⮹⌘❀✿“”",
            0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
            0x9E: "·•▪○○○◉◎○▪☐✦✦★✶✴✹✵",
            0xB7: "🕐🕑🕒🕓🕔🕕🕖🕗🕘🕙🕚🕛",
            0xD5: "⌫⌦⮘➢⮙⮛⮈➢⮉⮋←→↑↓↖↗↙↘←→↑↓↖↗↙↘←→↑↓↔↕↖↗↙↘▫▫✗✓☒☑",
        }
    ),
    "wingdings 2": _build_table({0x20: " ", 0x27: "☎", 0x4F: "✗✓☒☑☒☒", 0x95: "••••", 0xA3: "☐"}),
    "wingdings 3": _build_table({0x20: " ", 0x7D: "►", 0x84: "►"}),
    "webdings": _build_table({0x20: " ", 0x34: "►", 0x61: "✓", 0x63: "☐", 0x72: "✗"}),
}
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def decode_symbols(text: str, font: str | None) -> str:
    """Return `text` as `font` displays it, with the same length. An unmapped code becomes private-use."""
    if (table := _FONT_TABLES.get((font or "").lower())) is None:
        return text
    return "".join(
        table.get(code) or chr(code + _PRIVATE_USE_OFFSET if 0x20 < code <= 0xFF else code)
        for code in map(ord, text.replace("\xa0", " "))
    )


def format_superscript(text: str) -> str:
    """Return `text` with superscript digits and signs, so that 50 with footnote mark 1 is not 501."""
    return text.translate(_SUPERSCRIPTS)
