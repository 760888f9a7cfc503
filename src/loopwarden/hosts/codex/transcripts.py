"""The formats in which Codex records a run."""

from loopwarden.hosts.codex import code_mode, exec_stream, rollout, usage
from loopwarden.hosts.spec import Transcripts

TRANSCRIPTS = Transcripts(
    formats=(rollout.FORMAT, exec_stream.FORMAT), wrapped_call=code_mode.wrapped_call, meter=usage.meter
)
