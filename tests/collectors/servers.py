"""HTTP servers of a test's own, and what the tests of metric sources share."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.harness.runs import ok, spec_text, unique


@dataclass
class Asked:
    path: str
    params: dict[str, str]
    headers: Message


@contextmanager
def serving(answer):
    """`answer` turns an `Asked` into a status, headers and a body. The server has `url` and `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            server.asked.append(asked := Asked(url.path, dict(parse_qsl(url.query)), self.headers))
            status, headers, body = answer(asked)
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body.encode())}.items():
                self.send_header(name, str(value))
            self.end_headers()
            with suppress(ConnectionError):  # a collector may be stopped in the middle of a scrape
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def refusing():
    """The URL of a port that refuses connections, and that nobody else can take meanwhile."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def save_key(api, value, address, **more):
    name = unique("key")
    ok(api.put(f"/secrets/{name}", json={"value": value, "address": address, **more}))
    return name


def refusal(api, body="measure: [{run: 'true'}]", **request):
    """The one problem for which a run is refused."""
    reply = api.post("/runs", json={"spec": spec_text(body), "hosts": {"": "local"}, **request})
    assert reply.status_code == 422, reply.text
    (problem,) = reply.json()["problems"]
    return f"{problem['field']}: {problem['message']}"


def of_kind(measurements, kind):
    return {each["metric"]: each for each in measurements if each["kind"] == kind}


def warnings(trial):
    return "\n".join(each["message"] for each in trial["warnings"])
