"""Serialization of a result as compressed JSON, for the queue of completed results and the journal."""

import json
import zlib

from smallprint.errors import Failure
from smallprint.pipeline.results import Review
from smallprint.reports.json import from_dict, to_dict


def serialize_result(result: Review | Failure) -> bytes:
    return zlib.compress(json.dumps(to_dict(result)).encode(), level=1)


def deserialize_result(data: bytes) -> Review | Failure:
    return from_dict(json.loads(zlib.decompress(data)))
