"""How far a to-do list has come, in whichever shape a tool takes it."""

import re

from loopwarden.decoding.fields import Record, mappings
from loopwarden.engine.outline import PlanState
from loopwarden.regexes import regex

_PLANNING_TOOL = regex(r"todo|plan|task_?(?:list|tracker)|checklist", re.IGNORECASE)
_PLAN_FILE = regex(r"(?<![a-z])plan\.(?:md|txt)\Z", re.IGNORECASE)
_DONE = ("completed", "complete", "done", "cancelled", "skipped")
_OPEN = ("pending", "in_progress", "in-progress", "todo", "not-started", "not_started")
_MAX_CHECKLIST = 10_000  # characters
_CHECKBOX = regex(r"^ {0,8}(?:[-*] |\d{1,3}\. )?\[([ xX~-])\] ", re.MULTILINE)


def plan_in(tool: str, arguments: Record) -> PlanState | None:
    if not _PLANNING_TOOL.search(tool.rpartition("__")[2]):
        return None
    return next(filter(None, map(_plan_in_argument, arguments.values())), None)


def plan_in_file(path: str, text: str) -> PlanState | None:
    """Of a file that is written whole. A plan in prose has no items to count."""
    is_named_a_plan = bool(text and _PLAN_FILE.search(path))
    return _checklist_in(text) or (PlanState(done=0, items=0) if is_named_a_plan else None)


def _checklist_in(text: str) -> PlanState | None:
    """Only a text that is mostly check boxes is a to-do list."""
    if len(text) > _MAX_CHECKLIST or "] " not in text:
        return None
    boxes = _CHECKBOX.findall(text.lower())
    if not boxes or len(boxes) < len([line for line in text.splitlines() if line.strip()]) / 2:
        return None
    return PlanState(done=boxes.count("x"), items=len(boxes))


def _plan_in_argument(given: object) -> PlanState | None:
    if isinstance(given, str):
        return _checklist_in(given)
    statuses = [str(item.get("status")).lower() for item in mappings(given)]
    done = [status for status in statuses if status in _DONE]
    is_a_to_do_list = done or any(status in _OPEN for status in statuses)
    return PlanState(done=len(done), items=len(statuses)) if is_a_to_do_list else None
