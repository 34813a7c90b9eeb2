"""An analysis as one JSON object."""

from dataclasses import asdict
from typing import TextIO

from smallprint.corrigenda.analysing.results import Analysis, AnalysisEntry
from smallprint.text.sanitization import dump_safe_json


def write_json(analysis: Analysis, stream: TextIO) -> None:
    result = {
        "schema": 1,
        "corrections": [serialize_entry(entry) for entry in analysis.entries],
        "classes": dict(analysis.classes.most_common()),
        "clusters": [asdict(cluster) for cluster in analysis.clusters],
        "quoting": analysis.quoting and asdict(analysis.quoting),
        "quoting_by_provision": {name: asdict(q) for name, q in analysis.quoting_by_provision.items()},
        "advice": [asdict(advice) for advice in analysis.advice],
        "failures": [asdict(failure) for failure in analysis.failures],
        **{
            key: [{"source": c.source, "text": text} for c in analysis.corrigenda for text in getattr(c, key)]
            for key in ("not_understood", "warnings")
        },
    }
    print(dump_safe_json(result), file=stream)


def serialize_entry(entry: AnalysisEntry) -> dict[str, object]:
    correction, corrigendum = entry.correction, entry.corrigendum
    return {
        "source": corrigendum.source,
        "index": entry.index,
        "location": correction.location,
        "action": correction.action,
        "old": correction.old,
        "new": correction.new,
        "classes": correction.classes,
        "cluster": entry.cluster,
        "language": corrigendum.language,
        "year": entry.year,
        "act": corrigendum.act.celex,
        "act_type": entry.act_type,
        "act_year": corrigendum.act.year,
        "provision": entry.provision,
        "similarity": entry.similarity and round(entry.similarity, 4),
        "quoted_words": entry.quoted_words,
        "changed_words": entry.changed_words,
        "x": entry.point[0],
        "y": entry.point[1],
    }
