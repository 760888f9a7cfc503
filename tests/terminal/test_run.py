import json
import os
import pty
import select
import signal
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

import pytest
from clients import CLIENTS, ClaudeCode, Shell, Terminal, need
from clients.record import FILES, HEALTHY, STUCK
from scenario import DATA, rows
from waiting import eventually

LOOP = "for n in 1 2 3 4; do echo Reading file src/utils.go; echo step $n; done"
WARNING = "LOOP DETECTED"


def is_alive(id):
    with suppress(OSError):
        return Path(f"/proc/{id}/stat").read_text().split()[2] != "Z"
    return False


def piped(user, *words, **options):
    return subprocess.run(["loopwarden", "run", *words], env=user.env, capture_output=True, timeout=60, **options)


class OnTerminal:
    def __init__(self, user, *words):
        self.master, self.slave = pty.openpty()
        termios.tcsetwinsize(self.slave, (40, 120))
        self.settings = termios.tcgetattr(self.slave)
        self.process = subprocess.Popen(
            words, env=user.env, cwd=user.project, preexec_fn=lambda: os.login_tty(self.slave)
        )
        self.shown = b""

    def read(self):
        while select.select([self.master], [], [], 0)[0]:
            self.shown += os.read(self.master, 65536)
        return self.shown

    def expect(self, text):
        eventually(lambda: text.encode() in self.read(), lambda: self.shown)
        self.shown = self.shown.partition(text.encode())[2]

    def type(self, text):
        os.write(self.master, text.encode())

    def finish(self):
        eventually(lambda: self.read() is None or self.process.poll() is not None, lambda: self.shown)
        self.read()
        assert termios.tcgetattr(self.slave) == self.settings
        return self.process.returncode


def on_terminal(user, script, *flags):
    return OnTerminal(user, "loopwarden", "run", "-quiet", *flags, "--", "bash", "-c", script)


def test_bytes_pass_unchanged_and_the_streams_stay_apart(user):
    data = os.urandom(3_000_000)
    done = piped(user, "-quiet", "--", "sh", "-c", "cat; printf '\\377' >&2; test -t 1 || exit 7", input=data)
    assert (done.stdout == data, done.stderr, done.returncode) == (True, b"\xff", 7)


@pytest.mark.parametrize("redirect", ["", ">&2"])
def test_a_warning_rings_quotes_comes_once_and_shows_in_status(user, redirect):
    done = piped(user, "--", "sh", "-c", f"{LOOP} {redirect}")
    assert (done.returncode, done.stderr.count(b"\aloopwarden: LOOP"), WARNING.encode() in done.stdout) == (0, 1, False)
    assert done.stderr.startswith(b"loopwarden: watching sh")
    [run] = user.json("status")["runs"]
    assert (run["cases"][0]["evidence"]["excerpt"], bool(run["ended"])) == ("Reading file src/utils.go", True)


@pytest.mark.parametrize("flags", [["-threshold", "5"], ["-threshold=5"], ["--threshold=5"], ["-window", "1"]])
def test_flags_with_one_dash_or_two(user, flags):
    assert piped(user, *flags, "-quiet=true", "-kill=false", "--", "sh", "-c", LOOP).stderr == b""


@pytest.mark.parametrize(
    ("flags", "status"),
    [("-kill=true", 3), ("--kill=1 --", 3), ("-kill=false", 0), ("-kill -kill=F", 0), ("-kill=perhaps", 2)],
)
def test_switches_take_values_as_in_go(user, flags, status):
    assert piped(user, *flags.split(), "sh", "-c", LOOP).returncode == status


@pytest.mark.parametrize(
    "script",
    [
        "mkdir gone; cd gone; rmdir ../gone; {run}",
        "echo '= [' >.loopwarden.toml; {run}",
        "{run} <&- 2>&-",
        "{run} >/dev/null",
        "trap '' CHLD; {run} $'\\xff'",
    ],
)
def test_a_loop_is_noticed_in_odd_surroundings(user, script):
    script = script.format(run=f"loopwarden run -kill sh -c '{LOOP}'")
    assert subprocess.run(["bash", "-c", script], env=user.env, cwd=user.project, timeout=60).returncode == 3


def test_kill_reaches_the_whole_group(user):
    done = piped(user, "-kill", "--", "sh", "-c", f"sleep 99 & echo $!; {LOOP}; sleep 99")
    assert done.returncode == 3
    eventually(lambda: not is_alive(int(done.stdout.split()[0])))


def test_kill_works_from_a_scripts_background(user):
    script = f"loopwarden run -kill sh -c '{LOOP}; sleep 20; echo survived' & wait"
    assert b"survived" not in subprocess.run(["sh", "-c", script], env=user.env, capture_output=True).stdout


def test_kill_after(user):
    assert piped(user, "--kill-after", "0.2", "--", "sh", "-c", f"trap '' INT TERM; {LOOP}; sleep 99").returncode == 3


def test_exit_statuses(user):
    assert piped(user, "sh", "-c", "kill -TERM $$").returncode == 143
    missing = piped(user, "-quiet", "no-such-program")
    assert (missing.returncode, missing.stderr.strip()) == (127, b"loopwarden: no-such-program: command not found")
    assert (piped(user, "/etc/passwd").returncode, piped(user, "-threshold", "1", "ls").returncode) == (126, 2)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_child_is_orphaned(user, ending):
    command = ["loopwarden", "run", "-quiet", "sh", "-c", "sleep 99 & echo $$ $!; wait"]
    with subprocess.Popen(command, env=user.env, stdout=subprocess.PIPE) as process:
        ids = process.stdout.readline().split()
        process.send_signal(ending)
        assert process.wait(30) == (-ending if ending == signal.SIGKILL else 128 + ending)
    eventually(lambda: not any(is_alive(int(id)) for id in ids))


