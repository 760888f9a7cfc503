"""The command line: one module per verb."""

import sys


def main() -> None:
    """What runs on the agent's path goes round click, whose import alone would show."""
    has_shortcuts = sys.platform != "win32"
    only_asks = not {"--print-command", "--help", "-h"}.isdisjoint(sys.argv)
    match sys.argv[1:]:
        case ["hook" | "mod", _, *_] if has_shortcuts and not only_asks:
            from loopwarden.live import messenger

            messenger.run_hook(sys.argv[1:])
        case ["status", "--line"] if has_shortcuts:
            from loopwarden.commands.status_line import print_line

            print_line()
        case _:
            from loopwarden.collector import collect_seldom

            collect_seldom()
            from loopwarden.commands.group import run

            run()
