"""The README and docs/: Python examples run, links resolve, and command lines parse."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from docx import Document as WordDocument
from markdown_it import MarkdownIt
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from smallprint.cli import app

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "src" / "smallprint" / "examples"
MANUAL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ALL_PAGES = [*MANUAL_PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("data/**/README.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table")


def parse_page(page):
    """Return the block tokens of `page`."""
    return MARKDOWN.parse(page.read_text("utf-8"))


def find_inline_tokens(page, *token_types):
    return [
        child for token in parse_page(page) for child in token.children or () if child.type in token_types
    ]


def find_code_blocks(page, language):
    return [token for token in parse_page(page) if token.type == "fence" and token.info == language]


def find_anchors(page):
    """Return the anchors that GitHub generates for the headings of `page`."""
    tokens = parse_page(page)
    headings = (
        tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def find_command_lines(page):
    """Return the `smallprint` command lines of shell blocks, and those of inline code that have an option."""
    lines = [line for block in find_code_blocks(page, "sh") for line in block.content.splitlines()]
    lines += [token.content for token in find_inline_tokens(page, "code_inline") if " -" in token.content]
    commands = (command.strip() for line in lines for command in re.split(r"&&|\|", line))
    return [command for command in commands if command.startswith("smallprint ")]


def parse_command_line(command_line):
    """Parse without invoking. Raises `click.UsageError` for an unknown command or option, or a bad value."""
    command, context = app, None
    arguments = shlex.split(command_line, comments=True)[1:]
    while isinstance(command, click.Group):
        context = click.Context(command, parent=context)
        _, command, arguments = command.resolve_command(context, arguments)
    # Paths in the docs do not exist, so only the syntax and the choices are validated.
    context = click.Context(command, parent=context)
    values, extra_arguments, parameters = command.make_parser(context).parse_args(arguments)
    if extra_arguments:
        raise click.UsageError(f"Unexpected arguments: {extra_arguments}")
    for parameter in parameters:
        if isinstance(parameter.type, click.Choice) and isinstance(value := values[parameter.name], str):
            parameter.type.convert(value, parameter, context)


def read_paragraphs(example_name):
    return (EXAMPLES / example_name).read_text("utf-8").replace("#", "").strip().split("\n\n")


def write_pdf(path, paragraphs):
    style = getSampleStyleSheet()["BodyText"]
    SimpleDocTemplate(str(path)).build([Paragraph(paragraph, style) for paragraph in paragraphs])


def write_docx(path, paragraphs):
    document = WordDocument()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph.strip())
    document.save(path)


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with every file that the Python examples name."""
    directory = tmp_path_factory.mktemp("docs")
    write_pdf(directory / "terms.pdf", read_paragraphs("terms.md"))
    write_pdf(directory / "old.pdf", read_paragraphs("gym-2024.md"))
    write_docx(directory / "terms.docx", read_paragraphs("gym-2025.md"))
    (directory / "new.html").write_text(
        MARKDOWN.render((EXAMPLES / "gym-2025.md").read_text("utf-8")), "utf-8"
    )
    shutil.copytree(EXAMPLES / "corrigenda", directory / "corrigenda")
    acts = next(ROOT.glob("tests/**/revised.txt")).parent
    copies = {
        "en.xml": EXAMPLES / "music-en.xml",
        "de.md": EXAMPLES / "music-de.md",
        "contracts/gym.md": EXAMPLES / "gym-2025.md",
        "our-terms/gym.md": EXAMPLES / "gym-2024.md",
        "test-corpus/Music.xml": EXAMPLES / "music-en.xml",
        "act.xhtml": acts / "act.xhtml",
        "revised.txt": acts / "revised.txt",
    }
    for name, source in copies.items():
        (directory / name).parent.mkdir(exist_ok=True)
        shutil.copy(source, directory / name)
    (directory / "corpus").mkdir()
    for amount, company in enumerate(("Acme", "Bravo", "Corvo", "Dorado"), 10):
        (directory / "corpus" / f"{company}.xml").write_text(
            f"{company} delivers daily. <fee2>{company} charges {amount} euros for a refund.</fee2>\n\n"
            f"<ter3>{company} may close your account at any time.</ter3> You can write to {company}.",
            "utf-8",
        )
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(directory)
        for arguments in (
            "draft act.xhtml revised.txt -o corrigendum.txt",
            "analyse corrigenda --csv my-labels.csv",
        ):
            result = CliRunner().invoke(app, ["corrigenda", *arguments.split()], catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
    return directory


def get_page_id(page):
    return page.relative_to(ROOT).as_posix()


PYTHON_EXAMPLES = [
    pytest.param(block.content, id=f"{get_page_id(page)}:{block.map[0] + 1}")
    for page in MANUAL_PAGES
    for block in find_code_blocks(page, "python")
]
COMMAND_LINES = sorted({line for page in MANUAL_PAGES for line in find_command_lines(page)})


def test_examples_and_command_lines_are_collected():
    assert len(PYTHON_EXAMPLES) >= 10
    assert len(COMMAND_LINES) >= 40


@pytest.mark.parametrize("source", PYTHON_EXAMPLES)
def test_python_example_runs(source, input_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(input_directory, tmp_path / "inputs"))
    exec(source, {"__name__": "__main__"})


@pytest.mark.parametrize("command_line", COMMAND_LINES)
def test_command_line_parses(command_line):
    parse_command_line(command_line)


@pytest.mark.parametrize(
    "arguments", ["reviw a.md", "review a.md --colour", "review a.md --format rtf", "corrigenda draft a b c"]
)
def test_invalid_command_line_is_rejected(arguments):
    with pytest.raises(click.UsageError):
        parse_command_line(f"smallprint {arguments}")


@pytest.mark.parametrize("page", ALL_PAGES, ids=get_page_id)
def test_relative_links_resolve(page):
    broken_links = []
    for token in find_inline_tokens(page, "link_open", "image"):
        url = token.attrs.get("href") or token.attrs["src"]
        if re.match(r"\w+:", url):
            continue
        path, _, anchor = url.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in find_anchors(target)):
            broken_links.append(url)
    assert broken_links == []


def test_readme_links_to_every_page():
    urls = {token.attrs["href"] for token in find_inline_tokens(ROOT / "README.md", "link_open")}
    assert {get_page_id(page) for page in MANUAL_PAGES[1:]} <= urls
