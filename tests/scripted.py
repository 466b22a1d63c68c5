"""An OpenAI-compatible server on loopback that replies as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    """A whole HTTP response, for errors and malformed completions."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return {"object": "chat.completion", "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}


def error(status, message, **headers):
    return Http(status, {"error": {"message": message}}, {k.replace("_", "-"): v for k, v in headers.items()})


def plan(sql, **fields):
    return {"plan": "", "sql": sql, "assumptions": [], "cannot_answer": "", **fields}


class ScriptedModel(ThreadingHTTPServer):
    """Each reply is a dict (sent as JSON content), a string (the content), an `Http`, or a function of the request's
    body that returns one of these. The last reply is repeated."""

    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers = [], []
        self.closing = threading.Event()
        self._replies, self._lock = [plan("")], threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def will_reply(self, *replies):
        self._replies = list(replies)

    def prompt(self, number=-1):
        """All the words of one request."""
        return "\n".join(message["content"] for message in self.requests[number]["messages"])

    def stall(self, _body):
        """A reply that never comes."""
        self.closing.wait(60)
        return Http(500)

    def answer(self, body, headers):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            reply = self._replies.pop(0) if self._replies[1:] else self._replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Http):
            return reply
        return Http(200, completion(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)))

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(body, {k.lower(): v for k, v in self.headers.items()} | {"path": self.path})
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
