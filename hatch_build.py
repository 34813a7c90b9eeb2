"""Stops an installation on an unsupported Python with instructions, before dependencies are resolved."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class PythonVersionHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        environment = runpy.run_path(str(Path(self.root, "src", "smallprint", "environment.py")))
        if message := environment["get_python_version_error"]():
            raise SystemExit(message)
