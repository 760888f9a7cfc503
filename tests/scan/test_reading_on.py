"""A transcript that has grown is read on from a checkpoint, with the result of reading it whole."""

import gzip
import json
import sqlite3
import zlib
from contextlib import closing

import pytest
from scanning import FAIL, START, transcript
from scenario import DATA

from loopwarden import packed
from loopwarden.engine.rules import Rules
from loopwarden.scan import many_files, one_file
from loopwarden.scan.cache import Cache
from loopwarden.scan.one_file import scan_file, scan_growing_file, with_prices
from loopwarden.transcripts.discovery import candidates

SECRET = "ghp_Zq8xWv3Kp0Lm7Rt5Yb2Nc4Fd6Hj9Qs1Tu3Vw"
PLAIN = "my quiet plan"  # no secret by its shape, but a file's content is not kept at all
LOOP = transcript("one", "Fix the cart", *[FAIL] * 8)
RECORDED = [
    *(f"claude-code/{name}" for name in ("stuck", "parallel", "edit-read", "compact-resume", "subagent")),
    *(f"codex/{name}" for name in ("stuck", "codemode-stuck")),
    *(f"{host}/stuck" for host in ("qwen-code", "copilot-cli", "pi")),
]


class Growing:
    def __init__(self, path, monkeypatch):
        self.path, self.checkpoint, self.whole_readings = path, None, 0
        read_source = one_file.read_source

        def counted(*arguments):
            self.whole_readings += 1
            return read_source(*arguments)

        monkeypatch.setattr(one_file, "read_source", counted)

    def add(self, *records, path=None):
        path = path or self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            for record in records:
                file.write(record if isinstance(record, bytes) else json.dumps(record).encode() + b"\n")
        return self

    def part(self, name):
        return self.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl"

    def scan(self):
        """Says how the file was read, once the findings have proved to be those of a whole reading."""
        [file] = candidates([str(self.path)])
        before = self.whole_readings
        self.findings, checkpoint = with_prices(scan_growing_file(file, Rules(), self.checkpoint, renews=True))
        self.checkpoint = self.checkpoint if checkpoint is None else checkpoint
        how = "on" if self.whole_readings == before else "whole"
        assert self.findings == scan_file(file, Rules())
        return how


@pytest.fixture
def file(tmp_path, monkeypatch):
    return Growing(tmp_path / "run.jsonl", monkeypatch)


def call(id, tool, **arguments):
    block = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
    return {"type": "assistant", "cwd": "/srv/shop", "message": {"content": [block]}}


