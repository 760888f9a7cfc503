"""`loopwarden run -quiet -- COMMAND` beside `env COMMAND`: what the command gets, and what its caller sees."""

import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from waiting import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and writes to /dev/full")

RUN = ["loopwarden", "run", "-quiet", "--"]
SIGNALS = "grep -E '^Sig(Ign|Blk)' /proc/self/status"
AWAIT = "await() { for _ in {1..1500}; do test -e $1 && return; sleep 0.02; done; exit 9; }; export -f await"

# Scripts for bash, in which `via` stands for either program.
SCRIPTS = {
    "C locale": "LANG=C via env",
    "no locale": "unset LANG; via env",
    "a given LC_CTYPE": "LC_CTYPE=C via env; LC_CTYPE=nowhere via env; LC_CTYPE= via env",
    "bytes in the C locale": r"LC_ALL=C X=$'\xff\xc3\xa9' via sh -c 'echo $X $0' $'\xfe\xc3\xa9'",
    "Python's own warnings": "PYTHONDEVMODE=1 via true",
    "closed stdin": "via ls /proc/self/fd <&-; via cat <&-",
    "closed stdout": "via echo hi >&-",
    "closed stderr": "via sh -c 'echo hi; echo oh >&2 || echo failed' 2>&-",
    "all closed": "via sh -c 'test ! -e /proc/$$/fd/1 && exit 7' <&- >&- 2>&-",
    "extra descriptors": "via sh -c 'ls /proc/self/fd; echo hi >&7' 7>seven 200</dev/null; cat seven",
    "an extra descriptor that it closes": "via bash -c 'exec 3>&-; await seen' 3>&1 >&2 | { cat; touch seen; }",
    "stdout that it closes": "via bash -c 'exec >&-; await seen' | { cat; touch seen; }",
    "stdin that it closes": "{ yes; touch seen; } | via bash -c 'exec <&-; await seen'",
    "a background job that keeps only stderr": "echo $(via bash -c 'await seen >/dev/null & echo hi'); touch seen",
    "unread stdin": "printf 'a\\nb\\n' | { via sh -c 'read x; echo got $x'; cat; }",
    "large stdin": "seq 2000000 | via cat | cksum",
    "umask, limits and nice": "umask 027; ulimit -Sn 99; renice 5 $$ >/dev/null; via bash -c 'umask; ulimit -a; nice'",
    "no #! line": "echo 'echo $0 $1; exit 7' >job; chmod +x job; via ./job a; PATH=.:$PATH via job b",
    "a missing interpreter": "echo '#!/nowhere' >job; chmod +x job; via ./job 2>/dev/null",
    "an empty command": "via '' 2>/dev/null",
    "a directory": "mkdir d; via ./d 2>/dev/null; echo $?; PATH=. via d 2>/dev/null",
    "beneath a file": "touch f; via f/x 2>/dev/null",
    "not executable": "touch job; via ./job 2>/dev/null; echo $?; PATH=.:$PATH via job 2>/dev/null",
    "not executable, before one that is": "touch echo; PATH=.:$PATH via echo hi",
    "no PATH": "unset PATH; via echo hi",
    "an empty PATH": "cp /bin/echo job; PATH= via job hi; PATH= via ls 2>/dev/null",
    "its own name": "via cat /proc/self/cmdline",
    "a deleted folder": "mkdir d; cd d; rmdir ../d; via echo hi",
    "broken settings": "mkdir .git; echo '= [' >.loopwarden.toml; LOOPWARDEN_THRESHOLD=x via echo hi",
    "no home": "unset HOME; LOOPWARDEN_HOME=/dev/null/x via echo hi",
    "death by a signal": 'for name in TERM KILL SEGV PIPE; do (via sh -c "kill -$name \\$\\$"; echo $?) 2>&-; done',
    "a full stdout": "via echo hi >/dev/full",
    "a full stdout that it puts up with": "via sh -c 'echo a; echo b; echo on >&2' >/dev/full",
    "a full stderr": "via sh -c 'echo a >&2 || echo failed' 2>/dev/full",
    "stdout open for reading": "via echo hi 1</dev/null",
    "a file that reaches its limit": "(ulimit -f 900; via head -c 999999 /dev/zero >f; echo $?) 2>&-; wc -c f",
    "a reader that has left": "{ await gone; via echo hi; echo $? >&2; } | { exec <&-; touch gone; }",
    "a reader that leaves": "via yes | head -1; echo ${PIPESTATUS[0]}",
    "appending": "echo a >f; via sh -c 'echo b; echo c >&2' >>f 2>>f; echo d >>f; cat f",
    "a shared position in a file": "{ echo a; via echo b; echo c; } >f; cat f",
    "the order of the streams": "via sh -c 'for n in $(seq 500); do echo $n; echo e$n >&2; done' 2>&1",
}


