import pytest
from scenario import DATA, rows

from loopwarden.terminal.lines.repeats import RepeatedLines
from loopwarden.terminal.screen import Screen

READ = "Reading file src/utils.go"


def alarms(chunks, threshold=3, window=50):
    screen, lines = Screen(120, 40), RepeatedLines(threshold, window)
    return [repeat.line for chunk in chunks for repeat in lines.see(screen.feed(chunk.encode())) if repeat.new_episode]


def rounds(*lines, times=4):
    return [f"{line.format(n=n)}\n" for n in range(times) for line in lines]


@pytest.mark.parametrize(
    "lines",
    [
        [READ],
        [READ, "Thought number {n}"],
        ["[2026-01-01 12:00:0{n}] " + READ],
        ["12:00:0{n} \x1b[32mINFO\x1b[0m " + READ + " (1.{n}s)", "step {n}"],
        ["Error: cannot find module 'x' (attempt {n}/9)"],
        ["● Read(src/a.py)", "  ⎿ Read 9 lines", "{n}"],
        ["Let me try again.", "ValueError: bad total"],
        ["the widget is stuck", "so it goes"],
    ],
)
def test_one_alarm(lines):
    assert len(alarms(rounds(*lines))) == 1


@pytest.mark.parametrize(
    "lines",
    [
        ["func f{n}() {{", "if err != nil {{", "return nil, err", "}}", "}}", "// handle the error"],
        ["╭────╮", "│ > │", "╰────╯", "? for shortcuts", "dev@box:~$ make test", "item {n}"],
        ["⠋ Thinking hard", "⠙ Thinking hard"],
        ["Waiting for the server"],
        ["Reading file src/file{n}.go"],
        ["gcc -c f{n}.c", "warning: unused variable 'x'", "make[1]: Leaving directory '/app'"],
        ["_____ test_{n} _____", "E   ConnectionError: refused", "Traceback (most recent call last):"],
        ["Running the tests.", "Error: not yet", "{n} passed in 0.1s"],
        ["Running tests/t{n}.rs", "running 0 tests", "test result: ok. 0 passed; 0 failed"],
        ["Step {n}/9", "Removing intermediate container abcdef{n}", "No resources to copy here"],
    ],
)
def test_no_alarm(lines):
    assert alarms(rounds(*lines, times=9)) == []


@pytest.mark.parametrize("redraw", ["\r{}", "\r\x1b[2K{}", "\x1b[1A\x1b[2K{}\r\n", "\x1b[H\x1b[2J{}"])
def test_a_redrawn_line_is_one_event(redraw):
    frames = [redraw.format(f"{READ} {'.' * (n % 3)}" if redraw[0] == "\r" else READ) for n in range(15)]
    assert alarms([*frames, "\n"]) == alarms(list("".join(frames))) == []


def test_a_redrawn_line_that_comes_back_after_others_counts():
    assert alarms(f"\x1b[H\x1b[2J{line}" for n in range(4) for line in (READ, f"a {n}", f"b {n}")) == [READ]


def test_threshold_window_and_a_second_episode():
    apart = rounds(READ, *(f"line {{n}} {m}" for m in range(5)))
    assert (len(alarms(apart, window=12)), len(alarms(apart, window=8))) == (1, 0)
    assert (len(alarms(rounds(READ, times=2), threshold=2)), len(alarms(rounds(READ), threshold=5))) == (1, 0)
    assert len(alarms([*rounds(READ, times=30), *rounds("other {n}", times=50), *rounds(READ)])) == 2


@pytest.mark.parametrize(("name", "expected"), [("healthy", 0), ("healthy-inline", 0), ("stuck-inline", 1)])
@pytest.mark.parametrize("size", [None, 100, 4096, 10**6])
def test_recordings_of_claude_code(name, expected, size):
    chunks = [event[2] for event in rows(DATA / f"hosts/claude-code/{name}.cast.gz")[1:] if event[1] == "o"]
    if size:
        whole = "".join(chunks)
        chunks = [whole[start : start + size] for start in range(0, len(whole), size)]
    assert len(alarms(chunks)) == expected
