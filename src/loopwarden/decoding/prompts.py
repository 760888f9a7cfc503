"""Tell what a person typed from what a host put into the person's turn. Any format can carry any host's."""

from loopwarden.engine.events import MAIN_AGENT, OWN_REFUSAL, OWN_STOP, OWN_WORDS, Prompt
from loopwarden.regexes import regex

# Context and bookkeeping, to which no reply is due.
_CONTEXT = regex(
    r"<(environment_context|user_instructions|session_context|turn_aborted|local-command-\w+|command-name"
    r"|bash-(?:input|stdout|stderr)|system-reminder|user_shell_command|skill|ide_\w+)>(?s:.*)</\1>"
    r"|# AGENTS\.md instructions|\[Request interrupted|Caveat: The messages"
)

# People write tags too, so only these, which hosts are known to send, make a prompt automatic.
_AUTOMATIC = regex(
    r"<(?:task-notification|teammate-message|cross-session-message|coordinator-task|scheduled-task|non-user-message"
    r"|hook_prompt|subagent_notification|agent_message_board_notification|codex_delegation|codex_internal_context"
    r"|system_notification)[ >]"
    r"|(?:Stop|SubagentStop|TaskCompleted|TeammateIdle|P(?:re|ost)ToolUse\S*) hook (?:feedback|blocking error)"
    r"|This session is being continued|You have not yet marked the task as complete"
    r"|Please continue (?:working on the task )?on whatever approach|System: Please continue"
)

_ADDED_IN_FRONT = regex(r"<(ide_\w+|system-reminder|system[_-]instruction|hook_context)>(?s:.{0,20000}?)</\1>\s*")
# Claude Code's transcript has a slash command in tags, where its hook gets the line as it was typed.
_SLASH_COMMAND = regex(
    r"<command-message>[^<]*</command-message>\s*<command-name>([^<]*)</command-name>\s*"
    r"(?:<command-args>(?s:(.*))</command-args>)?"
)
_WRAPPING = 400  # characters that a host puts in front of a hook's words
_REQUEST_HEADING = "## My request for Codex:"


def prompt_from(
    text: str, agent: str = MAIN_AGENT, time: float | None = None, automatic: bool = False
) -> Prompt | None:
    text = text.rpartition(_REQUEST_HEADING)[2].strip()
    if _is_our_own(text):
        return None
    text = _as_typed(_without_additions(text))
    if not text or _CONTEXT.match(text):
        return None
    return Prompt(text, agent, automatic or _no_person_typed(text, agent), time)


def rewinding(time: float | None) -> Prompt:
    return Prompt("", automatic=True, time=time, rewinds=True)


def _without_additions(text: str) -> str:
    """The text without the host's context in front of it, and without our nudge behind it."""
    text = text.partition(f"\n\n{OWN_WORDS} ")[0]
    start = 0
    while context := _ADDED_IN_FRONT.match(text, start):
        start = context.end()
    return text[start:]


def _as_typed(text: str) -> str:
    if command := _SLASH_COMMAND.fullmatch(text):
        return " ".join(command.groups("")).strip()
    return text


def _no_person_typed(text: str, agent: str) -> bool:
    return agent != MAIN_AGENT or _AUTOMATIC.match(text) is not None


def _is_our_own(text: str) -> bool:
    """Some hosts put a nudge or a held turn's reason to the model as a prompt. A stop is quoted only by the person."""
    if text.startswith((OWN_STOP, OWN_REFUSAL)):
        return False
    is_wrapped_by_host = bool(_AUTOMATIC.match(text)) and OWN_WORDS in text[:_WRAPPING]
    return text.startswith(OWN_WORDS) or is_wrapped_by_host
