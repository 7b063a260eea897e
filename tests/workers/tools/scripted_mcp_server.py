"""An MCP server on stdio that misbehaves on request. Its argument is the protocol version that it speaks."""

import json
import os
import sys

VERSION = sys.argv[1]
MODERN = VERSION >= "2026"
cancelled = []


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def text(content):
    return {"content": [{"type": "text", "text": str(content)}]}


def perform(request_id, arguments):
    action = arguments["do"]
    if action == "crash":
        sys.exit("out of cheese")
    elif action == "ask":
        send(id="q", method=arguments["method"])
        send(id=request_id, result=text(sys.stdin.readline()))
    elif action == "garble":
        os.write(1, json.dumps({"id": request_id, "result": text("é")}, ensure_ascii=False).encode("latin-1") + b"\n")
    elif action == "reply":
        send(id=request_id, **arguments["with"])
    elif action != "ignore":
        send(id=request_id, result=text({"pid": os.getpid(), "cancelled": len(cancelled)}[action]))


print("A banner, against the rules", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    method, params = request["method"], request.get("params", {})
    if method == "notifications/cancelled":
        cancelled.append(params["requestId"])
    elif "id" not in request:
        continue
    elif MODERN and params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion") != VERSION:
        send(id=request["id"], error={"code": -32022, "message": f"only {VERSION} is spoken here"})
    elif method == "initialize":
        send(id=request["id"], result={"protocolVersion": VERSION, "capabilities": {"tools": {}}})
    elif method == "server/discover":
        send(id=request["id"], result={"supportedVersions": [VERSION], "capabilities": {"tools": {}}})
    else:
        perform(request["id"], params["arguments"])
