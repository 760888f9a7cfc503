"""One failure that the person has silenced. It is known by its cause, whichever command meets it."""

from collections.abc import Collection

from msgspec.structs import replace

from loopwarden.digests import digest
from loopwarden.engine.observations import SeenCall, Symptom
from loopwarden.engine.stored import stored_call


def key_of(call: SeenCall) -> str:
    """A report of several failures is known as a whole, so that a new one among them is not silenced with them."""
    if call.fingerprint and call.tally > 1:
        return call.fingerprint
    return call.shown.cause_key or call.fingerprint or digest(call.action_key, call.result_key)


def key_of_symptom(symptom: Symptom) -> str:
    return digest("symptom", str(symptom.key), str(symptom.target))


def without_silenced(call: SeenCall, silenced: Collection[str]) -> SeenCall:
    """The call as the detectors are to see it."""
    if key_of(call) in silenced:
        return replace(stored_call(call), traits=call.traits | {"allowed"})
    symptoms = tuple(each for each in call.symptoms if key_of_symptom(each) not in silenced)
    return call if symptoms == call.symptoms else replace(stored_call(call), symptoms=symptoms)
