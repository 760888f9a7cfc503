"""The settings, and where they come from."""

from loopwarden.places import PROJECT_FILE, project_file
from loopwarden.settings.loading import (
    SettingsError,
    file_layer,
    lenient_settings,
    load_settings,
)
from loopwarden.settings.mistakes import mistake_in
from loopwarden.settings.schema import Budget, Check, Settings

__all__ = [
    "PROJECT_FILE",
    "Budget",
    "Check",
    "Settings",
    "SettingsError",
    "file_layer",
    "lenient_settings",
    "load_settings",
    "mistake_in",
    "project_file",
]
