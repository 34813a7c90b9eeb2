"""The sentence-transformers baseline has its own environment, because transformers needs tokenizers < 1.0."""

import subprocess
import venv
from functools import cache
from pathlib import Path

_ENVIRONMENT_DIRECTORY = Path(__file__).parents[1] / "build" / "peer"
_REQUIREMENT = "sentence-transformers>=6.4"


@cache
def install_peer() -> Path:
    """Create the environment if it is missing, and return the path of its interpreter."""
    python = _ENVIRONMENT_DIRECTORY / "bin" / "python"
    if not python.exists():
        venv.create(_ENVIRONMENT_DIRECTORY, symlinks=True, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", _REQUIREMENT], check=True)
    return python


def download_peer_model(name: str) -> None:
    """Fill the hub cache, so that the timed run can be offline."""
    script = f"from sentence_transformers import SentenceTransformer; SentenceTransformer({name!r})"
    subprocess.run([install_peer(), "-c", script], check=True)
