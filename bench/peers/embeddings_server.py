"""Embeds every peer's queries with the product's embedder, behind OpenAI's interface."""

import base64
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from teamlore_deploy.ports import LOOPBACK
from teamlore_engine.embedding.embedder import Embedder


@contextmanager
def serving_embeddings(embedder: Embedder) -> Iterator[str]:
    """Yield the base URL. Nothing is cached, and passages are loaded with their saved vectors."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(_reply(embedder, request)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/v1"
        finally:
            server.shutdown()


def _reply(embedder: Embedder, request: dict) -> dict:
    texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
    vectors = embedder.embed_queries(texts).astype("<f4")
    if request.get("encoding_format") == "base64":
        encoded = [base64.b64encode(vector.tobytes()).decode() for vector in vectors]
    else:
        encoded = vectors.tolist()
    data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(encoded)]
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    return {"object": "list", "model": request["model"], "data": data, "usage": usage}
