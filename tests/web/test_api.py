"""The server and its API, over real connections on loopback."""

import json
import re
import socket
import tempfile
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import httpx
import pytest
from click.testing import CliRunner

import smallprint
from smallprint.cli import app
from smallprint.utils.progress import iter_with_progress
from smallprint.web.operations import OPERATIONS
from smallprint.web.settings import EXAMPLES

UNFAIR = "1. We may suspend your account at any time, for any reason.\n"
CORRIGENDA = sorted(f"corrigenda/{path.name}" for path in (EXAMPLES / "corrigenda").iterdir())
CALLS = {
    "review": [("document", "terms.md")],
    "compare": [("a", "gym-2024.md"), ("b", "gym-2025.md")],
    "project": [("source", "music-en.xml"), ("target", "music-de.md")],
    "corrigenda/analyse": [("corrigenda", name) for name in CORRIGENDA],
}


@pytest.fixture(scope="module")
def client(start_server):
    with httpx.Client(base_url=start_server(max_upload=3), timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture
def blocked_review(monkeypatch):
    """Reviews that count steps until they are let go."""
    go, review = threading.Event(), smallprint.review
    go.running = []

    def slow(document, **options):
        go.running.append(document)
        try:
            next(step for step in iter_with_progress(repeat(True), 9) if go.wait(0.01))
        finally:
            go.running.remove(document)
        return review(document, **options)

    monkeypatch.setattr(smallprint, "review", slow)
    yield go
    go.set()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def build_uploads(path):
    return [(field, (name, (EXAMPLES / name).read_bytes())) for field, name in CALLS[path]]


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.path)
def test_api_and_page_give_what_the_command_does(client, operation, monkeypatch):
    path = operation.path
    files = [EXAMPLES / name for _, name in CALLS[path]]
    monkeypatch.chdir(files[0].parent)
    command = CliRunner().invoke(app, [*path.split("/"), *(file.name for file in files), "--format", "json"])
    assert client.post(f"/api/{path}", files=build_uploads(path)).text == command.stdout
    operation.schema.model_validate_json(command.stdout)  # OpenAPI has every key, and no other.

    result = json.loads(client.post(f"/page/{path}", files=build_uploads(path)).text.split("\n")[-2])[
        "result"
    ]
    exported = {
        format: client.post(f"/page/{path}/export", json={"result": json.dumps(result), "format": format})
        for format in ("view", *operation.file_types)
    }
    assert exported["json"].text == command.stdout
    assert all(response.is_success and response.content for response in exported.values())


def test_text_and_options_in_json_a_form_or_the_query(client):
    fields = {"document": "These terms are governed by German law.", "country": "de", "lines": True}
    as_json = client.post("/api/review", json=fields).json()
    assert (as_json["source"], as_json["country"]) == ("<text>", "DE")
    assert as_json["sentences"][0]["unfair"][0]["level"] == 1
    assert client.post("/api/review", data=fields | {"lang": ""}).json() == as_json
    assert client.post("/api/review?format=csv", json=fields).content.startswith(b"\xef\xbb\xbfsource,")


def test_the_language_is_the_browsers_unless_chosen(client):
    german = {"Accept-Language": "de-AT,en;q=0.5"}
    assert '<html lang="de">' in client.get("/", headers=german).text
    assert '<html lang="pl">' in client.get("/?lang=pl", headers=german).text
    asked = {"document": UNFAIR, "format": "html"}
    assert '<html lang="de">' in client.post("/api/review", json=asked, headers=german).text
    assert '<html lang="it">' in client.post("/api/review?report_lang=it", json=asked, headers=german).text


