"""`scan` beside a bare JSON loop and its peers: `python benchmarks/scan.py FOLDER_OF_CLAUDE_CODE_TRANSCRIPTS…`.

agentsview and ccusage are measured if they are on PATH. Run this without a network, as under `unshare -n`.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median

BARE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try: json.loads(line)
        except ValueError: pass
"""
SCAN = ["loopwarden", "scan", "--json"]
COLD = [*SCAN, "--no-cache"]
PEERS = {"agentsview": ["agentsview", "sync"], "ccusage": ["ccusage", "claude", "daily", "--offline", "--json"]}
ROUNDS = 5
LONG_FILE = 100_000_000  # bytes


def timed(home, *words):
    """Seconds, and the peak memory of any one process in MB. What it prints is left in `home/printed`."""
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1", "AGENTSVIEW_NO_DAEMON": "1"}
    with (home / "printed").open("wb") as printed:
        began = time.perf_counter()
        process = subprocess.Popen(words, env=env, stdout=printed, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def copies(files, numbers):
    """With ids of their own, since a call that is told twice counts once."""
    for copy in numbers:
        for file in files:
            data = file.read_bytes()
            for mark in (b'"toolu_', b'"msg_', b'"uuid":"', b'"uuid": "'):
                data = data.replace(mark, mark + b"%d" % copy)
            yield f"{copy}-{file.name}", data.rstrip() + b"\n"


def forget_scans(home):
    shutil.rmtree(home / ".cache/loopwarden", ignore_errors=True)


def side_by_side(home, folder):
    commands = {"json.loads": [sys.executable, "-c", BARE, folder], "cold scan": SCAN, "rescan": SCAN}
    commands |= {name: words for name, words in PEERS.items() if shutil.which(name)}
    rounds = []
    for _ in range(ROUNDS):
        forget_scans(home)
        shutil.rmtree(home / ".agentsview", ignore_errors=True)
        rounds.append({name: timed(home, *words)[0] for name, words in commands.items()})
    for name in commands:
        ratios = sorted(each["cold scan"] / each[name] for each in rounds)
        spread = f"{median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
        print(f"{name:11} {median(each[name] for each in rounds):5.2f} s   cold scan / this: {spread}")


def one_more_line(home, files):
    long_file = home / "long.jsonl"
    with long_file.open("wb") as file:
        for _, data in copies(files, count()):
            file.write(data)
            if file.tell() >= LONG_FILE:
                break
    ratios = []
    for number in range(ROUNDS):
        forget_scans(home)
        timed(home, *SCAN, long_file)
        call = {"type": "tool_use", "id": f"added-{number}", "name": "Bash", "input": {"command": "make"}}
        with long_file.open("a") as file:
            print(json.dumps({"type": "assistant", "message": {"content": [call]}}), file=file)
        rescan, _ = timed(home, *SCAN, long_file)
        read_on = (home / "printed").read_bytes()
        cold, _ = timed(home, *COLD, long_file)
        assert read_on == (home / "printed").read_bytes(), "the rescan has found something else"
        ratios.append(rescan / cold)
    size = long_file.stat().st_size / 1e6
    print(f"one more line in {size:.0f} MB: rescan / cold scan: {median(ratios):.2f}, at most {max(ratios):.2f}")
    long_file.unlink()


def written(folder, files, times, as_one_file):
    folder.mkdir()
    for name, data in copies(files, range(times)):
        with (folder / ("all.jsonl" if as_one_file else name)).open("ab") as file:
            file.write(data)
    return folder


def growth(home, files, as_one_file):
    """The short scan is timed before and after the long one, since a shared machine's speed drifts over minutes."""
    small, large = (written(home / f"times-{times}", files, times, as_one_file) for times in (1, 10))
    shape = "one file" if as_one_file else "more files"
    for label, flags in {shape: [], f"{shape}, with --html": ["--html", home / "report.html"]}.items():
        before, _ = timed(home, *COLD, small, *flags)
        seconds, memory = timed(home, *COLD, large, *flags)
        after, _ = timed(home, *COLD, small, *flags)
        print(f"ten times the data, as {label}: {2 * seconds / (before + after):.1f} times the time, {memory:.0f} MB")
    shutil.rmtree(small)
    shutil.rmtree(large)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (own := Path(scratch, ".claude/projects/all")).mkdir(parents=True)
        for path in (path for folder in sys.argv[1:] for path in Path(folder).rglob("*.jsonl*")):
            content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            (own / path.name.removesuffix(".gz")).write_bytes(content)
        transcripts = sorted(own.iterdir())
        print(f"{len(transcripts)} files, {sum(path.stat().st_size for path in transcripts) / 1e6:.0f} MB")
        side_by_side(Path(scratch), own)
        one_more_line(Path(scratch), transcripts)
        for one in (False, True):
            growth(Path(scratch), transcripts, one)
