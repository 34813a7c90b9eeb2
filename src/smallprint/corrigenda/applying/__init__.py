"""Application of corrigenda to an act."""

import os
from collections.abc import Callable, Sequence
from datetime import date

from smallprint.corrigenda.acts import Act, read_act
from smallprint.corrigenda.applying.act_validation import WrongActError
from smallprint.corrigenda.applying.applier import Applier
from smallprint.corrigenda.applying.results import Application, AppliedCorrection, UnappliedCorrection
from smallprint.corrigenda.parsing import parse
from smallprint.corrigenda.results import Corrigendum
from smallprint.errors import ReadError
from smallprint.utils.files import AnyPath

__all__ = ["Application", "AppliedCorrection", "UnappliedCorrection", "WrongActError", "apply"]


def apply(act: Act | AnyPath, *corrigenda: Corrigendum | AnyPath, lang: str | None = None) -> Application:
    """Apply corrigenda in date order. `lang` overrides the language of an act given as a file.

    Raises WrongActError if one is for another act or language.
    """
    applier = Applier(load_if_path(act, read_act, lang))
    for corrigendum in _sort_by_date([load_if_path(item, parse, None) for item in corrigenda]):
        applier.apply_corrigendum(corrigendum)
    return applier.build_result()


def _sort_by_date(corrigenda: Sequence[Corrigendum]) -> list[Corrigendum]:
    """A stable sort, in which a corrigendum without a date keeps its index.

    CELEX numbers count an act's corrigenda, so they break ties and replace missing dates if all have one.
    """
    if all(item.celex for item in corrigenda):
        corrigenda = sorted(corrigenda, key=lambda item: item.celex or "")
    dated = iter(sorted((item for item in corrigenda if item.date), key=lambda item: item.date or date.min))
    return [next(dated) if item.date else item for item in corrigenda]


def load_if_path[Read: (Act, Corrigendum)](
    source: Read | AnyPath, read: Callable[..., Read], lang: str | None
) -> Read:
    """Return `source`, read with `read` if it is a path. A `ReadError` names the file, since there are
    several.
    """
    if not isinstance(source, str | os.PathLike):
        return source
    try:
        return read(source, lang=lang)
    except ReadError as error:
        raise ReadError(f"{os.fspath(source)}: {error}") from error
