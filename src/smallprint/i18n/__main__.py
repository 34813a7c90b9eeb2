"""`python -m smallprint.i18n [xx...]`: update every catalogue, and start those that are named."""

import sys

from babel import localedata

from smallprint.i18n.active import ENGLISH, list_report_languages
from smallprint.i18n.extraction import extract_messages, list_untranslated, update_catalogue

for code in sys.argv[1:]:
    if not (code.isalpha() and code.islower() and localedata.exists(code)):
        sys.exit(f"Unknown language {code!r}: give an ISO 639-1 code, such as es.")

template = extract_messages()
for language in sorted({*list_report_languages(), *sys.argv[1:]} - {ENGLISH}):
    missing = list_untranslated(update_catalogue(language, template), template)
    print(f"{language}.po: {len(missing)} of {len(template)} messages to translate")
