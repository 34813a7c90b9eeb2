"""Why a file was not read, for the reader of a report. The error itself stays English."""

from smallprint.errors import NoTextError
from smallprint.i18n import _


def translate_read_error(error: str) -> str:
    """An error that names a limit, or quotes the operating system, is in no catalogue."""
    cause = error.removeprefix(str(NoTextError("")))
    return (
        _translate_after_name(error)
        if cause == error
        else _("No legal text found: {cause}", cause=_translate_after_name(cause))
    )


def _translate_after_name(text: str) -> str:
    """Translate `text`, which may start with a file name and a colon."""
    name, colon, cause = text.partition(": ")
    return _(text) if _(text) != text else name + colon + _(cause)
