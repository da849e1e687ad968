import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gibbsvec import InputError, train
from gibbsvec.corpus import read_table
from gibbsvec.io import files


@pytest.fixture
def failing_server():
    """Sends half of what it promises. Then it hangs up, or under /stall/ falls silent."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = b"text\n" + b"some words\n" * 100
            body = gzip.compress(body) if ".gz" in self.path else body
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2])
            if self.path.startswith("/stall/"):
                finished.wait(5)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        finished.set()
        server.shutdown()


@pytest.mark.parametrize(("fault", "cause"), [("drop", "cut short"), ("stall", "sent nothing")])
@pytest.mark.parametrize(
    ("read", "name"),
    [(train, "a.txt"), (train, "a.txt.gz"), (train, "a.html"), (read_table, "a.csv")],
)
def test_a_url_that_drops_or_stalls(failing_server, monkeypatch, read, name, fault, cause):
    monkeypatch.setattr(files, "SECONDS_OF_SILENCE", 0.2 if fault == "stall" else 5)
    with pytest.raises(InputError, match=f"cannot read .*{name}: .*{cause}") as caught:
        read(f"{failing_server}/{fault}/{name}?key=secret")
    assert "secret" not in str(caught.value)
