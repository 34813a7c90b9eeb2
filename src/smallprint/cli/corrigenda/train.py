"""`smallprint corrigenda train`."""

from pathlib import Path

from click import argument, command

from smallprint.cli import options
from smallprint.cli.output import detect_closed_pipe, handle_errors, print_message

_MIN_RELIABLE_ROWS = 10


@command
@argument("csv", type=options.INPUT, help="From 'corrigenda analyse', with your classes.")
@options.output(required=True, metavar="DIR", help="Save the model in this folder.")
def train(csv: Path, output: Path) -> None:
    """Learn your corrected labels and your own classes. Use the model with --model DIR."""
    from difflib import get_close_matches

    from smallprint.corrigenda.classifying import training
    from smallprint.corrigenda.classifying.classes import CLASSES
    from smallprint.text.sanitization import sanitize_text

    with handle_errors(output), detect_closed_pipe():
        result = training.train(csv, output)
        print(f"Labelled rows: {result.rows:,}")
        print(f"Rows that differ from the built-in classes: {result.corrected:,}")
        print(f"Rows that the model reproduces: {result.reproduced:,}")
        for name, count in result.own_classes.items():
            print(sanitize_text(f"New class '{name}': {count:,}"))
            if similar_names := get_close_matches(name, CLASSES, 1, 0.8):
                print_message(f"'{name}' was learnt as a new class. Did you mean '{similar_names[0]}'?")
            elif count < _MIN_RELIABLE_ROWS:
                print_message(
                    f"With fewer than {_MIN_RELIABLE_ROWS} rows, "
                    f"'{name}' will seldom be found in other corrections."
                )
        print(sanitize_text(f"Use it with: --model {output}"), flush=True)
