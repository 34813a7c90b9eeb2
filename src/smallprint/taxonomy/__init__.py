"""Categories, reasons, provisions and topics, as data. Each TOML file documents its keys."""

import tomllib
from pathlib import Path
from typing import Any

DATA_DIRECTORY = Path(__file__).parent


def load_tables(path: str | Path) -> dict[str, Any]:
    """Parse the TOML file at `path`, relative to `DATA_DIRECTORY`."""
    return tomllib.loads((DATA_DIRECTORY / path).read_text("utf-8"))
