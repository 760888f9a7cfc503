"""What goes into Kilo: OpenCode's plugin, in folders of its own."""

from loopwarden.hosts.kilo.spec import HOST
from loopwarden.hosts.opencode.install import setup_of

SETUP = setup_of(HOST)
