"""The settings, as one request sees them."""

from collections.abc import Mapping
from pathlib import Path

from loopwarden.places import places, project_of
from loopwarden.settings import Settings, lenient_settings


class SettingsReader:
    """A reader lasts for one request, and loads the settings of each project once."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.places = places(environment)
        self._environment = environment
        self._loaded: dict[Path, tuple[Settings, list[str]]] = {}

    def load(self, folder: Path) -> tuple[Settings, list[str]]:
        """Return the settings that hold in the folder, and the mistakes in their sources."""
        project = project_of(folder)
        if project not in self._loaded:
            self._loaded[project] = lenient_settings(project, self._environment)
        return self._loaded[project]

    def settings(self, folder: Path) -> Settings:
        settings, _ = self.load(folder)
        return settings
