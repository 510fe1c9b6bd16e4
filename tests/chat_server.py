"""A scriptable chat-completions server on loopback, and the bodies that it sends."""

import json
import math
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def entry(token, candidates=None, **extra):
    """A scored position. `candidates` maps tokens to logprobs."""
    candidates = candidates or {token: -0.01}
    top = [{"token": text, "logprob": logprob} for text, logprob in candidates.items()]
    return {"token": token, "logprob": candidates.get(token, -0.01), "top_logprobs": top, **extra}


def completion(text, tokens=None, finish="stop", usage=None, **message):
    choice = {
        "message": {"role": "assistant", "content": text, **message},
        "logprobs": tokens and {"content": tokens},
        "finish_reason": finish,
    }
    return {
        "model": "served-model",
        "choices": [choice],
        "usage": usage or {"prompt_tokens": 100, "completion_tokens": 1},
    }


def planted_share(messages):
    """The probability of option 1: a function of the prompt, so that each answer can be traced to its persona."""
    return (1 + zlib.crc32("".join(m["content"] for m in messages).encode()) % 400) / 1000


def planted_answer(body):
    share = planted_share(body["messages"])
    return completion("2", [entry("2", {"2": math.log(1 - share), "1": math.log(share)})])


class QuietServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        self.address = f"http://127.0.0.1:{self.server_port}"
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose in these tests."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, status, content, headers=()):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            with suppress(OSError):
                self.wfile.write(content)

    def log_message(self, *_):
        pass


class ChatServer(QuietServer):
    """`script(body, n)` answers the nth request with a body, (status, body, headers), or a function of the handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ChatHandler)
        self.bodies, self.headers, self.lock = [], [], threading.Lock()
        self.script = lambda body, n: planted_answer(body)

    @property
    def route(self):
        return {"model": "test-model", "base_url": f"{self.address}/v1"}


class _ChatHandler(Handler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.bodies.append(body)
            self.server.headers.append(self.headers)
            n = len(self.server.bodies)
        result = self.server.script(body, n)
        if callable(result):
            result(self)
        else:
            self.reply(*result if isinstance(result, tuple) else (200, result))


class _Files(Handler):
    def do_GET(self):
        content = self.server.files.get(self.path)
        if content is None:
            return self.reply(404, b"")
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            first, last = map(int, span.groups())
            self.server.sent += last + 1 - first
            return self.reply(206, content[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(content)}"})
        self.server.sent += len(content) * (self.command == "GET")
        self.reply(200, content, {"Accept-Ranges": "bytes"})

    do_HEAD = do_GET


class FileServer(QuietServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Files)
        self.files, self.sent = {}, 0
