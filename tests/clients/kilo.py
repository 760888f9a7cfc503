"""Kilo CLI, which is OpenCode under other names."""

from collections.abc import Sequence

from clients.opencode import OpenCode

DISABLED = ("SESSION_INGEST", "PRESENCE", "CODEBASE_INDEXING")


class Kilo(OpenCode):
    host = "kilo"
    program = "kilo"
    transcript_glob = ".local/share/kilo/kilo.db"
    plugin_package = "@kilocode/plugin"

    def configure(self) -> None:
        super().configure()
        self.env |= {f"KILO_DISABLE_{feature}": "1" for feature in DISABLED} | {"KILO_TELEMETRY_LEVEL": "off"}
        # Without garbage collection it would take over 3 GB. With a large heap it collects seldom.
        self.env |= {"BUN_JSC_useGC": "1", "BUN_JSC_largeHeapSize": str(2**29)}

    def headless(self, prompt: str, args: Sequence[str]) -> list[str]:
        return super().headless(prompt, ["--auto", *args])
