"""A stand-in for four model APIs on loopback. It keeps each request, and answers with scripted tool calls."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ids = count()


class ModelApi(ThreadingHTTPServer):
    """`script` holds `(tool, arguments)` for the coming turns. An entry may be a function of the request's text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []  # only turns of a conversation: those for a title and the like offer no tools
        threading.Thread(target=self.serve_forever, daemon=True).start()


def text_of(request):
    """Every string in a request, as the model would see it."""
    if isinstance(request, dict | list):
        return "\n".join(filter(None, map(text_of, request.values() if isinstance(request, dict) else request)))
    return request if isinstance(request, str) else ""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((dialect for ending, dialect in _DIALECTS.items() if path.endswith(ending)), None)
        if dialect is None:
            self.send_error(404)
            return
        call = None
        if request.get("tools") or dialect is _openai_responses:
            self.server.requests.append(request)
            call = self.server.script.pop(0) if self.server.script else None  # then the model says "done"
            call = call(text_of(request)) if callable(call) else call
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(call, f"call_{next(_ids)}"):
            kind = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            self.wfile.write(f"{kind}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def _anthropic(call, id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    if call:
        block = {"type": "tool_use", "id": id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _openai_responses(call, id):
    if call is None:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": id, "name": call[0], "input": call[1]}
    else:
        namespace, name = call[0].split(".")
        item = {"type": "function_call", "call_id": id, "namespace": namespace, "name": name}
        item["arguments"] = json.dumps(call[1])
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def _openai_chat(call, id):
    delta = {"role": "assistant", "content": "done"}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}]}
    yield {"id": id, "choices": [{"index": 0, "delta": delta}]}
    yield {"id": id, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]}
    yield "[DONE]"


def _google(call, id):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_DIALECTS = {
    "/messages": _anthropic,
    "/responses": _openai_responses,
    "/chat/completions": _openai_chat,
    ":streamGenerateContent": _google,
}
