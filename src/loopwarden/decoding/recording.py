"""The bookkeeping that every reader shares: number the calls, join them to results, note what was spent."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.decoding.jobs import Jobs
from loopwarden.decoding.prompts import prompt_from
from loopwarden.decoding.results import unwrap, with_result
from loopwarden.engine.events import MAIN_AGENT, Event, Message, ToolCall
from loopwarden.redact import mask_name, masked_id, name_excerpt

_MAX_WAITING = 1000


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
    cache_write_1h: int = 0  # the part of `cache_write` that is kept for an hour, and costs more
    time: float | None = None
    is_inherited: bool = False  # a fork has copied it from the run that paid for it

    @property
    def tokens(self) -> int:
        return self.input + self.output


class Recording:
    """One run as it is read. Events go to `listener` as their results arrive, as they would live."""

    def __init__(self, format: str, listener: Callable[[Event], object]) -> None:
        self.format = format
        self.calls = 0
        self.spends: dict[object, Spend] = {}
        # These two are stored and shown as they stand here, so they are masked.
        self.id: str | None = None
        self.project: str | None = None
        self.agent_types: dict[str, str] = {}  # by the masked id of each subagent
        self.is_attended: bool | None = None  # whether a person sat at it, where the file says
        self._listener = listener
        self._known_ids: set[str] = set()
        self._waiting: list[ToolCall] = []
        self._jobs = Jobs()

    def note_id(self, id: str | None) -> None:
        """The first id that a file gives is the run's."""
        if not self.id:
            self.id = _masked(id)

    def note_project(self, folder: str | None) -> None:
        """The first folder that a file gives is the run's project."""
        if not self.project:
            self.project = folder and mask_name(folder)

    def note_agent_type(self, agent: str | None, type: str | None) -> None:
        if agent and type and agent != MAIN_AGENT:
            self.agent_types[masked_id(agent)] = name_excerpt(type)

    def prompt(self, text: str, time: float | None = None, agent: str = MAIN_AGENT, automatic: bool = False) -> None:
        if prompt := prompt_from(text, agent, time, automatic):
            self._listener(prompt)

    def message(self, text: str, time: float | None = None, agent: str = MAIN_AGENT) -> None:
        if text.strip():
            self._listener(Message(text, agent, time))

    def call(
        self,
        call: ToolCall,
        id: str | None = None,
        time: float | None = None,
        agent: str = MAIN_AGENT,
        batch: str | None = None,
    ) -> None:
        """Count a call, unless its id was seen before."""
        if id in self._known_ids:
            return
        if usable := usable_id(id):
            self._known_ids.add(usable)
        self.calls += 1
        self.note_project(call.cwd)
        call = replace(call, id=_masked(id), time=time, agent=agent, batch=usable_id(batch), number=self.calls)
        self._waiting.append(call)
        if len(self._waiting) > _MAX_WAITING:
            self._give_up_on(self._waiting.pop(0))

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
        call = self._take_waiting(_masked(id), agent)
        if call is None:
            return
        result = unwrap(text, shell=call.kind == "shell", exit_code=exit_code, is_error=is_error)
        if cancelled:
            result = replace(result, ending="cancelled")
        call = replace(with_result(call, result), time=time or call.time)
        self._listener(self._jobs.joined(call, result.job))

    def spend(self, spend: Spend, key: object = None, first_call: int | None = None) -> None:
        """Note a reply's cost. Of several reports under the same key, the largest counts."""
        if key is None:
            key = len(self.spends)
        if earlier := self.spends.get(key):
            if earlier.tokens > spend.tokens:
                return
            first_call = earlier.first_call
        elif first_call is None:
            first_call = self.calls + 1
        self.spends[key] = replace(spend, first_call=first_call, agent=masked_id(spend.agent))

    def finish(self) -> None:
        for call in self._waiting:
            self._give_up_on(call)
        self._waiting.clear()

    def _take_waiting(self, id: str | None, agent: str | None) -> ToolCall | None:
        for position, call in enumerate(self._waiting):
            if call.id == id and agent in (None, call.agent):
                return self._waiting.pop(position)
        return None

    def _give_up_on(self, call: ToolCall) -> None:
        self._listener(replace(call, ending="cancelled"))


StartRun = Callable[[], Recording]


def usable_id(id: str | None) -> str | None:
    """The id, unless it identifies nothing: publishing tools blank out random-looking strings."""
    if not id or "REDACTED" in id:
        return None
    return id


def _masked(id: str | None) -> str | None:
    """An id as a hook has it, so that the two can be matched."""
    return id and masked_id(id)
