"""Detached processes give up on a receiver that never answers, and say so."""

import socket
import subprocess
import sys

import msgspec
import pytest
from agent import Agent, context
from waiting import eventually

from loopwarden import problems
from loopwarden.exports.dispatch import Shipment
from loopwarden.exports.news import News


@pytest.fixture
def silent():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


def recorded(user):
    return [problem for _, problem in problems.since(user.state, 0)]


def test_the_deadline_holds_whatever_timeout_is_set(user, silent):
    program = "from loopwarden.exports import exporter; exporter._DEADLINE = 2; exporter.main()"
    shipment = msgspec.json.encode(Shipment("otel", [News("signal", 1, "text", {})], str(user.state)))
    env = user.env | {"OTEL_EXPORTER_OTLP_ENDPOINT": silent, "OTEL_EXPORTER_OTLP_TIMEOUT": "9999"}
    subprocess.run([sys.executable, "-c", program], input=shipment, env=env, check=True, timeout=60)
    assert recorded(user) == ["the otel export gave up after 2 s: its receiver is slow"]


def test_our_own_hang_up_is_not_blamed_on_bb(user, silent, resident):
    user.configure(f"resident = {str(resident).lower()}")
    if not resident:
        (user.state / "no-resident").touch()
    Agent(user, BB_SERVER_URL=silent, BB_THREAD_ID="thr_a").prompt()
    assert eventually(lambda: recorded(user)) == ["a report did not reach BB: it gave no answer within 2 s"]


def test_a_destination_that_is_not_utf_8_costs_no_nudge(user, silent):
    agent = Agent(user, LOOPWARDEN_NOTIFY=silent.replace("http", "json") + "/\udcff")
    assert [bool(context(agent.fail())) for _ in range(3)] == [False, False, True]
    assert recorded(user)[0].startswith("the notify export could not start")