@pytest.fixture
def launchers(user):
    return [[shutil.which(words[0], path=user.env["PATH"]), *words[1:]] for words in (["env"], RUN)]


def outcome(words, **options):
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, **options)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_script_cannot_tell_them_apart(user, launchers, script):
    outcomes = []
    for launcher in launchers:
        shutil.rmtree(user.project)
        user.project.mkdir()
        # An alias, since a function's shell would hold the command's descriptors. bash puts the program's path in `_`.
        via = shlex.quote(f"/usr/bin/env -u _ {shlex.join(launcher)}")
        whole = f"{AWAIT}; set -o pipefail; shopt -s expand_aliases; alias via={via}\n{script}"
        outcomes.append(outcome(["bash", "-c", whole], env=user.env, cwd=user.project))
    assert b"via: " not in outcomes[0][2]
    assert outcomes[1] == outcomes[0]


def test_odd_entries_of_the_environment_keep_their_bytes_and_order(user, launchers):
    entries = [b"z=1", b"a.b c=2", b"=nameless", b"valueless", b"z=twice", b"LC_CTYPE=POSIX", b"\xff=\xfe\n", b"E="]
    entries.append(f"LOOPWARDEN_HOME={user.state}".encode())
    words = [*map(os.fsencode, launchers[1]), b"/usr/bin/env", b"-0"]

    def execute():  # Python's own calls refuse such entries
        arguments, environment = ((ctypes.c_char_p * (len(items) + 1))(*items) for items in (words, entries))
        ctypes.CDLL(None).execve(words[0], arguments, environment)

    assert outcome(["false"], preexec_fn=execute) == (0, b"\0".join(entries) + b"\0", b"")


@pytest.mark.parametrize("how", ["ignored", "blocked"])
@pytest.mark.parametrize("names", ["", "CHLD", "INT HUP QUIT TERM", "USR1 ALRM TSTP TTOU WINCH CONT"])
def test_signal_dispositions_and_mask(user, launchers, how, names):
    def prepare():
        for number in (signal.Signals[f"SIG{name}"] for name in names.split()):
            if how == "ignored":
                signal.signal(number, signal.SIG_IGN)
            else:
                signal.pthread_sigmask(signal.SIG_BLOCK, [number])

    direct, wrapped = (outcome([*way, *shlex.split(SIGNALS)], env=user.env, preexec_fn=prepare) for way in launchers)
    assert wrapped == direct


@pytest.mark.parametrize("is_ignored", [False, True])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGUSR1", "SIGALRM"])
def test_a_signal_reaches_the_commands_handler(user, name, is_ignored):
    number = signal.Signals[name]
    program = f"import signal, time; signal.signal({number}, lambda *_: exit(7)); print(flush=True); time.sleep(99)"
    with subprocess.Popen(
        [*RUN, "python", "-c", program],
        env=user.env,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_IGN if is_ignored else signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(30) == 7


def test_a_user_signal_spares_the_commands_children(user):
    script = "exec 3<&0; trap 'echo handled' USR1; (echo ready; read x <&3; echo child) & wait; wait"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*RUN, "sh", "-c", script], env=user.env, **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.readline() == b"handled\n"
        assert process.communicate(b"\n", timeout=30)[0] == b"child\n"


def test_sigterm_ends_it_while_nobody_reads(user):
    with subprocess.Popen([*RUN, "yes"], env=user.env, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        eventually(lambda: process.poll() is not None)
    assert process.returncode == 143


def test_output_that_is_lost_later_is_reported(user):
    script = "ulimit -f 900; loopwarden run -quiet yes >file"
    status, _, errors = outcome(["bash", "-c", script], env=user.env, cwd=user.project)
    assert (status, errors) == (153, b"loopwarden: cannot write the command's output: File too large\n")


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full"])
def test_a_banner_that_cannot_be_written_stops_nothing(user, redirect):
    assert outcome(["sh", "-c", f"loopwarden run echo hi {redirect}"], env=user.env) == (0, b"hi\n", b"")


@pytest.mark.parametrize("flags", [["-quiet"], ["-quiet", "--"], ["-window", "9", "-quiet=true", "-kill=false"]])
def test_the_commands_words_are_its_own(user, flags):
    words = [b"--ci=true", b"-kill=false", b"-quiet", b"-h", b"--help", b"--print-command", b"--version", b"", b"\xff"]
    words += [b"--", b"-threshold", b"x=true", b"--", b"*", b"~"]
    printed = b"".join(word + b"\n" for word in words)
    assert outcome(["loopwarden", "run", *flags, "printf", r"%s\n", *words], env=user.env) == (0, printed, b"")
