"""The bookkeeping that every reader shares: number the calls, join them to results, note what was spent."""

from array import array
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from loopwarden.decoding.jobs import Jobs
from loopwarden.decoding.marks import UNMARKED, if_random, mark_of
from loopwarden.decoding.prompts import prompt_from, rewinding
from loopwarden.decoding.results import unwrap, with_result
from loopwarden.decoding.waiting import WaitingCalls
from loopwarden.digests import digest
from loopwarden.engine.events import MAIN_AGENT, Event, Message, ToolCall
from loopwarden.packed import Numbering, Pages
from loopwarden.redact import mask_name, masked_id, name_excerpt

_MAX_WAITING = 1000


class Spend(Struct, frozen=True, gc=False):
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
    mark: int = UNMARKED

    @property
    def tokens(self) -> int:
        return self.input + self.output


class Recording:
    """One run as it is read. Events go to `listener` as their results arrive, as they would live."""

    def __init__(self, format: str, listener: Callable[[Event], object]) -> None:
        self.format = format
        self.calls = 0
        self.spends: Pages[Spend] = Pages()  # in the order of their first reports
        self.totals: dict[str | None, Spend] = {}  # by model, where the host adds up what it has cost
        self.marks = array("Q")  # one for each call
        self.is_fork = False  # the file says that it starts with another run's past
        # These two are stored and shown as they stand here, so they are masked.
        self.id: str | None = None
        self.project: str | None = None
        self.agent_types: dict[str, str] = {}  # by the masked id of each subagent
        self.is_attended: bool | None = None  # whether a person sat at it, where the file says
        self.listener = listener
        self.on_finish: Callable[[], None] | None = None  # for a reader that holds calls back
        self._spend_keys = Numbering()
        self._models: set[str | None] = set()  # of the spends, whose pages a checkpoint cannot search for secrets
        self._tellings = Numbering()  # a digest for each call that has an id
        self._waiting = WaitingCalls()
        self._jobs = Jobs()

    def __getstate__(self) -> dict[str, object]:
        """Whoever unpickles it gives it a listener again."""
        return vars(self) | {"listener": None}

    @property
    def waiting(self) -> list[ToolCall]:
        """The calls that have no result yet."""
        return list(self._waiting)

    def note_id(self, id: str | None) -> None:
        """The first id that a file gives is the run's."""
        if not self.id:
            self.id = _masked(id)

    def note_project(self, folder: str | None) -> None:
        """The first folder that a file gives is the run's project."""
        if not self.project:
            self.project = folder and mask_name(folder)

    def note_late_folder(self, folder: str) -> None:
        """Some files name a folder only with a result, and the first call would seem to have run elsewhere."""
        self.note_project(folder)
        calls, self._waiting = self._waiting, WaitingCalls()
        for call in calls:
            self._waiting.add(call if call.cwd else replace(call, cwd=folder))

    def note_agent_type(self, agent: str | None, type: str | None) -> None:
        if agent and type and agent != MAIN_AGENT:
            self.agent_types[masked_id(agent)] = name_excerpt(type)

    def note_total(self, total: Spend) -> None:
        if total.dollars and total.tokens:
            self.totals[total.model] = total

    def prompt(self, text: str, time: float | None = None, agent: str = MAIN_AGENT, automatic: bool = False) -> None:
        if prompt := prompt_from(text, agent, time, automatic):
            self.listener(prompt)

    def rewind(self, time: float | None) -> None:
        """The conversation goes on from an earlier point."""
        self.finish()
        self.listener(rewinding(time))

    def message(self, text: str, time: float | None = None, agent: str = MAIN_AGENT) -> None:
        if text.strip():
            self.listener(Message(text, agent, time))

    def call(
        self,
        call: ToolCall,
        id: str | None = None,
        time: float | None = None,
        agent: str = MAIN_AGENT,
        batch: str | None = None,
        *,
        origin: str | None = None,
        is_id_unique: bool = False,
    ) -> None:
        """Count a call, unless the file has told of it before.

        `origin` is what stays the same where a fork or an export repeats the call, if a random id does not say that.
        """
        call = replace(call, id=_masked(id), time=time, agent=agent, batch=usable_id(batch), number=self.calls + 1)
        random_id = if_random(usable_id(id))
        occasion = None if is_id_unique or random_id else call.batch or time
        if id and usable_id(id) and self._is_told_again(call, id, occasion):
            return
        self.calls += 1
        self.note_project(call.cwd)
        origin = random_id or origin or self._moment(time)
        self.marks.append(mark_of(origin, call.command or call.path) if origin else UNMARKED)
        self._waiting.add(call)
        if len(self._waiting) > _MAX_WAITING:
            self._give_up_on(next(iter(self._waiting)))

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
        self.listener(self._jobs.joined(call, result.job))

    def spend(
        self, spend: Spend, key: object = None, first_call: int | None = None, *, origin: str | None = None
    ) -> None:
        """Note a reply's cost. Of several reports under the same key, the largest counts."""
        self.is_fork |= spend.is_inherited
        if key is None:
            key = len(self._spend_keys)
        position = self._spend_keys.number_of(key)
        if position is None:
            position = len(self._spend_keys)
            self._spend_keys.add(key)
        if earlier := self.spends.get(position):
            if earlier.tokens > spend.tokens:
                return
            first_call, mark = earlier.first_call, earlier.mark
        else:
            origin = origin or self._moment(spend.time)
            mark = mark_of("reply", origin, spend.input) if origin else UNMARKED
        self._models.add(spend.model)
        self.spends[position] = replace(
            spend, first_call=first_call or self.calls + 1, agent=masked_id(spend.agent), mark=mark
        )

    def has_spend(self, key: object) -> bool:
        return self._spend_keys.number_of(key) is not None

    def finish(self) -> None:
        if self.on_finish:
            self.on_finish()
        for call in self.waiting:
            self._give_up_on(call)

    def _moment(self, time: float | None) -> str | None:
        return f"{self.id} {time}" if self.id and time else None

    def _is_told_again(self, call: ToolCall, id: str, occasion: str | float | None) -> bool:
        """Some providers give every call the same id, so on another occasion it stands for a new call."""
        telling = digest(id, str(occasion), call.tool, str(call.command), str(call.path))
        if not self._tellings.add(telling):
            return True
        namesakes = self._waiting.with_id(call.id)
        if any(waiting.input == call.input for waiting in namesakes):
            return True
        for waiting in namesakes:
            was_left_unanswered = waiting.agent == call.agent and waiting.batch != call.batch
            if was_left_unanswered:  # or it would be given this call's result
                self._give_up_on(waiting)
        return False

    def _take_waiting(self, id: str | None, agent: str | None) -> ToolCall | None:
        for call in self._waiting.with_id(id):
            if agent in (None, call.agent):
                self._waiting.remove(call)
                return call
        return None

    def _give_up_on(self, call: ToolCall) -> None:
        self._waiting.remove(call)
        self.listener(replace(call, ending="cancelled"))


StartRun = Callable[[], Recording]


def usable_id(id: str | None) -> str | None:
    """The id, unless it identifies nothing: publishing tools blank out random-looking strings."""
    if not id or "REDACTED" in id:
        return None
    return id


def _masked(id: str | None) -> str | None:
    """An id as a hook has it, so that the two can be matched."""
    return id and masked_id(id)
