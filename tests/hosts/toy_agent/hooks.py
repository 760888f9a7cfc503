from loopwarden.decoding.results import completed
from loopwarden.hosts.command_hooks import call_from, event_of
from loopwarden.hosts.spec import Hooks

EVENTS = {"Ran": "after"}


def decode(payload, environment):
    event = event_of(payload, EVENTS)
    event.takes_context = True
    event.results = [completed(call_from(payload, event.cwd), payload["printed"], exit_code=payload["status"])]
    return event


def encode(event, reply):
    return {"whisper": reply.context}


HOOKS = Hooks(decode, encode)
