"""Formex notation as the Official Journal prints it: formulas, numbers, bullets and quotation marks."""

OPERATORS = {
    "PLUS": "+", "MINUS": "−", "PLUSMINUS": "±", "MULT": "·", "CARTPROD": "×", "DIV": "/",
    "EQ": "=", "NE": "≠", "LT": "<", "LE": "≤", "GT": ">", "GE": "≥", "AP": "≈", "EQV": "≡",
}  # fmt: skip
FORMULA_AFFIXES = {
    "DIVIDEND": ("(", ")"), "DIVISOR": ("/(", ")"), "EXPONENT": ("^(", ")"), "ROOT": ("√(", ")"),
    "SUM": ("∑", " "), "PRODUCT": ("∏", " "), "INTEGRAL": ("∫", " "),
}  # fmt: skip
BULLETS = {"DASH": "—", "NDASH": "–", "BULLET": "•"}
GROUPED_NUMBER_TYPES = ("NUMBER", "DECIMAL", "CN")
BRACKETS = {"BRACKET": ("(", ")"), "SQBRACKET": ("[", "]"), "BRACE": ("{", "}"), "BAR": ("|", "|")}


def group_digits(digits: str, type: str) -> str:
    """Return `digits` grouped as printed. Formex omits the spaces of `20 000` and `0207 12 10`."""
    integer_part, comma, fraction = digits.partition(",")
    if not (integer_part.isascii() and integer_part.isdigit()) or len(integer_part) > 30:
        return digits
    if type == "CN":
        return (
            " ".join([integer_part[:4], *(integer_part[n : n + 2] for n in range(4, len(integer_part), 2))])
            + comma
            + fraction
        )
    ends = reversed(range(len(integer_part), 0, -3))
    return " ".join(integer_part[max(end - 3, 0) : end] for end in ends) + comma + fraction


def decode_character(code: str, default: str = '"') -> str:
    """Return the character with the hexadecimal `code`, or `default` if it is invalid or unprintable."""
    try:
        character = chr(int(code, 16))
    except ValueError, OverflowError:
        return default
    return character if character.isprintable() else default
