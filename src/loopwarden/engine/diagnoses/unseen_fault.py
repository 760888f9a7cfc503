"""The person keeps reporting a fault that the agent has never looked at."""

from collections.abc import Sequence

from loopwarden.engine.diagnoses import catalogue
from loopwarden.engine.diagnoses.stretch import Explanation
from loopwarden.engine.observations import SeenCall

_FEWEST_EDITS = 2


def explain_complaints(acts: Sequence[SeenCall]) -> Explanation:
    """`acts` are all that the agent did since an earlier report, but for its looks at files."""
    edits = [call for call in acts if call.edited]
    if len(edits) < _FEWEST_EDITS or any(call.clues.may_try_it_out for call in acts):
        return Explanation()
    has_built = any(call.role == "run" for call in acts)
    ran = "nothing but builds, linters or git" if has_built else "nothing"
    fact = f"Between the latest reports the agent edited and ran {ran}, so it has not seen the fault for itself."
    return Explanation(catalogue.NEVER_REPRODUCED.says(fact))
