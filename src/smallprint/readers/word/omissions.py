"""Content of a Word file that is absent from the extracted text."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from smallprint.i18n import _, ngettext

type UnreadKind = Literal["picture", "chart", "object", "document"]


@dataclass(slots=True)
class Omissions:
    has_struck_text: bool = False
    has_hidden_text: bool = False
    unread_counts: Counter[UnreadKind] = field(default_factory=Counter)
    """Visible elements that may contain wording and could not be read."""

    def format_warnings(self) -> tuple[str, ...]:
        warnings = [_format_unread_warning(kind, count) for kind, count in self.unread_counts.items()]
        if self.has_struck_text:
            warnings.append(_("Struck-through text was left out."))
        if self.has_hidden_text:
            warnings.append(_("Hidden text was left out."))
        return tuple(warnings)


def _format_unread_warning(kind: UnreadKind, count: int) -> str:
    match kind:
        case "picture":
            return ngettext(
                "{count} picture was not read. If it shows text, run OCR on it.",
                "{count} pictures were not read. If they show text, run OCR on them.",
                count,
            )
        case "chart":
            return ngettext(
                "{count} chart or diagram was not read.", "{count} charts or diagrams were not read.", count
            )
        case "object":
            return ngettext(
                "{count} embedded object was not read.",
                "{count} embedded objects were not read.",
                count,
            )
        case "document":
            return _("A document embedded in this one was not read. Open it in Word and save it again.")
