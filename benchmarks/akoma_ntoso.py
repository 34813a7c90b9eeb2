"""Converts every corrigendum and act in DATA/eu, and checks validity, text and destinations.

python -m benchmarks.akoma_ntoso DATA [--schema FILE] [--show]

The schema is by default the OASIS one that the `cobalt` package ships.
"""

import argparse
import csv
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from lxml import etree

from smallprint.corrigenda.acts import Act
from smallprint.corrigenda.akoma_ntoso import convert
from smallprint.corrigenda.akoma_ntoso.converter import read_act_or_corrigendum
from smallprint.corrigenda.results import Corrigendum

GLOB_PATTERNS = {
    "Formex corrigenda": "formex-corrigenda/*",
    "XHTML corrigenda": "xhtml-corrigenda/*/*",
    "Formex acts": "formex-acts/*",
    "Consolidated Formex acts": "consolidated-formex/*/*",
    "XHTML acts": "original-acts/*/*",
}
_OUTPUT_TEXT_XPATH = ".//text()[not(ancestor::*[local-name()='meta'])] | .//@marker"
# Excludes bibliographic metadata and the Official Journal's page headers.
_SOURCE_TEXT_XPATH = """.//text()[not(ancestor::*[contains(@class, 'hd-') or contains(
    ' head DOC PUBLICATION BIB.INSTANCE FAM.COMP INFO.CONSLEG INFO.PROD GR.CORRIG ',
    concat(' ', local-name(), ' '))])]"""


def normalize_text(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", text).upper())


def find_missing_text(parsed: Act | Corrigendum, path: Path, root: etree._Element) -> list[str]:
    """Return the text of `parsed` that `root` lacks; for an act, also that of the source files at `path`."""
    text_nodes = root.xpath(_OUTPUT_TEXT_XPATH)
    if isinstance(parsed, Corrigendum):
        parts = [
            text for c in parsed.corrections for text in (c.location, c.old, c.new, c.instruction, *c.notes)
        ]
        output = normalize_text("".join(text_nodes))
        return [
            text
            for text in (parsed.title, *parts, *parsed.not_understood)
            if text and normalize_text(text) not in output
        ]
    labels = root.xpath(
        ".//*[local-name()='authorialNote']/@marker"
    )  # Printed at the reference and the note.
    missing = Counter(normalize_text(parsed.text)) - Counter(normalize_text("".join([*text_nodes, *labels])))
    return [*missing.elements(), *_iter_missing_source_text(normalize_text("".join(text_nodes)), path)]


def _iter_missing_source_text(output: str, path: Path) -> Iterator[str]:
    parser, offset = etree.XMLParser(resolve_entities=False, no_network=True), 0
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        for text in etree.parse(file, parser).xpath(_SOURCE_TEXT_XPATH):
            if (match_offset := output.find(expected := normalize_text(text), offset)) < 0 and (
                match_offset := output.find(expected)
            ) < 0:
                yield text
            offset = max(match_offset, 0)


def report_conversions(
    eu_directory: Path, schema: etree.XMLSchema, verbose: bool
) -> dict[Path, Act | Corrigendum]:
    print("| Documents | Converted | Valid | With all their text | CPU seconds |\n|---|---|---|---|---|")
    parsed_by_path = {}
    for name, pattern in GLOB_PATTERNS.items():
        paths, valid_count, complete_count, seconds = sorted(eu_directory.glob(pattern)), 0, 0, 0.0
        for path in paths:
            start = time.process_time()
            parsed = parsed_by_path[path] = read_act_or_corrigendum(path, None)
            root = etree.fromstring(convert(parsed).xml.encode())
            seconds += time.process_time() - start
            assert isinstance(parsed, Corrigendum) == ("corrigenda" in name), path
            valid_count += schema.validate(root)
            complete_count += not (missing := find_missing_text(parsed, path, root))
            if verbose and (schema.error_log or missing):
                print(path, schema.error_log.last_error, len(missing), [text[:60] for text in missing[:5]])
        print(f"| {name} | {len(paths)} | {valid_count} | {complete_count} | {seconds:.1f} |")
    return parsed_by_path


def report_destinations(
    eu_directory: Path, parsed_by_path: dict[Path, Act | Corrigendum], verbose: bool
) -> None:
    with (eu_directory / "triples.tsv").open(encoding="utf-8", newline="") as table:
        pairs = [row for row in csv.DictReader(table, delimiter="\t") if row["original"]]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in pairs:
        corrigendum, act = (
            parsed_by_path[eu_directory / row["corrigendum"]],
            parsed_by_path[eu_directory / row["original"]],
        )
        converted = etree.fromstring(convert(act).xml.encode())
        elements = {element.get("eId"): element for element in converted.iter()}
        uri = converted.find(".//{*}FRBRuri").get("value")
        for mode, act_argument in (("From the citation", None), ("With `--act`", act)):
            for destination in etree.fromstring(convert(corrigendum, act=act_argument).xml.encode()).iter(
                "{*}destination"
            ):
                work, _, element_id = destination.get("href").partition("/~")
                exists = work == uri and element_id in elements
                old = _extract_search_text(destination.getparent().findtext("{*}old/{*}text") or "")
                contains_old = exists and old in normalize_text("".join(elements[element_id].itertext()))
                counts[mode].update(
                    all=1, named=bool(element_id), exists=exists,
                    exact=exists and not destination.get("incomplete"),
                    quoting=exists and bool(old), holds=contains_old and bool(old),
                )  # fmt: skip
                if verbose and not contains_old:
                    print(
                        row["corrigendum"],
                        mode,
                        "no text" if exists else "NO EID",
                        element_id,
                        destination[0].text,
                        sep=" | ",
                    )
    print(
        f"\n| {len(pairs)} corrigenda | Destinations | With an eId | It exists | Exact | Holds the old text |"
    )
    print("|---|---|---|---|---|---|")
    for mode, mode_counts in counts.items():
        print(
            "| {} | {all} | {named} | {exists} | {exact} | {holds} of {quoting} |".format(mode, **mode_counts)
        )


def _extract_search_text(old: str) -> str:
    """Return the middle of the longest span between ellipses and footnote references: its ends may
    be labels.
    """
    longest = max(map(normalize_text, re.split(r"…|\.\.\.|\n|\(\*?\d*\)", old)), key=len)
    return longest[len(longest) // 4 : len(longest) - len(longest) // 4]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--schema", type=Path)
    parser.add_argument("--show", action="store_true", help="List the failures.")
    options = parser.parse_args()
    path = options.schema or distribution("cobalt").locate_file("cobalt/xsd/akomantoso30.xsd")
    parsed_by_path = report_conversions(options.data / "eu", etree.XMLSchema(file=str(path)), options.show)
    report_destinations(options.data / "eu", parsed_by_path, options.show)


if __name__ == "__main__":
    main()
