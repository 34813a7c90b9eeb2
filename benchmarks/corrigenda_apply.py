"""Applies the corrigenda of `eu/triples.tsv`, and checks the result against the consolidated texts.

    python -m benchmarks.corrigenda_apply DATA [--only FILE | --without FILE]

FILE lists CELEX numbers. An act's corrigenda are applied in the order of their dates. The consolidated
Formex is read here as plain text, not by the product, and only letters, digits and commas are compared.

A correction is confirmed if each of its changes, with the 60 characters on either side, occurs in the
consolidated text. That verifies the position as well as the words. Conversely, each passage that the
consolidated text marks as corrected must occur in the output. Each mismatch is printed.
"""

import argparse
import csv
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree

from smallprint.corrigenda import Act, Application, apply, draft, read_act

CONTEXT_LENGTH = 60


def normalize_text(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", text).casefold() if c.isalnum() or c == ",")


class ConsolidatedText:
    def __init__(self, path: Path, corrigendum: str) -> None:
        root = etree.parse(path, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
        etree.strip_elements(root, "FAM.COMP", "BIB.INSTANCE", with_tail=False)
        self.has_section = {
            "preamble": root.find(".//CONSID") is not None,
            "signature": root.find(".//PL.DATE") is not None,
        }
        self.notes = normalize_text(
            " ".join(text for note in root.iter("NOTE") for text in note.xpath(".//text()"))
        )
        etree.strip_elements(root, "NOTE", with_tail=False)
        self.text = normalize_text("".join(root.xpath("//text()")))
        marked: dict[str, list[str]] = {}
        open_marks: set[str] = set()
        for node in root.xpath("//text() | //processing-instruction()"):
            if isinstance(node, str):
                for mark in open_marks:
                    marked[mark].append(node)
            elif node.target == "CLG.MDFC":
                open_marks.discard(node.get("IDREF"))
            elif f'ACTIVE.DOC="{corrigendum}"' in (node.text or "") and node.get("ACTION") != "DELETED":
                marked[node.get("ID")] = []
                open_marks.add(node.get("ID"))
        self.marked = list(filter(None, (normalize_text("".join(texts)) for texts in marked.values())))


def mask_footnote_numbers(act: Act) -> str:
    """Return the text of `act` with spaces for footnote numbers, which a consolidated text renumbers."""
    text = list(act.text)
    for provision in act.root.walk():
        spans = [(provision.text_start + start, provision.text_start + end) for start, end in provision.calls]
        for start, end in [
            *spans,
            *[(provision.start, provision.text_start)] * (provision.kind == "footnote"),
        ]:
            text[start:end] = " " * (end - start)
    return "".join(text).replace("[image]", "       ")


def iter_changes(result: Application) -> Iterator[tuple[int, int, int]]:
    """Yield each change's correction index, and its offsets in the corrected text."""
    offset = 0
    for segment in result.redline:
        end = offset + (0 if segment.status == "removed" else len(segment.text))
        if segment.by is not None:
            yield segment.by, offset, end
        offset = end


def verify_change(
    act: Act, text: str, start: int, end: int, consolidated: ConsolidatedText
) -> tuple[str, str]:
    path = act.root.find_path(start) or act.root.find_path(start - 1)
    if not consolidated.has_section.get(path[0].kind, True):
        return "left out of the consolidated text", ""
    # The context stays inside the article, annex or footnote: a consolidated text omits text between them.
    units = [provision for provision in path if provision.kind in ("article", "recital", "footnote")]
    unit = units[-1] if units and units[-1].kind == "footnote" else (units or path)[0]
    before, after = normalize_text(text[unit.start : start]), normalize_text(text[end : unit.end])
    passage = before[-CONTEXT_LENGTH:] + normalize_text(text[start:end]) + after[:CONTEXT_LENGTH]
    is_found = passage in (consolidated.notes if unit.kind == "footnote" else consolidated.text)
    return "confirmed" if is_found else "disagrees", passage


def filter_last_corrigendum(result: Application) -> Application:
    """Return `result` restricted to the effects of its last corrigendum."""
    last = result.corrigenda[-1]
    earlier_count = sum(applied.corrigendum is not last for applied in result.applied)
    return replace(
        result,
        corrigenda=(last,),
        applied=result.applied[earlier_count:],
        unapplied=tuple(unapplied for unapplied in result.unapplied if unapplied.corrigendum is last),
        redline=tuple(
            replace(
                segment,
                by=None if segment.by is None or segment.by < earlier_count else segment.by - earlier_count,
            )
            for segment in result.redline
        ),
    )


def check_application(
    row: dict[str, str], result: Application, directory: Path, counts: Counter[str]
) -> None:
    name, text = f"{row['celex']} {row['lang']}", mask_footnote_numbers(result.act)
    consolidated = (
        ConsolidatedText(directory / row["consolidated"], row["celex"]) if row["consolidated"] else None
    )
    verdicts: list[set[str]] = [set() for _ in result.applied]
    for correction_index, start, end in iter_changes(result) if consolidated else ():
        verdict, passage = verify_change(result.act, text, start, end, consolidated)
        if verdict == "disagrees" and verdict not in verdicts[correction_index]:
            print(
                f"{name}: {result.applied[correction_index].correction.location}: "
                f"not in the consolidated text: {passage}"
            )
        verdicts[correction_index].add(verdict)
    for applied, verdict in zip(result.applied, verdicts, strict=True):
        form = "for/read" if applied.correction.old and applied.correction.new else "other"
        worst = next(
            (candidate for candidate in ("disagrees", "confirmed", *verdict) if candidate in verdict),
            "no consolidated text",
        )
        counts.update([f"{form}: all", f"{form}: applied", f"{form}: applied, {worst}"])
    for unapplied in result.unapplied:
        correction = unapplied.correction
        form = "for/read" if correction and correction.old and correction.new else "other"
        counts.update([f"{form}: all", f"{form}: {unapplied.cause}"])
        print(f"{name}: {correction.location if correction else unapplied.instruction}: {unapplied.reason}")
    normalized_output = normalize_text(text)
    for passage in consolidated.marked if consolidated else ():
        counts.update(
            ["marked passages: all", *["marked passages: in our text"] * (passage in normalized_output)]
        )
        if passage not in normalized_output:
            print(f"{name}: marked as corrected, and not in our text: {passage[:200]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", type=Path)
    parser.add_argument("--without", type=Path)
    arguments = parser.parse_args()
    celex_numbers = (
        (arguments.only or arguments.without).read_text().split()
        if arguments.only or arguments.without
        else []
    )
    directory = arguments.data / "eu"
    with (directory / "triples.tsv").open(encoding="utf-8") as file:
        rows = sorted(
            csv.DictReader(file, delimiter="\t"), key=lambda row: (row["original"], row["published"])
        )
    counts: Counter[str] = Counter()
    original = previous = None
    for row in rows:
        if not row["original"] or (row["celex"].partition("R(")[0] in celex_numbers) != bool(arguments.only):
            continue
        if original is None or original.source != str(directory / row["original"]):
            original, previous = read_act(directory / row["original"]), None
        cumulative = apply(
            original, *(previous.corrigenda if previous else ()), directory / row["corrigendum"]
        )
        act, result = previous.act if previous else original, filter_last_corrigendum(cumulative)
        check_application(row, result, directory, counts)
        counts["corrigenda: all"] += 1
        counts["corrigenda: change nothing a second time"] += not apply(
            result.act, *result.corrigenda
        ).applied
        counts["corrigenda: redrafted, and the draft gives the same text"] += draft(act, result.act).complete
        previous = cumulative
    print(*(f"{count:5} {name}" for name, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
