"""The gettext functions for a page's scripts."""

import json
from pathlib import Path

from smallprint.i18n.active import ENGLISH, get_active_language


def build_prelude(script: str | None = None) -> str:
    """JavaScript that defines `_`, `ngettext` and `N_`, with the messages that `script` quotes, or all."""
    forms: dict[str, list[str]] = {}
    plural = "n != 1"
    if get_active_language() != ENGLISH:
        from smallprint.i18n.catalogue import load_catalogue

        messages = load_catalogue(get_active_language())
        plural = messages.plural_expr  # An expression in C, which JavaScript reads alike.
        for message in messages:
            key, translated = _as_list(message.id)[0], _as_list(message.string or "")
            is_usable = key and all(translated) and not message.fuzzy and not message.context
            if is_usable and (script is None or json.dumps(key, ensure_ascii=False)[1:-1] in script):
                forms[key] = translated
    # "<" could end the script element.
    table = json.dumps(forms, ensure_ascii=False).replace("<", "\\u003c")
    functions = (Path(__file__).parent / "prelude.js").read_text(encoding="utf-8")
    translator = f'translator("{get_active_language()}", {table}, (n) => {plural})'
    return f"{functions}const {{ _, ngettext, N_ }} = {translator};\n"


def _as_list(text: str | tuple[str, ...] | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else list(text)
