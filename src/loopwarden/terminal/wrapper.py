"""The wrapper's loop: wait for output, keys, signals and news, until the command ends."""

import os
import select
import signal
import termios
import time
from contextlib import suppress
from typing import NamedTuple

from loopwarden.terminal import protocol, statuses, supervisor
from loopwarden.terminal.alarms import Alarms
from loopwarden.terminal.inherited import STDOUT, take_over
from loopwarden.terminal.keyboard import Keyboard
from loopwarden.terminal.minder import Minder
from loopwarden.terminal.output import Output
from loopwarden.terminal.protocol import Watching
from loopwarden.terminal.streams import open_streams
from loopwarden.terminal.tap import Tap
from loopwarden.terminal.tty import LentTerminal, RawTerminal

_QUIET = 0.05  # seconds without output, after which no escape sequence is half written
_USUAL_COLUMNS, _USUAL_ROWS = 80, 24  # for a terminal that gives its size as 0

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
# A terminal sends the first to a whole job. The others are meant for one process, and would kill its children.
_FOR_THE_GROUP = (*_ENDING, signal.SIGTSTP)
_FOR_THE_LEADER = (signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGABRT)
_HANDLED = (*_FOR_THE_GROUP, *_FOR_THE_LEADER, signal.SIGWINCH, signal.SIGCONT)
_ASKING_FOR_THE_TERMINAL = (signal.SIGTTIN, signal.SIGTTOU)


class Killing(NamedTuple):
    on_loop: bool
    harder_after: float | None  # seconds from SIGINT to SIGKILL


def wrap(watching: Watching, killing: Killing, minder: Minder | None = None) -> int:
    """Run the command to its end. Returns our exit status."""
    return _Wrapper(watching, killing, minder).run()


