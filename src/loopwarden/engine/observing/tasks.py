"""Does a person's prompt set a new task, or send the agent back to the one at hand?"""

import re

_SHORT = 120  # characters; a longer prompt has something of its own to say

_GO_ON = re.compile(
    r"\b(?:go (?:on|ahead)|carry on|keep (?:going|trying|at it|working)|continue|proceed|resume|finish (?:it|up)"
    r"|(?:fix|do|solve) (?:it|that|this)|try (?:harder|something|another|a different)"
    r"|(?:don'?t|do not) (?:stop|give up)"
    r"|contin[uú](?:a|e|ez|ar)|sigue|prossiga|weiter|weitermachen|продолж\w{0,6}|дальше)\b"
    r"|继续|繼續|続け|계속",
    re.IGNORECASE,
)
_MERE_ASSENT = re.compile(r"(?:y|yes|yep|yeah|ok|okay|sure|please|go|\W){0,12}", re.IGNORECASE)


def only_urges_on(prompt: str) -> bool:
    if len(prompt) > _SHORT:
        return False
    return bool(_GO_ON.search(prompt) or _MERE_ASSENT.fullmatch(prompt))
