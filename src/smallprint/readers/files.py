"""Loading input files, and the limits on their size."""

from smallprint.errors import ReadError
from smallprint.i18n import N_
from smallprint.utils.files import File, MemoryFile

MAX_BYTES = 100_000_000
MAX_CHARACTERS = 5_000_000


def load_bytes(file: File) -> bytes:
    """Return the content of `file`. Raise `ReadError` if it is unreadable or exceeds `MAX_BYTES`."""
    if isinstance(file, MemoryFile):
        check_file_size(file.data)
        return file.data
    try:
        if file.is_dir():
            raise ReadError(N_("This is a folder, not a file."))
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise ReadError(N_("There is no such file.")) from None
    except OSError as error:
        raise ReadError(f"The file could not be opened: {error.strerror}.") from error
    check_file_size(data)
    return data


def check_file_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise ReadError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def check_text_length(length: int) -> None:
    if length > MAX_CHARACTERS:
        raise ReadError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters.")
