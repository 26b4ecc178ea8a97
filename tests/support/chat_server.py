"""An OpenAI-compatible server on loopback, whose replies a test chooses."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.calls.append((self.headers, body))
        reply = self.server.answer(body["messages"][-1]["content"].rpartition("\n")[2])
        status, reply = reply if isinstance(reply, tuple) else (200, reply)
        data = json.dumps(completion(reply) if isinstance(reply, str) else reply).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.send_header("location", "/moved")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def chat_server(answer):
    """`answer` takes the text to translate. It gives a text or a body, perhaps after a status."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.calls = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
