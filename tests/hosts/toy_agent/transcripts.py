from loopwarden.decoding.format import Format, KnownBy
from loopwarden.decoding.tools import describe
from loopwarden.hosts.spec import Transcripts
from loopwarden.hosts.toy_agent.spec import HOST


def recognises(record):
    return "toy_ran" in record


def read(records, start, source):
    run = start()
    for record in records:
        run.call(describe("shell", {"command": record["toy_ran"]}))
        run.result(None, record["printed"], exit_code=record["status"])


TRANSCRIPTS = Transcripts(formats=(Format(HOST.name, KnownBy.KEYS, recognises, read),))
