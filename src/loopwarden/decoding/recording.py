"""The bookkeeping that every reader shares: number the calls, join them to results, note what was spent."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.decoding.fields import identifier
from loopwarden.decoding.prompts import prompt_from
from loopwarden.decoding.results import Result, unwrap, with_result, without_job_note
from loopwarden.engine.events import MAIN_AGENT, Event, Message, ToolCall
from loopwarden.redact import mask_name, masked_id

_TERMINAL = "terminal"  # the handle of a command that is polled with an empty line
_MAX_WAITING = 1000
_MAX_JOB_OUTPUT = 200_000


class Spend(Struct, frozen=True):
    """One reply of the model. `input` includes the cached tokens."""

    model: str | None = None
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    dollars: float | None = None
    agent: str = MAIN_AGENT
    first_call: int = 0  # the number that the reply's first call has, or would have had


class Recording:
    """One run as it is read. Events go to `listener` as their results arrive, as they would live."""

    def __init__(self, format: str, listener: Callable[[Event], object]) -> None:
        self.format = format
        self.calls = 0
        self.spends: dict[object, Spend] = {}
        self._id: str | None = None
        self._project: str | None = None
        self._listener = listener
        self._known_ids: set[str] = set()
        self._waiting: list[ToolCall] = []
        self._jobs: dict[str, ToolCall] = {}

    @property
    def id(self) -> str | None:
        """The run's id. Like its project it is stored and shown as it stands here, so it is masked."""
        return self._id

    @id.setter
    def id(self, id: str | None) -> None:
        self._id = id and masked_id(id)

    @property
    def project(self) -> str | None:
        return self._project

    @project.setter
    def project(self, folder: str | None) -> None:
        if folder != self._project:
            self._project = folder and mask_name(folder)

    def prompt(self, text: str, time: float | None = None, agent: str = MAIN_AGENT, automatic: bool = False) -> None:
        if prompt := prompt_from(text, agent, time, automatic):
            self._listener(prompt)

    def message(self, text: str, time: float | None = None, agent: str = MAIN_AGENT) -> None:
        if text and not text.isspace():
            self._listener(Message(text, agent, time))

    def knows(self, id: str | None) -> bool:
        return id in self._known_ids

    def call(
        self,
        call: ToolCall,
        id: str | None = None,
        time: float | None = None,
        agent: str = MAIN_AGENT,
        batch: str | None = None,
    ) -> None:
        """Count a call, unless its id was seen before."""
        if self.knows(id):
            return
        if id and _identifies(id):
            self._known_ids.add(id)
        self.calls += 1
        self.project = self.project or call.cwd
        batch = batch if batch and _identifies(batch) else None
        id = id and masked_id(id)  # as a hook has it, so that the two can be matched
        self._waiting.append(replace(call, id=id, time=time, agent=agent, batch=batch, number=self.calls))
        if len(self._waiting) > _MAX_WAITING:
            self._listener(replace(self._waiting.pop(0), ending="cancelled"))

    def result(
        self,
        id: str | None,
        text: str,
        time: float | None = None,
        *,
        exit_code: int | None = None,
        is_error: bool | None = None,
        cancelled: bool = False,
        agent: str | None = None,
    ) -> None:
        """Complete the waiting call with this id. A result whose call is missing is dropped."""
        id = id and masked_id(id)
        matches = [call for call in self._waiting if call.id == id and agent in (None, call.agent)]
        if not matches:
            return
        call = matches[0]
        self._waiting.remove(call)
        result = unwrap(text, shell=call.kind == "shell", exit_code=exit_code, is_error=is_error)
        ending = "cancelled" if cancelled else result.ending
        call = replace(with_result(call, result), ending=ending, time=time or call.time)
        self._listener(self._joined_to_job(call, result))

    def spend(self, spend: Spend, key: object = None, first_call: int | None = None) -> None:
        """Note a reply's cost. A later report under the same key replaces the earlier one."""
        key = key or len(self.spends)
        first_call = self.spends[key].first_call if key in self.spends else first_call or self.calls + 1
        self.spends[key] = replace(spend, first_call=first_call, agent=masked_id(spend.agent))

    def finish(self) -> None:
        for call in self._waiting:
            self._listener(replace(call, ending="cancelled"))
        self._waiting.clear()

    def _joined_to_job(self, call: ToolCall, result: Result) -> ToolCall:
        """The poll that sees a slow command exit stands for that command, with all of its output."""
        command = (call.command or "").strip()
        handle = identifier(call.input.get("session_id") or call.input.get("sessionId")) or _TERMINAL * (
            call.kind == "shell"
        )
        job = self._jobs.pop(handle, None)
        if job is None or command or call.input.get("chars") or call.input.get("action") in ("kill", "write"):
            if call.ending == "running" and command and not call.input.get("is_input"):
                self._jobs[result.job or _TERMINAL] = call
            return call
        output = (without_job_note(job.output) + call.output)[-_MAX_JOB_OUTPUT:]
        if call.ending == "running":
            self._jobs[handle] = replace(job, output=output)
            return call
        return replace(call, tool=job.tool, kind="shell", command=job.command, cwd=job.cwd, output=output)


def _identifies(id: str) -> bool:
    """Publishing tools blank out random-looking strings, ids included."""
    return "REDACTED" not in id


StartRun = Callable[[], Recording]
