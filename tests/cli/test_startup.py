import subprocess
import sys
from importlib.metadata import version

import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import app

LIGHT_PACKAGES = {"click", "lazy_loader", "smallprint", *sys.stdlib_module_names}
LIGHT_MODULES = {
    "smallprint",
    "smallprint.environment",
    "smallprint.options",
    "smallprint.reports",
    "smallprint.reports.registry",
    "smallprint.web",
}


def list_imported_modules(*arguments):
    script = """
import sys
before = set(sys.modules)
from smallprint.cli import app
app(standalone_mode=False)
print(*set(sys.modules) - before, file=sys.stderr)
"""
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    return set(done.stderr.decode().split())


@pytest.mark.parametrize("arguments", ["--version", "--help", "corrigenda --help"])
def test_help_imports_none_of_the_library(arguments):
    """A group's help imports each of its commands, so these stand for all."""
    modules = list_imported_modules(*arguments.split())
    assert {name.partition(".")[0] for name in modules} <= LIGHT_PACKAGES
    ours = {name for name in modules if name.startswith("smallprint")} - LIGHT_MODULES
    assert {name.split(".")[1] for name in ours} <= {"cli", "i18n"}
    assert not modules & {"dataclasses", "importlib.metadata", "json"}


def test_only_the_command_that_is_called_is_imported():
    modules = list_imported_modules("compare", "--help")
    assert "smallprint.cli.compare" in modules
    assert not modules & {"smallprint.cli.review", "smallprint.cli.corrigenda"}


@pytest.mark.parametrize(("package", "name"), [(smallprint, "review"), (smallprint.corrigenda, "parse")])
def test_every_public_name_is_listed_and_can_be_imported(package, name):
    names = {}
    exec(f"from {package.__name__} import *", names)
    assert callable(names[name])
    assert set(names) - {"__builtins__"} == set(package.__all__) <= set(dir(package))


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--version", 0, f"smallprint {version('smallprint')}\n"),
        ("reviw", 2, "Did you mean 'review'?"),
        ("corrigenda pars", 2, "Did you mean 'parse'?"),
        ("options", 2, "No such command"),
        ("review --top many", 2, "'many' is not a valid integer."),
    ],
)
def test_answers_that_need_no_document(arguments, status, message):
    result = CliRunner().invoke(app, arguments.split())
    assert result.exit_code == status
    assert message in result.output
