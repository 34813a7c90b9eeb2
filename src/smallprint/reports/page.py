"""Any report as one HTML file that makes no requests."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from smallprint.i18n.scripts import build_prelude
from smallprint.i18n.templates import install_translations
from smallprint.text.sanitization import sanitize_text


def write_page(
    stream: TextIO, template: str, *, styles: Sequence[str], scripts: Sequence[str], **context: object
) -> None:
    """Render a template that extends `base.html`, with the named files of `templates/` inlined."""
    style, script = _read_assets(["base.css", *styles]), _read_assets(scripts)
    script = Markup(build_prelude(script)) + script
    policy = Markup(
        f"default-src 'none'; style-src {_compute_csp_hash(style)}; script-src {_compute_csp_hash(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _get_environment().get_template(template)
    stream.writelines(page.generate(style=style, script=script, policy=policy, **context))


@cache
def _get_environment() -> Environment:
    """Cached, since compiling the templates takes longer than rendering them."""
    environment = Environment(
        loader=PackageLoader("smallprint.reports"),
        autoescape=True,
        finalize=lambda value: sanitize_text(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    install_translations(environment)
    return environment


def _read_assets(names: Sequence[str]) -> Markup:
    directory = files("smallprint.reports") / "templates"
    return Markup("\n".join((directory / name).read_text(encoding="utf-8") for name in names))


def _compute_csp_hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
