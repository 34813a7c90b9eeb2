"""A category is added by data alone."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import smallprint

FIXTURES = Path(__file__).parents[1] / "fixtures/release-0.2.0"
CATEGORY = """
[fee]
name = "Refund charge"
topic = "payment"
levels = [2, 3]
reasons.general = "Refunds cost money."
"""
SOURCE = '[mt]\nnative_name = "Refund Act"\ntext_date = "2025"\n'
PROVISION = '[fee]\ncategories = ["fee"]\nreference = "7"\neffect = "assess"\n'
SCRIPT = """
import io, zipfile, smallprint
from smallprint import reports
from smallprint.reports.word import review_docx

review = smallprint.review("terms.md", model="model-format-2", country="MT")
outputs = {"docx": zipfile.ZipFile(io.BytesIO(review_docx(review))).read("word/comments.xml").decode()}
for name in ("text", "json", "jsonl", "csv", "html"):
    reports.write([review], reports.Format(name), stream := io.StringIO(), several=False)
    outputs[name] = " ".join(stream.getvalue().split())
for name, output in outputs.items():
    assert "Refunds cost money." in output, name
    assert name == "text" or "Refund Act 7" in output, name
    assert name.startswith("json") or "Refund charge" in output, name
"""


def test_a_category_added_as_data_is_in_every_report(tmp_path):
    package = shutil.copytree(Path(smallprint.__file__).parent, tmp_path / "smallprint")
    with (package / "taxonomy/categories.toml").open("a", encoding="utf-8") as file:
        file.write(CATEGORY)
    with (package / "taxonomy/sources.toml").open("a", encoding="utf-8") as file:
        file.write(SOURCE)
    (package / "taxonomy/provisions/mt.toml").write_text(PROVISION, "utf-8")
    shutil.copy(FIXTURES / "terms.md", tmp_path)
    with zipfile.ZipFile(FIXTURES / "models.zip") as archive:
        archive.extractall(tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, check=True)