def test_a_reader_that_leaves_and_a_writer_that_stays(user):
    script = "loopwarden run -quiet yes | head -1; echo ${PIPESTATUS[0]};"
    script += "loopwarden run -quiet sh -c '(sleep 2; echo late) &'"
    assert subprocess.run(["bash", "-c", script], env=user.env, capture_output=True).stdout == b"y\n141\nlate\n"


def test_size_resize_raw_keys_and_ctrl_c(user):
    script = "trap 'stty size' WINCH; stty size; read -rsn1 key; echo got $key; while :; do sleep 0.1; done"
    terminal = on_terminal(user, script)
    terminal.expect("40 120\r\n")
    terminal.type("k")
    terminal.expect("got k")
    termios.tcsetwinsize(terminal.master, (30, 90))
    terminal.expect("30 90")
    terminal.type("\x03")
    assert terminal.finish() == 130


@pytest.mark.parametrize("tail", ["", "| cat"])
def test_ctrl_z_and_fg(user, tail):
    terminal = OnTerminal(user, "bash", "--norc")
    terminal.type(f"loopwarden run -quiet sh -c 'while read x; do echo got $x$x; done' {tail}\n")
    terminal.expect("| cat" if tail else "done'")
    terminal.type("a\n")
    terminal.expect("got aa")
    terminal.type("\x1a")
    terminal.expect("Stopped")
    terminal.type("echo $((6 * 7)); fg\n")
    terminal.expect("42")
    terminal.type("b\n")
    terminal.expect("got bb")
    terminal.type("\x04")
    terminal.expect("bash-")
    terminal.type("exit\n")
    assert terminal.finish() == 0


def test_a_warning_waits_until_a_full_screen_is_given_back(user):
    frames = "for n in 1 2 3 4; do echo Reading file a.go; sleep 0.2; done"
    terminal = on_terminal(user, f"printf '\\e[?1049h'; {frames}; read; printf '\\e[?1049l'")
    eventually(lambda: b"\a" in terminal.read())
    assert WARNING.encode() not in terminal.shown
    terminal.type("\n")
    assert terminal.finish() == 0
    assert WARNING.encode() in terminal.shown.partition(b"\x1b[?1049l")[2]


@pytest.mark.parametrize(
    ("name", "warnings"), [("spinner", 0), ("healthy", 0), ("healthy-inline", 0), ("stuck-inline", 1)]
)
def test_recordings_in_a_real_terminal(user, name, warnings):
    frames = [f"\r{'⠋⠙⠹'[n % 3]} Reading file a.go" for n in range(15)]
    if name != "spinner":
        frames = [event[2] for event in rows(DATA / f"hosts/claude-code/{name}.cast.gz")[1:] if event[1] == "o"]
    (user.project / "frames").write_text(json.dumps(frames))
    play = "import json, time\nfor f in json.load(open('frames')): print(f, end='', flush=True); time.sleep(0.002)"
    terminal = on_terminal(user, f'python -c "{play}"')
    assert (terminal.finish(), terminal.shown.count(WARNING.encode())) == (0, warnings)


@pytest.mark.parametrize(("program", "keys"), [("vi", ["G", "k", "dd", "u", "gg"]), ("less", ["Space", "b", "G"])])
def test_an_editor_and_a_pager_look_the_same(program, keys):
    need("tmux", program)
    screens = []
    for prefix in ([], ["loopwarden", "run", "-quiet", "--"]):
        files = {"log": "".join(f"Error: cannot open it\nline {n}\n" for n in range(200))}
        with ClaudeCode(files) as machine, Terminal(machine, *prefix, program, "log") as terminal:
            terminal.wait_for("line 1")
            for key in keys:
                terminal.press(key)
                time.sleep(0.2)
            terminal.wait_for("line 199" if program == "less" else "line 0")
            screens.append(terminal.screen().split("\n")[:48])
            status = json.loads(machine.command("loopwarden", "status", "--json").stdout)
    assert screens[0] == screens[1]
    assert [run["cases"] for run in status["runs"]] in ([], [[]])


def test_claude_code_in_full_screen_and_not_its_neighbour():
    need(ClaudeCode, "tmux")
    with ClaudeCode(FILES) as claude:
        script = "loopwarden run -quiet -- claude --permission-mode manual 2>../warnings"
        with Terminal(claude, "sh", "-c", script) as terminal:
            terminal.wait_for("❯")
            claude.run(STUCK)
            claude.command("git", "checkout", ".")
            claude.model.play([Shell("ls"), *STUCK])
            terminal.submit("Fix it")
            warnings = claude.home / "warnings"
            terminal.wait_until(lambda: "AssertionError: 100 != 90" in warnings.read_text(), "the warning")
            assert "AssertionError" not in terminal.wait_for("The test still fails.")
            [run] = json.loads(claude.command("loopwarden", "status", "--json").stdout)["runs"]
        assert (run["cases"][0]["opened_at"], warnings.read_text().count(WARNING)) == (7, 1)


@pytest.mark.parametrize("kind", CLIENTS, ids=lambda kind: kind.host)
def test_each_host_is_judged_by_its_transcript(kind):
    need(kind)
    with kind(FILES) as client:
        for steps, warnings in ((STUCK, 1), (HEALTHY, 0)):
            client.command("git", "checkout", ".")
            client.model.play(steps)
            done = client.command(
                "loopwarden", "run", "--", client.program, *client.headless("Fix it.", []), timeout=120
            )
            assert done.stderr.count("LOOP DETECTED  The same error 3 times, despite 2 fixes") == warnings
            assert done.stderr.count(WARNING) == warnings
