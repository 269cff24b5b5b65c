"""A scripted model behind the Messages API on loopback, and a bare environment to call it from."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def bare_environment(home, url):
    return {
        "HOME": str(home),
        "PATH": os.defpath,
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "ANTHROPIC_API_BASE": url,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        "MSWEA_COST_TRACKING": "ignore_errors",
        "HF_HUB_OFFLINE": "1",
        "LANGSMITH_TRACING": "false",
        "OTEL_SDK_DISABLED": "true",
    }


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(text_of(block.get("text") or block.get("content") or "") for block in content)


def results_in(request):
    blocks = [
        b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]
    ]
    return [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]


def _events(message):
    [block] = message["content"]
    if block["type"] == "text":
        start, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        start = {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": {**block, **start}}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": message["stop_reason"]}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}


def _message(call, number):
    block = {"type": "text", "text": call or "done"}
    if isinstance(call, tuple):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": call[1]}
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [block],
        "stop_reason": "tool_use" if isinstance(call, tuple) else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


@contextmanager
def mock_model(script):
    """Gives its URL and the requests that it got. `script(request)` is a call, words or None."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            is_step = "count_tokens" not in self.path
            requests.extend([request] * is_step)
            message = _message(script(request) if is_step else None, len(requests))
            stream = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(message))
            body = "".join(stream) if request.get("stream") else json.dumps(message)
            self.send_response(200)
            kind = "text/event-stream" if request.get("stream") else "application/json"
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
