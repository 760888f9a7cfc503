"""What the hosts share that take a JavaScript plugin in place of command hooks."""

import json
from typing import NamedTuple

from loopwarden.decoding.fields import Record
from loopwarden.hosts.hook_event import HookEvent, Reply
from loopwarden.hosts.install_plan import client_words
from loopwarden.hosts.team_hooks import SAY_MISSING, SIGNATURE, WIDER_PATH
from loopwarden.places import ASSETS

_SCRIPTS = ASSETS / "plugins"
_IMPORT = 'import { ask } from "./ask.js";\n'


class Plugin(NamedTuple):
    host: str
    script: str  # its text, which imports `ask`
    first_event: str  # the name of the one with which a conversation starts

    def installed(self, *channel: str) -> str:
        return self._as_one_file(f"Written by `loopwarden install {self.host}`", client_words(), channel)

    def for_team(self) -> str:
        """The plugin adds `hook HOST` as arguments, and takes no answer for leave to go on."""
        script = (
            f'{WIDER_PATH}; command -v loopwarden >/dev/null && exec loopwarden "$@" team; '
            f"""grep -q '"hook_event_name":"{self.first_event}"' && {SAY_MISSING}"""
        )
        return self._as_one_file(SIGNATURE, ["sh", "-c", script, "sh"], ())

    def _as_one_file(self, signature: str, client: list[str], channel: tuple[str, ...]) -> str:
        """A host takes whatever a plugin exports for a plugin, so `ask` is not exported."""
        ask = script_named("ask.js").replace("export function", "function")
        ask = ask.replace('["hook", "HOST"]', json.dumps(["hook", self.host, *channel]))
        ask = ask.replace('["loopwarden"]', json.dumps(client))
        heading = f"// {signature}. It passes events to loopwarden and carries out the replies.\n"
        return heading + self.script.replace(_IMPORT, ask)


def script_named(name: str) -> str:
    return (_SCRIPTS / name).read_text("utf-8")


def reply_to_plugin(event: HookEvent, reply: Reply) -> Record:
    fields = {"context": reply.context, "deny": reply.deny, "stop": reply.stop, "hold": reply.hold}
    more = {"notice": reply.notice, "approve": reply.is_approval}
    return {name: value for name, value in (fields | more).items() if value}
