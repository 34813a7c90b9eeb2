"""EU corrigenda. Each name is imported on use, so that no command loads another's libraries."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from smallprint.corrigenda.akoma_ntoso import Conversion as Conversion
    from smallprint.corrigenda.akoma_ntoso import convert as convert
    from smallprint.corrigenda.acts import Act as Act
    from smallprint.corrigenda.acts import Provision as Provision
    from smallprint.corrigenda.acts import read_act as read_act
    from smallprint.corrigenda.analysing import analyse as analyse
    from smallprint.corrigenda.analysing.results import Analysis as Analysis
    from smallprint.corrigenda.applying import Application as Application
    from smallprint.corrigenda.applying import WrongActError as WrongActError
    from smallprint.corrigenda.applying import apply as apply
    from smallprint.corrigenda.classifying.training import Training as Training
    from smallprint.corrigenda.classifying.training import train as train
    from smallprint.corrigenda.drafting import Draft as Draft
    from smallprint.corrigenda.drafting import draft as draft
    from smallprint.corrigenda.parsing import parse as parse
    from smallprint.corrigenda.parsing import parse_bytes as parse_bytes
    from smallprint.corrigenda.parsing import parse_text as parse_text
    from smallprint.corrigenda.results import Change as Change
    from smallprint.corrigenda.results import CorrectedAct as CorrectedAct
    from smallprint.corrigenda.results import Correction as Correction
    from smallprint.corrigenda.results import Corrigendum as Corrigendum
    from smallprint.corrigenda.results import Journal as Journal
    from smallprint.corrigenda.results import Location as Location
    from smallprint.corrigenda.results import Place as Place
    from smallprint.corrigenda.results import Step as Step

_NAMES = {
    "akoma_ntoso": "Conversion convert",
    "acts": "Act Provision read_act",
    "analysing": "Analysis analyse",
    "classifying.training": "Training train",
    "applying": "Application WrongActError apply",
    "drafting": "Draft draft",
    "parsing": "parse parse_bytes parse_text",
    "results": "Change CorrectedAct Correction Corrigendum Journal Location Place Step",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