@pytest.mark.parametrize(
    ("sent", "status", "words"),
    [
        ({"json": {}}, 422, "document: is required"),
        ({"json": {"document": UNFAIR, "contry": "DE"}}, 422, "contry: is not a field"),
        ({"json": {"document": 3}}, 422, "send a file, or text"),
        ({"json": {"document": UNFAIR, "country": "Narnia"}}, 422, "Unknown country"),
        ({"json": {"document": UNFAIR, "format": "pdf"}}, 422, "use html, docx"),
        ({"json": {"document": UNFAIR, "report_lang": "xx"}}, 422, "no reports in"),
        ({"data": {"document": UNFAIR, "corrections": "[{"}}, 422, "corrections"),
        ({"json": [UNFAIR]}, 400, "JSON object"),
        ({"content": "{", "headers": {"Content-Type": "application/json"}}, 400, "not JSON"),
        ({"content": "x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "boundary"),
        ({"content": UNFAIR}, 415, "multipart/form-data"),
        ({"files": {"document": ("a.txt", b"")}}, 422, "No legal text found"),
        ({"files": {"document": ("a.pdf", b"%PDF-1.7\n")}}, 422, "a.pdf: The PDF is truncated"),
        ({"headers": {"Host": "shop.example"}}, 403, "Host"),
        ({"headers": {"Host": "localhost.shop.example"}}, 403, "Host"),
        ({"headers": {"Origin": "https://shop.example"}}, 403, "Origin"),
        ({"headers": {"Origin": "http://127.0.0.1:1"}}, 403, "Origin"),
        ({"headers": {"Origin": "null"}}, 403, "Origin"),
        ({"files": {"document": b"x" * 3_000_000}}, 413, "limit of 3 MB"),
    ],
)
def test_refusals_say_why(client, sent, status, words):
    response = client.post("/api/review", **sent)
    assert response.status_code == status
    assert words in response.json()["error"]


@pytest.mark.parametrize("data", [b"", rb"{\rtf1 Words}"])
@pytest.mark.parametrize("path", ["/page/review", "/api/review"])
def test_why_a_file_was_not_read_is_in_the_browsers_language(client, path, data):
    def error(language):
        answer = client.post(path, files={"document": ("a.txt", data)}, headers={"Accept-Language": language})
        return json.loads(answer.text.splitlines()[-1])["error"]

    assert "a.txt: " in error("de")
    assert error("de").partition("a.txt: ")[2] != error("en").partition("a.txt: ")[2]


def test_a_client_that_is_still_sending_chunks_reads_the_refusal(client):
    chunks = repeat(b" " * 10**6, 30)
    request = urllib.request.Request(
        f"{client.base_url}api/review", chunks, {"Content-Type": "application/json"}
    )
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    assert refusal.value.code == 413
    assert "3 MB" in json.load(refusal.value)["error"]


def test_a_large_upload_never_touches_the_disk(client, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    page = f"<html><!--{'x' * 2_000_000}--><p>{UNFAIR}</p></html>"
    response = client.post("/api/review", files={"document": ("big.html", page.encode())})
    assert response.json()["text"] == UNFAIR.strip()
    assert response.headers["Cache-Control"] == "no-store"


def test_a_fault_is_logged_without_the_document(client, monkeypatch):
    logged = []
    monkeypatch.setattr(
        "logging.Logger.error", lambda self, message, *values: logged.append(message % values)
    )
    monkeypatch.setattr(smallprint, "review", lambda document, **options: int(document.text))
    response = client.post("/api/review", json={"document": UNFAIR})
    assert response.status_code == 500
    assert client.post("/page/review", json={"document": UNFAIR}).text.endswith(response.text)
    assert "ValueError" in logged[0]
    assert "suspend" not in str(logged)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("C:\\clients\\acme\\terms.txt", "terms-review.json"),
        ("../AGB für 2025; v2.txt", "AGB%20f%C3%BCr%202025%3B%20v2-review.json"),
        ("\u202ea*b?.txt", "ab-review.json"),
    ],
)
def test_downloads_are_named_safely(client, name, saved):
    response = client.post("/api/review", files={"document": (name, UNFAIR.encode())})
    assert response.headers["Content-Disposition"] == f"attachment; filename*=UTF-8''{saved}"


def test_twenty_at_once_are_served_and_one_more_is_refused(start_server, blocked_review):
    with httpx.Client(base_url=start_server(queue=20), timeout=120, trust_env=False) as client:
        texts = [f"We may end the contract after {days} days." for days in range(21)]
        with ThreadPoolExecutor(len(texts)) as pool:
            asked = [pool.submit(client.post, "/api/review", json={"document": text}) for text in texts]
            try:
                wait_until(lambda: any(request.done() for request in asked))
                assert client.get("/").is_success
            finally:
                blocked_review.set()
        answers = {text: request.result() for text, request in zip(texts, asked, strict=True)}
        (refusal,) = (answer for answer in answers.values() if not answer.is_success)
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "5")
        assert "queue of 20 is full" in refusal.json()["error"]
        assert sum(answer.json().get("text") == text for text, answer in answers.items()) == 20
        assert client.post("/api/review", json={"document": UNFAIR}).is_success


def test_progress_is_counted_and_leaving_stops_the_work(client, blocked_review):
    with client.stream("POST", "/page/review", json={"document": UNFAIR}) as response:
        states = map(json.loads, response.iter_lines())
        assert next(state for state in states if state.get("done"))["total"] == 9
    wait_until(lambda: not blocked_review.running)
    with pytest.raises(httpx.ReadTimeout):
        client.post("/api/review", json={"document": UNFAIR}, timeout=0.5)
    wait_until(lambda: not blocked_review.running)


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_name_no_other_host(client, path):
    response = client.get(path)
    links = re.findall(r'(?:src|href)="([^"#][^"]*)"', response.text)
    assert all(re.match(r"/(?!/)", link) and client.get(link).is_success for link in links)
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_openapi_is_typed(client):
    api = client.get("/openapi.json").json()
    assert set(api["paths"]) == {f"/api/{path}" for path in CALLS}
    assert set(re.findall(r'"\$ref": "([^"]+)"', json.dumps(api))) == {
        f"#/components/schemas/{name}" for name in api["components"]["schemas"]
    }
    assert api["components"]["schemas"]["Finding"]["properties"]["level"]["type"] == "integer"
    bodies = api["paths"]["/api/review"]["post"]["requestBody"]["content"]
    assert [body["schema"]["properties"]["document"].get("format") for body in bodies.values()] == [
        "binary",
        None,
    ]


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(app, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 2
    assert "is in use" in result.stderr