def result(id, text, is_error=False):
    block = {"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}
    return {"type": "user", "message": {"content": [block]}}


def of_subagent(name, start):
    records = transcript(name, *[("make", "make: *** No rule to make target")] * 3, start=start)
    return [record | {"isSidechain": True, "agentId": name} for record in records]


@pytest.mark.parametrize("name", RECORDED)
def test_a_clients_transcript_is_read_on_line_by_line(file, name):
    lines = gzip.decompress((DATA / "hosts" / f"{name}.jsonl.gz").read_bytes()).splitlines(keepends=True)
    ways = [(bool(file.checkpoint), file.add(line).scan()) for line in lines]
    after_a_checkpoint = [how for had_checkpoint, how in ways if had_checkpoint]
    assert after_a_checkpoint.count("on") > 0
    assert after_a_checkpoint.count("whole") <= 2  # where a script's text or a file's is needed


def test_a_loop_that_spans_many_readings_is_one_case(file):
    file.add(*LOOP[:2]).scan()
    assert {file.add(record).scan() for record in LOOP[2:]} == {"on"}
    [case] = file.findings.runs[0].cases
    assert (case.calls, case.would_block_at, case.spent.dollars) == (tuple(range(1, 9)), 6, 4.0)


def test_a_last_line_may_lack_its_end(file):
    file.add(*LOOP[:4], json.dumps(LOOP[4]).encode()).scan()
    assert file.add(b"\r\n", *LOOP[5:], b"{broken\n").scan() == "on"
    assert file.findings.runs[0].damage == ["line 18: not a whole JSON record"]


def test_half_a_line_is_no_damage_once_it_is_whole(file):
    line = json.dumps(LOOP[4]).encode() + b"\n"
    file.add(*LOOP[:4], line[:40]).scan()
    assert file.findings.runs[0].damaged_lines == 1
    assert file.add(line[40:]).scan() == "whole"
    assert file.findings.runs[0].damaged_lines == 0


def test_earlier_damage_and_repeated_records_count_once(file):
    file.add(*LOOP[:3], b"{broken\n").scan()
    assert file.add(*LOOP).scan() == "on"
    assert (file.findings.runs[0].calls, file.findings.runs[0].damaged_lines) == (8, 1)


@pytest.mark.parametrize(
    "change",
    [lambda data: data.replace(b"pytest", b"pytext", 1), lambda data: data[: len(data) // 2], lambda data: b""],
    ids=["one letter", "cut back", "emptied"],
)
def test_a_file_that_has_changed_in_any_other_way_is_read_whole(file, change):
    file.add(*LOOP[:9]).scan()
    file.path.write_bytes(change(file.path.read_bytes()))
    assert file.add(*LOOP[9:11]).scan() == "whole"


@pytest.mark.parametrize("encode", [gzip.compress, lambda data: data.decode().encode("utf-16")])
def test_packing_and_encoding_do_not_matter(file, encode):
    lines = [json.dumps(record).encode() + b"\r\n" for record in LOOP]
    file.path.write_bytes(encode(b"".join(lines[:6])))
    file.scan()
    file.path.write_bytes(encode(b"".join(lines)))
    assert file.scan() == "on"


def test_subagents_files_are_read_on_too(file):
    first, second = of_subagent("a", START + 25), of_subagent("b", START + 500)
    file.add(*LOOP[:4]).add(*first[:1], path=file.part("a")).scan()
    assert file.add(*LOOP[4:]).add(*first[1:], b"{broken\n", path=file.part("a")).scan() == "on"
    assert file.add(*second, path=file.part("b")).scan() == "on"
    assert [case.agent for case in file.findings.runs[0].cases] == ["main", "a", "b"]


def test_a_record_that_belongs_before_the_old_ones_has_all_read_whole(file):
    records = of_subagent("a", START + 25)
    file.add(*LOOP).add(*records[:2], path=file.part("a")).scan()
    assert file.add(*records[2:], path=file.part("a")).scan() == "whole"


def test_a_first_part_and_a_lost_one_have_all_read_whole(file):
    file.add(*LOOP).scan()
    assert file.add(*of_subagent("a", START + 25), path=file.part("a")).scan() == "whole"
    file.part("a").unlink()
    assert file.scan() == "whole"


def test_an_edit_that_misses_is_still_compared_with_the_file_that_was_read(file):
    text = "     1\tdef total(cart):\n     2\t\treturn sum(cart)\n"
    file.add(call("r", "Read", file_path="/srv/shop/cart.py"), result("r", text)).scan()
    arguments = {"file_path": "/srv/shop/cart.py", "old_string": "    return sum(cart)", "new_string": "    pass"}
    for id in "abc":
        file.add(call(id, "Edit", **arguments), result(id, "String to replace not found in file.", is_error=True))
    assert file.scan() == "whole"
    assert "tab" in file.findings.runs[0].cases[0].diagnosis.fact


def test_a_damaged_checkpoint_is_replaced(file):
    file.add(*LOOP[:5]).scan()
    file.checkpoint = file.checkpoint[:100] + b"damage" + file.checkpoint[106:]
    assert [file.add(record).scan() for record in LOOP[5:7]] == ["whole", "on"]


def test_a_checkpoint_holds_no_secret_and_no_content(file):
    text = f"{PLAIN} {SECRET}"
    file.add({"type": "user", "message": {"content": text}})
    file.add({"type": "assistant", "message": {"content": [{"type": "text", "text": f"It is {SECRET}"}]}})
    file.add(call("r", "Read", file_path="/srv/shop/notes"), result("r", f"one\n{text}\nthree"))
    file.add(*LOOP[1:])  # which goes far enough for the stricter modes to get sessions of their own
    file.add(call("w", "Write", file_path=f"/srv/{SECRET}", content=text), result("w", "Written."))
    file.add(call("e", "Edit", file_path="/srv/shop/notes", old_string=f"{PLAIN}!", new_string=text))
    file.add(result("e", "String to replace not found in file.", is_error=True))
    file.add(call("j", "Bash", command=f"serve {SECRET}"), result("j", f"Command running in background\n{text}\nup"))
    file.add(call("waiting", "Bash", command=f"cat > plan <<EOF\n{text}\nEOF")).scan()
    stored = zlib.decompress(file.checkpoint)
    assert b"serve [masked]" in stored
    assert [word for word in (SECRET[:12], PLAIN) if word.encode() in stored] == []
    assert file.add(result("waiting", "")).scan() == "on"


@pytest.mark.parametrize("field", ["cwd", "uuid"])
def test_a_run_with_a_secret_in_a_name_gets_no_checkpoint(file, field):
    file.add(*LOOP[:4], LOOP[4] | {field: f"/srv/{SECRET}"}).scan()
    assert file.checkpoint == b""


def test_a_run_whose_past_is_packed_is_read_on(file, monkeypatch):
    monkeypatch.setattr(packed, "_MAX_UNPACKED", 2)
    file.add(*LOOP[:9]).scan()
    assert file.add(*LOOP).scan() == "on"
    assert file.findings.runs[0].spent.dollars == 4.0


def test_a_secret_in_the_name_of_a_model_is_found_when_its_reply_is_packed(file, monkeypatch):
    monkeypatch.setattr(packed, "_MAX_UNPACKED", 1)
    monkeypatch.setattr(packed, "_PAGE", 1)
    file.add(*transcript("two", FAIL, model=SECRET)[:1], *LOOP[3:]).scan()
    assert file.checkpoint == b""


def test_the_cache_keeps_a_checkpoint_of_a_file_that_is_large_or_grows(file, tmp_path, monkeypatch):
    monkeypatch.setattr(many_files, "_WORTH_A_CHECKPOINT", 10_000)
    monkeypatch.setattr(many_files, "_WORTH_ONE_IF_IT_GROWS", 2000)

    def scan(path=file.path, **rules):
        before = file.whole_readings
        with closing(Cache(tmp_path / "cache", Rules(**rules))) as cache:
            [findings] = many_files.scan_files(candidates([str(path)]), Rules(**rules), 1, cache)
        with closing(sqlite3.connect(tmp_path / "cache/scan.sqlite")) as database:
            [[checkpoints]] = database.execute("SELECT count(*) FROM checkpoints")
        return findings.runs[0].calls, file.whole_readings - before, checkpoints

    file.add(*LOOP[:9])
    assert scan() == (4, 1, 0)
    file.add(*LOOP[9:11])
    assert scan() == (5, 1, 1)
    file.add(*LOOP[11:13])
    assert scan() == (6, 0, 1)
    assert scan(threshold=4) == (6, 1, 0)
    file.add(*LOOP[13:], {"type": "summary", "summary": "long " * 2000})
    assert scan() == (8, 1, 1)
    file.path.unlink()
    file.add(*LOOP[:3], path=tmp_path / "other.jsonl")
    assert scan(tmp_path / "other.jsonl") == (1, 1, 0)


def test_the_command_gives_the_same_with_its_cache_as_without(user):
    path = user.project / "run.jsonl"
    filler = {"type": "progress", "data": {"output": "x" * 2**23}}
    path.write_text("".join(json.dumps(record) + "\n" for record in [*LOOP[:4], filler]))
    assert user.json("scan", path)["runs"][0]["cases"] == []
    with path.open("a") as grown:
        grown.writelines(json.dumps(record) + "\n" for record in LOOP[4:])
    with closing(sqlite3.connect(user.state / "cache/scan.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM checkpoints WHERE length(state) > 0").fetchone() == (1,)
    rescan = user.json("scan", path)
    assert len(rescan["runs"][0]["cases"]) == 1
    assert rescan == user.json("scan", path, "--no-cache")
