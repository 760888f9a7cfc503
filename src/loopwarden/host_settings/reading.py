"""Read a host's JSON settings so that they can be edited and saved as they were."""

from pathlib import Path

from loopwarden.files import TextFile, content_of, decoded
from loopwarden.host_settings.json_edits import Document

NEW_SETTINGS = "{}\n"


class InstallError(Exception):
    """Nothing was changed. The message names the file and the cause."""


def read_settings(path: Path) -> tuple[TextFile, Document]:
    """The file and its document, which is an empty object where the file is missing or blank."""
    try:
        file = decoded(content_of(path) or b"")
        if not file.text.strip():
            return file, Document(NEW_SETTINGS)
        return file, Document(file.text)
    except OSError as error:
        raise InstallError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InstallError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InstallError(f"{path}: not valid settings: {error}") from error
