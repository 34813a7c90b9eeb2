"""The local web page and its JSON API. Nothing of a request outlives its answer."""

# The defaults of `Settings`, here so that `--help` shows them without importing more.
MAX_UPLOAD, QUEUE = 50, 32
