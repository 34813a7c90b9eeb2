"""The 25 classes. docs/corrigenda.md defines them."""

from smallprint.i18n import N_, _

AREAS = {
    N_("Structure"): {
        "heading": N_("Title or heading"),
        "preamble": N_("Preamble"),
        "annex": N_("Annex"),
        "table": N_("Table or form"),
        "footnote": N_("Footnote"),
        "numbering": N_("Numbering"),
        "provision": N_("Whole provision"),
        "whole-act": N_("Whole act"),
    },
    N_("Temporal"): {
        "act-date": N_("Date of an act"),
        "effective-date": N_("Date of effect"),
        "period": N_("Period of time"),
    },
    N_("Qualified text"): {
        "definition": N_("Definition"),
        "amendment": N_("Amending text"),
        "internal-reference": N_("Internal reference"),
        "external-reference": N_("Reference to another act"),
        "obligation": N_("Obligation or negation"),
        "wording": N_("Wording"),
    },
    N_("Entities"): {
        "name": N_("Person or body"),
        "place": N_("Place or language"),
        "number": N_("Amount or code"),
        "formula": N_("Formula"),
    },
    N_("Presentation"): {
        "grammar": N_("Spelling and grammar"),
        "punctuation": N_("Punctuation"),
        "image": N_("Image"),
        "publication": N_("Publication details"),
    },
}
CLASSES = {name: title for classes in AREAS.values() for name, title in classes.items()}
LOCATION_CLASSES = frozenset({"heading", "preamble", "annex", "table", "footnote", "definition", "amendment"})
"""The classes that give the location of an error. The others give its type."""


def get_class_title(name: str) -> str:
    """Return the translated title of a built-in class, or `name` for a custom one."""
    return _(CLASSES[name]) if name in CLASSES else name


def get_class_area(name: str) -> str:
    return next((_(area) for area, classes in AREAS.items() if name in classes), _("Your classes"))
