"""Follow docs/training.md for French, Spanish and Dutch, and score it on model-labelled French terms.

python -m benchmarks.new_language DATA DIRECTORY

The texts, tags and models are written to DIRECTORY. No alignment link is corrected manually.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.transfer import COLUMNS, format_comparison
from benchmarks.unfair import predict_french_corpus
from smallprint.evaluation.metrics import list_unfair_categories
from smallprint.models.serialization import SHIPPED_MODEL_DIRECTORY

LANGUAGES = ("fr", "es", "nl")


def run_guide_commands(data: Path, output_directory: Path) -> None:
    def run_command(command: str) -> None:
        subprocess.run(
            [sys.executable, "-m", "smallprint", *command.split()], cwd=output_directory, check=True
        )

    for language in ("en", *LANGUAGES):
        (text_directory := output_directory / "texts" / language).mkdir(parents=True, exist_ok=True)
        for path in (data / "documents/parallel").glob(f"*/{language}.md"):
            if "privacy" not in path.parent.name:
                shutil.copyfile(path, text_directory / f"{path.parent.name}.md")
    run_command("tag texts/en -o english")
    for language in LANGUAGES:
        run_command(f"project english texts/{language} -o corpus/{language}")
    run_command("train corpus -o added --add --ignore u")  # Some of the texts underline with HTML.
    run_command("train corpus -o afresh --ignore u")


def main(data: Path, output_directory: Path) -> None:
    run_guide_commands(data, output_directory)
    models = {
        "Shipped": SHIPPED_MODEL_DIRECTORY,
        "With --add": output_directory / "added",
        "Afresh": output_directory / "afresh",
    }
    rows = {name: predict_french_corpus(data, model) for name, model in models.items()}
    expected = [list_unfair_categories(row.expected.levels) for row in rows["Shipped"]]
    companies = [row.expected.company for row in rows["Shipped"]]
    predicted = {name: [list_unfair_categories(row.levels) for row in rows[name]] for name in models}
    print(f"\n{sum(map(bool, expected))} of {len(expected)} sentences are unfair.\n")
    print(f"| Model | {' | '.join(COLUMNS)} |\n|---|{'---|' * len(COLUMNS)}")
    for name in models:
        print(f"| {name} | {format_comparison(expected, predicted[name], predicted['Shipped'], companies)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
