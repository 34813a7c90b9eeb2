"""Reads the small print of legal texts, on your own machine. `__init__.pyi` lists the public names."""

from smallprint.environment import check_python_version, disable_telemetry

check_python_version()
disable_telemetry()

import lazy_loader  # noqa: E402

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
