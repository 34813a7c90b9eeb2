"""Process setup that runs when the package is imported.

The build hook runs this file too, so it must parse on unsupported Python versions and import only the
standard library.
"""

import os
import sys
import warnings

REQUIRED_PYTHON = (3, 14)
"""ONNX Runtime has no build for a later version."""


def get_python_version_error() -> str:
    """Return instructions if this interpreter is unsupported, or an empty string if it is supported."""
    if tuple(sys.version_info[:2]) == REQUIRED_PYTHON:
        return ""
    required, actual = (".".join(map(str, version[:2])) for version in (REQUIRED_PYTHON, sys.version_info))
    return (
        f"smallprint requires Python {required}, but this is Python {actual}.\n"
        f"In a checkout, run scripts/install, which finds or downloads Python {required}.\n"
        "Elsewhere, install uv (pip install uv), then run:\n"
        f"    uv tool install --python {required} SOURCE\n"
        "where SOURCE is the path of the wheel or checkout, or git+URL."
    )


def check_python_version() -> None:
    """Exit without a traceback if this process is the command, and raise `ImportError` in other programs."""
    if message := get_python_version_error():
        is_command = os.path.basename(sys.argv[0]) in ("smallprint", "smallprint.exe", "-m")  # noqa: PTH119
        raise SystemExit(message) if is_command else ImportError(message)


def disable_telemetry() -> None:
    """Disable the telemetry of ONNX Runtime and the Hugging Face client, here and in child processes.

    Both read their variable once, on import. torch has no telemetry.
    """
    if runtime := sys.modules.get("onnxruntime"):
        runtime.disable_telemetry_events()
        if os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            warnings.warn(
                "onnxruntime was imported before smallprint, and has queued its own start-up event for "
                "upload to Microsoft. Further events are now disabled. To prevent that upload too, import "
                "smallprint first or set ORT_DISABLE_TELEMETRY=1.",
                RuntimeWarning,
                stacklevel=3,
            )
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
