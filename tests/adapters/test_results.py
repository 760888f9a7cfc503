import pytest

from loopwarden import Monitor
from loopwarden.adapters.results import finished
from loopwarden.decoding.tools import describe


@pytest.mark.parametrize(
    ("tool", "text", "has_failed", "exit_code"),
    [
        ("shell", "no rule\n\nExit code: 2", None, 2),
        ("deploy", "exit status 3\nno rule", None, 3),
        ("deploy", "no rule\n[returncode=1]\n", None, 1),
        ("deploy", '{"exit_code": 4, "stderr": "no rule"}', None, 4),
        ("deploy", "The manual explains exit code 2", None, None),
        ("read_file", "an old log\nExit code: 2", None, None),
        ("shell", "no rule\nExit code: 2", True, 2),
        ("shell", "no rule\nExit code: 2", False, None),
        ("shell", "no rule\nExit code: 0", True, None),
    ],
)
def test_a_stated_exit_code_counts_unless_it_is_overruled(tool, text, has_failed, exit_code):
    call = finished(describe(tool, {}), text, has_failed=has_failed)
    assert (call.exit_code, call.is_error) == (exit_code, has_failed)


@pytest.mark.parametrize("text", ["Error: no such customer", '{"error": "no such customer"}'])
@pytest.mark.parametrize(("has_failed", "is_signalled"), [(None, True), (False, False)])
def test_the_application_can_say_that_an_error_is_an_answer(text, has_failed, is_signalled):
    monitor = Monitor()
    for name in ("ann", "bo", "cy", "di"):
        monitor.observe(finished(describe("look_up", {"name": name}), text, has_failed=has_failed))
    assert bool(monitor.signals) == is_signalled
