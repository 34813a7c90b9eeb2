"""Fetching corpora, from git repositories that the tests make."""

import hashlib
import io
import json
import subprocess
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock

from smallprint.training.fetch import repository
from smallprint.training.fetch.__main__ import app
from smallprint.training.fetch.manifest import read_corpora

ROOT = Path(__file__).parents[2]
FEES, RULES = b"Fees are final.\n", b"We may change the rules.\n"


class Mirror:
    """Repositories, a list of sources and an output directory."""

    def __init__(self, root):
        self.base, self.sources, self.data = root / "my mirror", root / "sources", root / "data"
        self.sources.mkdir()
        self.corpora = ""

    def commit_files(self, name, files, links=()):
        directory = self.base / name
        directory.mkdir(parents=True, exist_ok=True)
        git = ["git", "-C", str(directory)]
        subprocess.run([*git, "init", "-q", "--bare", "-b", "main"], check=True)
        subprocess.run([*git, "config", "uploadpack.allowFilter", "true"], check=True)
        stream = b"commit refs/heads/main\ncommitter test <test@example.org> 0 +0000\ndata 0\n"
        stream += b"from refs/heads/main^0\ndeleteall\n" if (directory / "refs/heads/main").exists() else b""
        for path, content in files.items():
            mode = b"120000" if path in links else b"100644"
            stream += b"M %s inline %s\ndata %d\n%s\n" % (mode, path.encode(), len(content), content)
        subprocess.run([*git, "fast-import", "--quiet"], input=stream, check=True)
        return subprocess.check_output([*git, "rev-parse", "main"], text=True).strip()

    def add_corpus(self, corpus, files, commits=None, origin=(), weights=False):
        pins = ", ".join(f'"{name}" = "{commit}"' for name, commit in (commits or {}).items())
        self.corpora += f'[corpora."{corpus}"]\ncredit = "Test terms."\ncommits = {{ {pins} }}\n'
        self.corpora += "weights = true\n" * weights
        licences = '[licences]\n"lab/terms" = "CC0"\n"lab/more" = "none stated"\n'
        (self.sources / "corpora.toml").write_text(self.corpora + licences)
        rows = [["file", "blob", "sha256", *(["repository", "commit", "path"] if origin else [])]]
        for name, content in files.items():
            blob = hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()[:12]
            rows.append([name, blob, hashlib.sha256(content).hexdigest(), *origin])
        (self.sources / f"{corpus.replace('/', '-')}.tsv").write_text("\n".join(map("\t".join, rows)))

    def run_fetch(self, *options):
        arguments = [self.data, "--from", self.base, "--sources", self.sources, *options]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def read_fetched_files(self):
        paths = (path for path in self.data.rglob("*") if path.is_file())
        return {path.relative_to(self.data).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    return Mirror(tmp_path)


def build_zip(files):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


@pytest.mark.parametrize("digits", [7, 40])
def test_takes_the_pinned_commit_and_shows_the_licence(mirror, digits):
    pinned = mirror.commit_files("lab/terms", {"a.txt": FEES, "other.txt": RULES})
    mirror.commit_files("lab/terms", {"a.txt": b"Fees are refunded.\n"})
    mirror.add_corpus("terms", {"en/a.txt": FEES, "en/copy.txt": FEES}, {"lab/terms": pinned[:digits]})
    result = mirror.run_fetch()
    assert result.exit_code == 0
    assert "Licence of lab/terms: CC0" in result.stdout
    assert mirror.read_fetched_files() == {"terms/en/a.txt": FEES, "terms/en/copy.txt": FEES}
    assert [path.name for path in mirror.data.iterdir()] == ["terms"]


@pytest.mark.parametrize(
    "upstream",
    [
        {"deep/in/Größe und Name.md": FEES},
        {"a.txt": RULES, "second/a.txt": FEES},
        {"a.txt": FEES.replace(b"\n", b"\r\n")},
        {"broken.zip": b"PK", "data/ToS.zip": build_zip({"ToS/a.txt": FEES, "ToS/b.txt": RULES})},
        {"ToS.zip": build_zip({"../../a.txt": FEES})},
    ],
)
def test_finds_a_file_in_any_layout(mirror, tmp_path, upstream):
    mirror.commit_files("lab/terms", upstream)
    mirror.add_corpus("terms", {"a.txt": FEES}, {"lab/terms": "HEAD"})
    assert mirror.run_fetch().exit_code == 0
    assert list(tmp_path.rglob("a.txt")) == [mirror.data / "terms/a.txt"]
    assert mirror.read_fetched_files() == {"terms/a.txt": FEES}


def test_follows_no_link(mirror, tmp_path):
    (target := tmp_path / "private.txt").write_bytes(FEES)
    mirror.commit_files("lab/terms", {"a.txt": bytes(target)}, links=["a.txt"])
    mirror.add_corpus("terms", {"a.txt": FEES}, {"lab/terms": "HEAD"})
    assert mirror.run_fetch().exit_code == 1
    assert FEES not in mirror.read_fetched_files().values()


@pytest.mark.parametrize("pack", [lambda files: files, lambda files: {"all.zip": build_zip(files)}])
def test_reads_nothing_over_the_limit(mirror, monkeypatch, pack):
    monkeypatch.setattr(repository, "MAX_BYTES", 1000)
    mirror.commit_files("lab/terms", pack({"a.txt": FEES * 100}))
    mirror.add_corpus("terms", {"a.txt": FEES * 100}, {"lab/terms": "HEAD"})
    assert mirror.run_fetch().exit_code == 1


def test_a_changed_file_fails_its_corpus_alone(mirror):
    commits = {"lab/terms": mirror.commit_files("lab/terms", {"a.txt": FEES, "b.txt": b"Changed.\n"})}
    mirror.add_corpus("bad", {"a.txt": FEES, "b.txt": RULES}, commits, weights=True)
    mirror.add_corpus("good", {"a.txt": FEES}, commits)
    result = mirror.run_fetch()
    assert result.exit_code == 1
    assert "digest for b.txt" in result.stderr
    assert "The shipped weights need bad." in result.stderr
    assert not (mirror.data / "bad").exists()
    assert (mirror.data / "good/a.txt").read_bytes() == FEES


def test_resumes_without_the_repository_that_it_has_done(mirror):
    first = mirror.commit_files("lab/terms", {"a.txt": FEES})
    mirror.add_corpus("terms", {"a.txt": FEES, "b.txt": RULES}, {"lab/terms": first, "lab/more": "HEAD"})
    assert "lab/more at HEAD: " in mirror.run_fetch().stderr
    (mirror.base / "lab/terms").rename(mirror.base / "gone")
    (mirror.data / ".fetching/terms/files/b.txt").write_bytes(RULES[:5])
    (mirror.data / ".fetching/terms/files/unlisted.txt").write_bytes(RULES)
    mirror.commit_files("lab/more", {"b.txt": RULES})
    assert mirror.run_fetch().exit_code == 0
    assert mirror.read_fetched_files() == {"terms/a.txt": FEES, "terms/b.txt": RULES}


@pytest.mark.parametrize(("content", "code"), [(FEES, 0), (b"My notes.", 1)])
def test_an_existing_directory_is_only_verified(mirror, content, code):
    mirror.add_corpus("terms", {"a.txt": FEES}, {"lab/terms": "HEAD"})
    (mirror.data / "terms").mkdir(parents=True)
    (mirror.data / "terms/a.txt").write_bytes(content)
    result = mirror.run_fetch()
    assert (result.exit_code, "Fetching" in result.stderr) == (code, False)
    assert mirror.read_fetched_files() == {"terms/a.txt": content}


def test_one_run_at_a_time(mirror):
    mirror.add_corpus("terms", {"a.txt": FEES}, {"lab/terms": "HEAD"})
    with FileLock(mirror.data / ".fetching/terms/lock"):
        assert "Another run" in mirror.run_fetch().stderr


def test_choosing_corpora(mirror):
    commits = {"lab/terms": mirror.commit_files("lab/terms", {"a.txt": FEES})}
    for name in ("terms", "more/one", "more/two"):
        mirror.add_corpus(name, {"a.txt": FEES}, commits, weights=name == "terms")
    assert mirror.run_fetch("--licences").stdout.count("CC0") == 3
    assert "Choose from: terms, more/one" in mirror.run_fetch("mor").stderr
    assert not mirror.data.exists()
    mirror.run_fetch("--weights")
    assert set(mirror.read_fetched_files()) == {"terms/a.txt"}
    mirror.run_fetch("more")
    assert len(mirror.read_fetched_files()) == 3


def test_makes_the_tables_that_no_repository_holds(mirror):
    page, marked = b'<p class="oj-hd-date">4.7.2031</p>', b'<?CLG.MDFO ID="1" ACTIVE.DOC="32030R0001R(01)"?>'
    commit = mirror.commit_files("lab/more", {"Gym/Terms.md": FEES, "1": page, "2": marked, "3": RULES})
    mirror.add_corpus("documents/text", {"en/gym.md": FEES}, origin=("lab/more", commit, "Gym/Terms.md"))
    mirror.add_corpus("eu/xhtml-corrigenda", {"en/32030R0001R(01).xhtml": page}, {"lab/more": commit})
    mirror.add_corpus("eu/consolidated-formex", {"en/0.xml": marked}, {"lab/more": commit})
    mirror.add_corpus("eu/original-acts", {"en/32030R0001.xhtml": RULES}, {"lab/more": commit})
    assert mirror.run_fetch().exit_code == 0
    origin, triple = (
        mirror.read_fetched_files()[name].decode().splitlines()[1].split("\t")
        for name in ("documents/sources.tsv", "eu/triples.tsv")
    )
    assert origin == ["text/en/gym.md", "lab/more", commit, "Gym/Terms.md", "none stated"]
    assert triple[2] == "2031-07-04"
    assert triple[4:] == ["original-acts/en/32030R0001.xhtml", "consolidated-formex/en/0.xml", "1"]


@pytest.mark.parametrize(
    ("name", "commits", "message"),
    [
        ("../a.txt", {"lab/terms": "HEAD"}, "terms.tsv, line 2: '../a.txt' is not a path inside"),
        ("/a.txt", {"lab/terms": "HEAD"}, "is not a path inside"),
        ("a.txt", {"lab/terms": "--all"}, "is not OWNER/NAME at a commit"),
        ("a.txt", {"lab/unknown": "HEAD"}, "no licence is listed for lab/unknown"),
    ],
)
def test_a_faulty_list_is_refused(mirror, name, commits, message):
    mirror.add_corpus("terms", {name: FEES}, commits)
    result = mirror.run_fetch()
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_list_holds_every_document_that_the_weights_learn_from():
    corpora = [corpus for corpus in read_corpora(ROOT / "data/sources") if corpus.for_weights]
    listed = {f"{corpus.directory}/{file.name}": file.sha256 for corpus in corpora for file in corpus.files}
    unfair, topics, hosts = (
        (ROOT / "data" / name).read_text("utf-8").splitlines()
        for name in ("labels/training.jsonl", "topics/training.jsonl", "unusual/hosts.tsv")
    )
    assert all(
        listed[f"documents/{record['file']}"] == record["sha256"] for record in map(json.loads, unfair)
    )
    assert {json.loads(line)["file"] for line in topics} <= listed.keys()
    assert {line.split("\t")[3] for line in hosts if line.startswith("ranking")} <= listed.keys()
    assert all(source.commit != "HEAD" for corpus in corpora for source in corpus.sources)
