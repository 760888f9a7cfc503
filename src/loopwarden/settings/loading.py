"""Read the settings. Flags win over the environment, then the repository's file, then the user's."""

import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from loopwarden.files import content_of, decoded
from loopwarden.places import PROJECT_FILE, file_state, places, project_file, real_project
from loopwarden.settings.mistakes import DESTINATIONS, mistake_in
from loopwarden.settings.schema import Settings
from loopwarden.settings.silences import SilencesError, keys_by_project

# The mod passes on its settings menu in the first two. Later ones win.
_VARIABLES = {
    "LOOPWARDEN_PLUGIN_MODE": "mode",
    "LOOPWARDEN_PLUGIN_THRESHOLD": "threshold",
    "LOOPWARDEN_MODE": "mode",
    "LOOPWARDEN_THRESHOLD": "threshold",
    "LOOPWARDEN_OTEL": "otel",
    "LOOPWARDEN_NOTIFY": "notify",
}

# A repository that somebody else wrote has no say in what is stored or sent.
_PERSONAL = ("storage", "keep_days", "resident", "notify_per_hour", *DESTINATIONS)

_SWITCH = {"1": True, "true": True, "0": False, "false": False}
_LONGEST_NUMBER = 8  # digits; a longer one is reported as text


class SettingsError(Exception):
    """The message names the file or variable, and what is wrong in it."""


class Layer(NamedTuple):
    """The sound keys of one source, and a message for each mistake in it."""

    values: dict[str, Any]
    mistakes: list[str]
    lost_keys: tuple[str, ...] = Settings.__struct_fields__  # to those mistakes; all, if the file cannot be read


def load_settings(folder: Path, environment: Mapping[str, str], **flags: object) -> Settings:
    settings, mistakes = lenient_settings(folder, environment)
    if mistakes:
        raise SettingsError(mistakes[0])
    return msgspec.structs.replace(settings, **{key: value for key, value in flags.items() if value is not None})


def lenient_settings(folder: Path, environment: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings and their mistakes, for hooks, which must go on. A mistake costs only its own key."""
    layers = [file_layer(places(environment).settings_file), _with_budget_apart(file_layer(project_file(folder)))]
    for variable, key in _VARIABLES.items():
        if text := environment.get(variable, "").strip():
            layers.append(_checked({key: _parsed(key, text)}, variable))
    layers.append(_silences(folder, places(environment).state))
    mistakes = [mistake for layer in layers for mistake in layer.mistakes]
    return msgspec.convert(_merged(layers), Settings), mistakes


def _with_budget_apart(layer: Layer) -> Layer:
    """The repository's layer, whose budget is not to replace the person's."""
    values = {"repository_budget" if key == "budget" else key: value for key, value in layer.values.items()}
    return layer._replace(values=values)


def _silences(folder: Path, state_folder: Path) -> Layer:
    try:
        by_project = keys_by_project(state_folder)
    except SilencesError as error:
        return Layer({}, [str(error)])
    if not by_project:
        return Layer({}, [])
    return Layer({"silenced": by_project.get(real_project(folder), ()), "silenced_by_project": by_project}, [])


def _merged(layers: list[Layer]) -> dict[str, Any]:
    """A later layer replaces a value, but adds to a table and to `allow`."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.values.items():
            if isinstance(value, dict):
                merged[key] = merged.get(key, {}) | value
            elif key == "allow":
                merged[key] = list(dict.fromkeys([*merged.get(key, ()), *value]))
            else:
                merged[key] = value
    return merged


def _parsed(key: str, text: str) -> object:
    if key == "notify":
        return text.split()
    if key == "otel":
        return _SWITCH.get(text.lower(), text)
    if text.isdecimal() and len(text) <= _LONGEST_NUMBER:
        return int(text)
    return text


def file_layer(path: Path) -> Layer:
    return _file_layer(path, file_state(path))


@lru_cache(maxsize=64)
def _file_layer(path: Path, state: str) -> Layer:
    try:
        if path.exists() and not path.is_file():  # a link to a device or a pipe would never end
            return Layer({}, [f"{path}: not a regular file"])
        values = tomllib.loads(decoded(content_of(path) or b"").text)
    except OSError as error:
        return Layer({}, [f"{path}: {error.strerror}"])
    except UnicodeDecodeError:
        return Layer({}, [f"{path}: not UTF-8 text; save it as UTF-8"])
    except (ValueError, RecursionError) as error:
        return Layer({}, [f"{path}: not valid TOML: {error}"])
    if path.name == PROJECT_FILE:
        return _checked(values, str(path), barred=_PERSONAL)
    return _checked(values, str(path), barred=("check",))


def _checked(values: dict[str, Any], origin: str, barred: tuple[str, ...] = ()) -> Layer:
    sound: dict[str, Any] = {}
    mistakes = []
    for key, value in values.items():
        if key in barred:
            mistakes.append(f"{origin}: {key} can be set only in {_file_for(key)}")
        elif key == "budget" and isinstance(value, dict):  # a slip in one limit must not take the others away
            slips = {name: mistake_in(key, {name: limit}) for name, limit in value.items()}
            mistakes += [f"{origin}: {slip}" for slip in slips.values() if slip]
            sound[key] = {name: limit for name, limit in value.items() if not slips[name]}
        elif mistake := mistake_in(key, value):
            mistakes.append(f"{origin}: {mistake}")
        else:
            sound[key] = value
    return Layer(sound, mistakes, tuple(key for key in values if key not in sound))


def _file_for(key: str) -> str:
    if key in _PERSONAL:
        return "your own config.toml"
    return f"a repository's {PROJECT_FILE}"
