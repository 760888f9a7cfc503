"""An error inside a result that counts as a success."""

import json

import pytest
from scenario import cases, shell, tool

from loopwarden import assess
from loopwarden.decoding.neutral import neutral
from loopwarden.decoding.results import completed
from loopwarden.decoding.tools import describe
from loopwarden.engine.observing.parsed import ParsedCall, ParsedResult


def answer(body, name="mcp__shop__order", is_error=False, **arguments):
    text = body if isinstance(body, str) else json.dumps(body)
    call = completed(describe(name, arguments), text, is_error=is_error)
    return ParsedResult(ParsedCall(neutral(call))).assessment


def blocks(body):
    return [{"type": "text", "text": json.dumps(body)}]


ERRORS = [
    {"error": "the till is closed"},
    {"error": {"type": "closed", "message": "the till is closed"}, "request_id": "r1"},
    {"error": True, "message": "the till is closed"},
    {"ok": False, "reason": "the till is closed"},
    {"Success": False, "Message": "the till is closed"},
    {"status": "error", "detail": "the till is closed"},
    {"statusCode": 409, "message": "the till is closed"},
    {"code": 403, "msg": "the till is closed", "data": None},
    {"data": {"order": None}, "errors": [{"message": "the till is closed", "locations": [{"line": 1}]}]},
    {"errors": {"till": ["the till is closed"]}},
    {"jsonrpc": "2.0", "id": 7, "error": {"code": -32000, "message": "the till is closed"}},
    {"jsonrpc": "2.0", "result": {"isError": True, "content": [{"type": "text", "text": "the till is closed"}]}},
    {"content": blocks({"error": "the till is closed"}), "isError": False},
    blocks({"ok": False, "error": "the till is closed"}),
    {"detail": "Forbidden: the till is closed"},
    "<tool_use_error>the till is closed</tool_use_error>",
    "MCP error -32000: the till is closed",
]
NO_ERRORS = [
    {"error": None, "id": 3},
    {"error": "", "errors": []},
    {"error": "none"},
    {"error": 0.03, "epoch": 4},
    {"errors": 2, "warnings": 5},
    {"ok": True, "errors": ["row 3 was skipped"]},
    {"data": {"order": {"id": 1}}, "errors": [{"message": "no price"}]},
    {"total": 1, "errors": [{"message": "disk full"}]},
    {"level": "warn", "error": "disk full"},
    {"id": 4, "status": "failed", "created_at": "2026-01-01"},
    {"code": 404, "name": "Room on the fourth floor"},
    {"message": "Removed 3 invalid rows"},
    {"path": "en.json", "content": '{"error": "Something went wrong"}'},
    {"items": [{"error": "disk full"}]},
    [{"error": "disk full"}],
    '{"error": "disk full"}\n{"error": "disk still full"}',
    '{"error": "cut off',
    "[" * 20_000,
]


@pytest.mark.parametrize("is_error", [False, None])
@pytest.mark.parametrize("body", ERRORS)
def test_a_body_that_states_an_error(body, is_error):
    assessment = answer(body, is_error=is_error)
    assert assessment.outcome == "failed"
    assert "the till is closed" in assessment.headline


@pytest.mark.parametrize("body", NO_ERRORS, ids=lambda body: str(body)[:40])
def test_a_body_that_only_mentions_one(body):
    assert answer(body).outcome == "passed"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("Read", {"file_path": "a.json"}), ("Bash", {"command": "cat a.json"}), ("mcp__ide__get_errors", {})],
)
def test_what_is_shown_on_request_is_no_failure(name, arguments):
    assert answer({"error": "Something went wrong"}, name, **arguments).outcome == "passed"


def test_ids_and_echoed_arguments_are_no_part_of_the_failure():
    def refusal(day, serial, rule="is no date"):
        message = f"'{day}' {rule} (request id: Zq{serial}xKp)"
        return answer({"ok": False, "error": message, "ray": f"x{serial}", "input": day}, day=day).fingerprint

    assert refusal("3/4", 1) == refusal("March 4", 2) == refusal("today", 3) != refusal("3/4", 1, "is a holiday")


def test_another_absent_name_is_another_failure():
    first, second = (answer({"error": f"'{name}' not found"}, user=name) for name in ("ann", "bo"))
    assert first.fingerprint != second.fingerprint


def test_other_arguments_that_meet_one_refusal_are_a_loop():
    calls = (tool("order", json.dumps({"code": 403, "msg": "no access", "trace": n}), size=n) for n in range(3))
    assert cases(*calls) == [("same-error", 3, "open")]


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("curl -s localhost/a | jq .", '{\n  "error": "bad key"\n}', "failed"),
        ("curl localhost/a", '  % Total\n100  20\n{"ok":false,"pad":"' + "x" * 2000 + '"}', "failed"),
        ("gh api graphql -f query=x | head", '{"errors":[{"message":"no such field"}]}', "failed"),
        ("curl -i localhost/a", "HTTP/1.1 500 Oops\r\nDate: now\r\n\r\n<html>", "failed"),
        ("curl -so /dev/null -w '%{http_code}' localhost/a", "502", "failed"),
        ("curl -so /dev/null -w '%{http_code} %{size_download}' localhost/a", "200 512", "passed"),
        ("curl -iL localhost/a", "HTTP/1.1 401 Who\r\n\r\nHTTP/1.1 200 OK\r\n\r\nhello", "passed"),
        ("curl -s localhost/count", "404", "passed"),
        ("curl -i localhost/open; curl -i localhost/shut", "HTTP/1.1 200 OK\n\nHTTP/1.1 403 No", "passed"),
        ("for p in a b; do curl -I localhost/$p; done", "HTTP/1.1 200 OK\n\nHTTP/1.1 404 No", "passed"),
        ("./shop order --json", '{"ok": false, "error": "sold out"}', "failed"),
        ("python -m json.tool en.json", '{"error": "Something went wrong"}', "passed"),
        ("cat response.txt", 'HTTP/1.1 500 Oops\n\n{"error": "old"}', "passed"),
    ],
    ids=lambda value: value[:30],
)
def test_a_response_at_exit_0(command, output, outcome):
    assert assess(command, output, 0).outcome == outcome


def test_a_bare_status_is_one_failure_only_at_one_address():
    def head(path):
        return shell(f"curl -sI https://shop.test/{path}", "HTTP/2 404\r\n")

    assert cases(head("a"), head("b"), head("c")) == []
    assert cases(head("a"), head("a"), head("a")) == [("retry", 3, "open")]
