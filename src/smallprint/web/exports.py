"""The file types of downloads. The registry of reports writes them, so they equal the command's output."""

from dataclasses import dataclass

from smallprint.i18n import N_
from smallprint.reports import word
from smallprint.reports.registry import list_formats


@dataclass(frozen=True)
class FileType:
    label: str
    suffix: str
    media_type: str = "text/plain"
    encoding: str = "utf-8"


_TAGGED_TEXT = FileType(N_("Tagged text, to train or project"), ".xml")
# By format, in the order of the page's menu.
_FILE_TYPES = {
    "html": FileType(N_("Report, to read or print"), ".html", "text/html"),
    "docx": FileType(N_("Word document"), ".docx", word.MEDIA_TYPE),
    # Without a byte order mark, Excel misreads the accents.
    "csv": FileType(N_("Spreadsheet"), ".csv", "text/csv", "utf-8-sig"),
    "text": FileType(N_("Plain text"), ".txt"),
    "tagged": _TAGGED_TEXT,
    "inline": _TAGGED_TEXT,
    "lines": FileType(N_("Tags, a line for each sentence"), ".tags"),
    "sentences": FileType(N_("Sentences, a line each"), ".sentences.txt"),
    "json": FileType(N_("Data, for programs"), ".json", "application/json"),
}


def get_file_types(result_type: type) -> dict[str, FileType]:
    """Return the file type of each format in which `result_type` can be downloaded."""
    formats = list_formats(result_type.__name__)
    return {format: file_type for format, file_type in _FILE_TYPES.items() if format in formats}