class _Wrapper:
    def __init__(self, watching: Watching, killing: Killing, minder: Minder | None) -> None:
        since = time.time()
        self._killing = killing
        self._inherited = take_over()
        self._minder = minder
        if killing.on_loop or minder:
            self._inherited = self._inherited.with_interrupts()
        # A signal that comes before there is a command to pass it to waits until `_handle_signals` unblocks it.
        signal.pthread_sigmask(signal.SIG_BLOCK, _HANDLED)
        streams = open_streams(self._inherited.closed_streams)
        self._is_behind_pipes = streams.master is None
        self._terminal = RawTerminal()
        self._lent = LentTerminal()
        self._command = supervisor.start(watching.words, streams, self._inherited)
        ours = [*streams.routes, self._command.lifeline, self._command.reports]
        self._tap = Tap(watching, self._command.group, since, ours)
        self._output = Output(streams, self._tap, self._should_be_gone)
        self._keyboard = Keyboard(self._terminal, self._tap)
        self._alarms = Alarms(self._terminal, self._output)
        self._saw_a_loop = False
        self._interrupted_a_loop = False
        self._told_to_end = False
        self._command_ended = False

    def run(self) -> int:
        if self._minder:
            self._minder.start(self._command.group)  # while signals are blocked, so that its threads take none
        self._handle_signals()
        try:
            self._resume()
            wait_status = self._relay()
            self._command_ended = True
            if self._minder:
                self._minder.note_end()
            self._output.drain()
        finally:
            self._restore_terminal()
        if self._told_to_end or self._interrupted_a_loop:
            self._end_what_is_left()
        self._command.release()
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._print_last_warnings()
        self._leave_a_pump()
        if self._saw_a_loop and self._killing.on_loop:
            return statuses.STOPPED_A_LOOP
        return self._output.status_after(statuses.from_wait_status(wait_status))

    def _relay(self) -> int:
        """Returns the command's wait status, once it has ended."""
        while True:
            readable, writable = self._wait()
            self._output.pass_on(readable)
            self._pass_keys(readable, writable)
            if self._tap.descriptor in writable:
                self._tap.send()
            if self._tap.descriptor in readable:
                self._take_news()
            is_good_time = not self._output.is_mid_line or not readable
            if self._alarms.are_due and is_good_time:
                self._alarms.print_all()
            if self._command.reports in readable:
                wait_status = self._command.next_status()
                if not os.WIFSTOPPED(wait_status):
                    return wait_status
                self._follow_stop(os.WSTOPSIG(wait_status))

    def _wait(self) -> tuple[list[int], list[int]]:
        """Returns the descriptors that can be read, and those that can be written."""
        reading = [*self._output.descriptors(), self._command.reports]
        if self._keyboard.wants_keys:
            reading.append(self._terminal.descriptor)
        if self._tap.is_open:
            reading.append(self._tap.descriptor)

        writing = []
        pause = self._tap.pause
        if self._tap.has_backlog and not pause:
            writing.append(self._tap.descriptor)
        master = self._output.open_master
        if self._keyboard.unsent and master is not None:
            writing.append(master)

        timeout = pause or None
        if self._alarms.are_due:
            timeout = _QUIET
        readable, writable, _ = select.select(reading, writing, [], timeout)
        return readable, writable

    def _pass_keys(self, readable: list[int], writable: list[int]) -> None:
        was_typed = self._terminal.descriptor in readable
        if was_typed:
            self._keyboard.read()
        master = self._output.open_master
        if master is None:
            return
        if was_typed or master in writable:
            self._keyboard.send(master)

    def _take_news(self) -> None:
        for news in self._tap.receive():
            self._alarms.take(news)
            if news.warning:
                self._saw_a_loop = True
                self._alarms.ring_if_held_back()
                if self._killing.on_loop:
                    self._interrupt_the_loop()

    def _interrupt_the_loop(self) -> None:
        self._command.send(signal.SIGINT)
        if self._killing.harder_after and not self._interrupted_a_loop:
            signal.signal(signal.SIGALRM, lambda *_: self._command.send(signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, self._killing.harder_after)
        self._interrupted_a_loop = True

    def _should_be_gone(self) -> bool:
        """Once a signal has ended the command, a reader that takes nothing must not keep the wrapper alive."""
        was_interrupted = self._minder is not None and self._minder.has_interrupted
        if not (self._told_to_end or was_interrupted):
            return False
        return self._command_ended or self._command.has_report()

    def _end_what_is_left(self) -> None:
        if self._killing.harder_after:
            self._command.send(signal.SIGKILL)
        else:
            self._command.send(signal.SIGTERM)

    def _print_last_warnings(self) -> None:
        for news in self._tap.finish():
            self._alarms.take(news)
            if news.warning:
                self._saw_a_loop = True
        self._alarms.print_all()

    def _leave_a_pump(self) -> None:
        """What the command left running in the background may still write to its pipes."""
        self._output.drop_terminal()
        if self._output.is_open and os.fork() == 0:
            try:
                self._inherited.restore_handlers(_HANDLED)
                self._output.pump()
            finally:
                os._exit(0)

    def _handle_signals(self) -> None:
        for number in (*_FOR_THE_GROUP, *_FOR_THE_LEADER):
            signal.signal(number, self._pass_signal)
        signal.signal(signal.SIGWINCH, self._resize)
        signal.signal(signal.SIGCONT, self._resume)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _HANDLED)

    def _pass_signal(self, number: int, frame: object) -> None:
        # An ignored signal, as under nohup, ends nothing. The command may still have set a handler of its own.
        if number in _FOR_THE_LEADER or number in self._inherited.ignored_signals:
            self._command.send_to_leader(number)
            return
        if number in _ENDING:
            self._told_to_end = True
        self._command.send(number)

    def _resize(self, *_: object) -> None:
        master = self._output.open_master
        if master is None:
            self._command.send(signal.SIGWINCH)
            return
        with suppress(OSError, termios.error):
            rows, columns = termios.tcgetwinsize(STDOUT)
            termios.tcsetwinsize(master, (rows, columns))
            self._tap.put(protocol.SIZE, b"%d %d" % (columns or _USUAL_COLUMNS, rows or _USUAL_ROWS))

    def _resume(self, *_: object) -> None:
        if self._output.open_master is not None:
            self._terminal.make_raw()
            self._resize()

    def _restore_terminal(self) -> None:
        self._terminal.restore()
        self._lent.take_back()

    def _follow_stop(self, number: int) -> None:
        """The command was stopped by this signal. Lend it the terminal if it asks for that, or else stop with it."""
        wants_terminal = number in _ASKING_FOR_THE_TERMINAL and self._is_behind_pipes
        got_terminal = wants_terminal and self._lent.lend(self._command.group)
        if not got_terminal:
            self._output.drain()
            self._restore_terminal()
            _suspend_ourselves(whole_job=number == signal.SIGTSTP)
            self._resume()
        self._command.send(signal.SIGCONT)


def _suspend_ourselves(*, whole_job: bool) -> None:
    """Returns when the shell lets us go on."""
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    if whole_job:
        os.killpg(0, signal.SIGTSTP)
    else:
        os.kill(os.getpid(), signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, handler)
