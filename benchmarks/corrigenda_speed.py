"""`corrigenda analyse` at the paper's scale: 3,500 different corrections in 2,500 XHTML files.

The corrections are synthetic: random edits to sentences of acts, longer than the paper's 27 words a side.

python -m benchmarks.corrigenda_speed DATA
"""

import random
import resource
import sys
import tempfile
from html import escape
from pathlib import Path

from lxml import html

from benchmarks.speed import measure_process

FILE_COUNT, CORRECTION_COUNT = 2_500, 3_500
LOCATION_TEMPLATES = (
    "Article {}(2)",
    "Article {}(1), point (b)",
    "recital {}",
    "Annex II, Table {}",
    "footnote {}",
)


def write_corrigenda(data: Path, directory: Path) -> None:
    acts = sorted((data / "eu/original-acts/en").iterdir())
    texts = {" ".join(p.text_content().split()) for act in acts for p in html.parse(act).iter("p")}
    sentences = sorted(text for text in texts if 100 < len(text) < 400 and not set("‘’") & set(text))
    rng = random.Random(0)
    rng.shuffle(sentences)
    for number in range(FILE_COUNT):
        year = 2000 + number % 25
        lines = [
            f"3.5.{year} EN Official Journal of the European Union L 12/3",
            f"Corrigendum to Regulation (EU) No {number + 1}/{year} of 1 March {year} on trade",
            f"(Official Journal of the European Union L 10 of 2 March {year})",
        ]
        for index in range(number, CORRECTION_COUNT, FILE_COUNT):
            old = sentences[index % len(sentences)]
            new = old.split()
            for _ in range(rng.choice((1, 1, 2, 4))):
                position = rng.randrange(len(new))
                new[position : position + rng.randrange(3)] = rng.choice(sentences).split()[
                    3 : rng.randint(4, 7)
                ]
            location = rng.choice(LOCATION_TEMPLATES).format(rng.randint(1, 90))
            lines += [f"On page 4, {location}:", "for:", f"‘{old}’,", "read:", f"‘{' '.join(new)}’."]
        body = "".join(f"<p>{escape(line)}</p>" for line in lines)
        page = f'<html><head><meta charset="utf-8"/></head><body>{body}</body></html>'
        (directory / f"{number}.xhtml").write_text(page, encoding="utf-8")


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_corrigenda(data, directory)
        report, csv_path = directory / "report.html", directory / "corrections.csv"
        seconds, megabytes = measure_process(
            "-m", "smallprint", "corrigenda", "analyse", directory, "-o", report, "--csv", csv_path
        )
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{csv_path.read_bytes().count(b'.xhtml,'):,} rows, report {report.stat().st_size / 1e6:.1f} MB"
        )
        print(f"{seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU-s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
