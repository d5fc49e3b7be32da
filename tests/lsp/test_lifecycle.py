import json
import re
import subprocess
import sys


def test_requests_out_of_turn_get_the_errors_of_the_protocol():
    where = {"textDocument": {"uri": "file:///a.yaml"}, "position": {"line": 0, "character": 0}}
    messages = [
        {"id": 1, "method": "textDocument/hover", "params": where},
        {"id": 2, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 3, "method": "shutdown"},
        {"id": 4, "method": "textDocument/hover", "params": where},
        {"method": "exit"},
    ]
    bodies = (json.dumps({"jsonrpc": "2.0"} | message) for message in messages)
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    command = [sys.executable, "-m", "auditor", "lsp"]
    done = subprocess.run(command, input=sent.encode(), capture_output=True)
    answers = map(json.loads, re.split(rb"(?:Content-.*\r\n)+\r\n", done.stdout)[1:])
    errors = {answer["id"]: answer.get("error", {}).get("code") for answer in answers}
    assert errors == {1: -32002, 2: None, 3: None, 4: -32600}
    assert (done.returncode, done.stderr) == (0, b"")
