"""Pass bytes, keys and signals between the person and the command."""

import os
import select
import signal
import termios
import time
from contextlib import suppress
from typing import NamedTuple

from loopwarden.terminal import supervisor, tap
from loopwarden.terminal.inherited import let_go, take_over
from loopwarden.terminal.outlet import tell
from loopwarden.terminal.streams import open_streams
from loopwarden.terminal.tty import LentTerminal, RawTerminal

STOPPED_A_LOOP = 3

_READ = 65536
_QUIET = 0.05  # seconds without output, after which no escape sequence is half written
_LAST_READS = 64
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
# A terminal sends the first to a whole job. The others are meant for one process, and would kill its children.
_FOR_THE_GROUP = (*_ENDING, signal.SIGTSTP)
_FOR_THE_LEADER = (signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGABRT)
_HANDLED = (*_FOR_THE_GROUP, *_FOR_THE_LEADER, signal.SIGWINCH, signal.SIGCONT)


class Killing(NamedTuple):
    on_loop: bool
    harder_after: float | None


def wrap(watching: tap.Watching, killing: Killing) -> int:
    """Run the command to its end. Returns our exit status."""
    return _Wrapper(watching, killing).run()


class _Wrapper:
    def __init__(self, watching: tap.Watching, killing: Killing) -> None:
        since = time.time()
        self._killing = killing
        self._inherited = take_over().with_interrupts() if killing.on_loop else take_over()
        # A signal that comes before there is a command to pass it to waits until `run` unblocks it.
        signal.pthread_sigmask(signal.SIG_BLOCK, _HANDLED)
        streams = open_streams(self._inherited.closed_streams)
        self._routes, self._master = streams.routes, streams.master
        self._outlets = list(self._routes.values())
        self._terminal = RawTerminal(0 if os.isatty(0) else 1)
        self._lent = LentTerminal()
        self._command = supervisor.start(watching.words, streams, self._inherited)
        ours = [*self._routes, self._command.lifeline, self._command.reports]
        self._tap = tap.Tap(watching, self._command.group, since, ours)
        self._keys = b""
        self._keyboard_open = self._master is not None
        self._warnings: list[str] = []
        self._full_screen = self._mid_line = self._looped = False
        self._told_to_end = self._interrupted_a_loop = self._command_ended = False

    def run(self) -> int:
        for number in (*_FOR_THE_GROUP, *_FOR_THE_LEADER):
            signal.signal(number, self._pass_on)
        signal.signal(signal.SIGWINCH, self._resize)
        signal.signal(signal.SIGCONT, self._resume)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _HANDLED)
        try:
            self._resume()
            status = self._relay()
            self._command_ended = True
            self._drain()
        finally:
            self._terminal.restore()
            self._lent.take_back()
        if self._told_to_end or self._interrupted_a_loop:
            self._command.send(signal.SIGKILL if self._killing.harder_after else signal.SIGTERM)
        self._command.release()
        signal.setitimer(signal.ITIMER_REAL, 0)
        for news in self._tap.finish(patience=3):
            self._hear(news, running=False)
        self._print_warnings()
        self._leave_a_pump()
        return self._exit_status(status)

    def _exit_status(self, wait_status: int) -> int:
        if self._looped and self._killing.on_loop:
            return STOPPED_A_LOOP
        code = os.waitstatus_to_exitcode(wait_status)
        status = code if code >= 0 else 128 - code
        for outlet in self._outlets:
            status = outlet.status_after(status)
        return status

    def _relay(self) -> int:
        keyboard, analysis = self._terminal.descriptor, self._tap.socket.fileno()
        while True:
            pipes = {outlet.descriptor: source for source, outlet in self._routes.items() if outlet.is_pipe}
            reading = [*self._routes, *pipes, self._command.reports]
            reading += [keyboard] * (self._keyboard_open and self._terminal.is_raw and not self._keys)
            reading += [analysis] * self._tap.is_open
            rest = self._tap.rest
            writing = [analysis] * (self._tap.has_backlog and not rest)
            writing += [self._master] if self._keys and self._master in self._routes else []
            due = bool(self._warnings) and not self._full_screen
            readable, writable, _ = select.select(reading, writing, [], _QUIET if due else rest or None)
            for without_reader in pipes.keys() & readable:
                self._end_route(pipes[without_reader])
            for source in self._routes.keys() & readable:
                self._copy(source)
            if keyboard in readable or self._master in writable:
                self._pass_keys()
            if analysis in writable:
                self._tap.send()
            for news in self._tap.receive() if analysis in readable else []:
                self._hear(news)
            if not self._full_screen and (not self._mid_line or not readable):
                self._print_warnings()
            if self._command.reports in readable:
                if not os.WIFSTOPPED(status := self._command.next_status()):
                    return status
                self._follow_stop(os.WSTOPSIG(status))

    def _copy(self, source: int) -> bool:
        """A pseudo-terminal gives 4 kB a read, so take all that is there before writing."""
        data, ended = b"", False
        try:
            while len(data) < _READ and not ended:
                chunk = os.read(source, _READ)
                data, ended = data + chunk, not chunk
        except BlockingIOError:
            pass
        except OSError:
            ended = True
        if data:
            outlet = self._routes[source]
            ended |= not outlet.write(data, self._should_be_gone)
            if outlet.descriptor == 2 or self._master:
                self._mid_line = not data.endswith(b"\n")
            self._tap.put(tap.OUTPUT if outlet.descriptor == 1 else tap.ERRORS, data)
        if ended:
            self._end_route(source)
        return bool(data) and not ended

    def _should_be_gone(self) -> bool:
        """Once a signal has ended the command, a reader that takes nothing must not keep the wrapper alive."""
        return self._told_to_end and (self._command_ended or self._command.has_report())

    def _end_route(self, source: int) -> None:
        """Close both ends, so that the command learns that its reader has gone, or the reader that the output ended."""
        outlet = self._routes.pop(source)
        os.close(source)
        if outlet.failure:
            tell(f"loopwarden: cannot write the command's output: {outlet.failure.strerror}\n")
        if outlet.descriptor == 1 and self._master is None:  # standard error is still needed, for warnings
            let_go(1)

    def _pass_keys(self) -> None:
        if not self._keys:
            with suppress(OSError):
                self._keys = os.read(self._terminal.descriptor, _READ)
            self._keyboard_open = bool(self._keys)
            self._tap.put(tap.KEYS)
        with suppress(OSError):
            if self._master in self._routes:
                self._keys = self._keys[os.write(self._master, self._keys) :]

    def _drain(self) -> None:
        for source in list(self._routes):
            for _ in range(_LAST_READS):
                if not self._copy(source):
                    break

    def _leave_a_pump(self) -> None:
        """What the command left running in the background may still write to its pipes."""
        self._routes.pop(self._master or -1, None)
        if self._routes and os.fork() == 0:
            try:
                for number in _HANDLED:
                    is_ignored = number in self._inherited.ignored_signals
                    signal.signal(number, signal.SIG_IGN if is_ignored else signal.SIG_DFL)
                for unused in {0, 1, 2} - {outlet.descriptor for outlet in self._routes.values()}:
                    let_go(unused)
                while self._routes:
                    for source in select.select(list(self._routes), [], [])[0]:
                        self._copy(source)
            finally:
                os._exit(0)

    def _hear(self, news: tap.News, running: bool = True) -> None:
        self._full_screen = news.full_screen and os.isatty(2)
        if not news.warning:
            return
        self._warnings.append(news.warning)
        if self._full_screen and running:
            tell("\a")  # the words wait until the program gives the screen back
        if self._killing.on_loop and running:
            self._interrupted_a_loop = True
            self._command.send(signal.SIGINT)
            if self._killing.harder_after and not self._looped:
                signal.signal(signal.SIGALRM, lambda *_: self._command.send(signal.SIGKILL))
                signal.setitimer(signal.ITIMER_REAL, self._killing.harder_after)
        self._looped = True

    def _print_warnings(self) -> None:
        while self._warnings:
            title = " loopwarden: LOOP DETECTED "
            loud = f"\x1b[1;37;41m{title}\x1b[0m" if os.isatty(2) and not os.environ.get("NO_COLOR") else title.lstrip()
            text = "\n" * self._mid_line + f"\a{loud} {self._warnings.pop(0)}\n"
            tell(text.replace("\n", "\r\n") if self._terminal.is_raw and os.isatty(2) else text)
            self._mid_line = False

    def _pass_on(self, number: int, frame: object = None) -> None:
        # An ignored signal, as under nohup, ends nothing. The command may still have set a handler of its own.
        if number in _FOR_THE_LEADER or number in self._inherited.ignored_signals:
            self._command.send_to_leader(number)
            return
        self._told_to_end |= number in _ENDING
        self._command.send(number)

    def _resize(self, *_: object) -> None:
        if self._master not in self._routes:
            self._command.send(signal.SIGWINCH)
            return
        with suppress(OSError, termios.error):
            rows, columns = termios.tcgetwinsize(1)
            termios.tcsetwinsize(self._master, (rows, columns))
            self._tap.put(tap.SIZE, b"%d %d" % (columns or 80, rows or 24))

    def _resume(self, *_: object) -> None:
        if self._master in self._routes:
            self._terminal.make_raw()
            self._resize()

    def _follow_stop(self, number: int) -> None:
        wants_terminal = number in (signal.SIGTTIN, signal.SIGTTOU) and self._master is None
        if not (wants_terminal and self._lent.lend(self._command.group)):
            self._drain()
            self._terminal.restore()
            self._lent.take_back()
            usual = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            os.killpg(0, signal.SIGTSTP) if number == signal.SIGTSTP else os.kill(os.getpid(), signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, usual)
            self._resume()
        self._command.send(signal.SIGCONT)
