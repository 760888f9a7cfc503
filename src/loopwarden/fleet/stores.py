"""Open and list what an fsspec URL names."""

import math
from collections.abc import Iterator
from datetime import datetime
from importlib import import_module
from typing import Any, NamedTuple

from loopwarden.fleet.urls import cause, has_folders, login, without_login

# The command names the checkout. Given our name, pip could fetch a stranger's package.
INSTALL_EXTRA = "loopwarden[cluster] comes with pip install '.[cluster]' in a checkout, or likewise with uv or pipx"


class Entry(NamedTuple):
    key: str  # the path inside the store
    size: int
    written: float  # seconds since the epoch; infinite where the store does not say


class Store:
    def __init__(self, url: str) -> None:
        fsspec = import_module("fsspec")  # an extra, whose absence is reported for each URL

        self.url = url
        self.has_folders = has_folders(url)
        self._is_s3 = url.startswith(("s3://", "s3a://"))
        options = {}
        if self._is_s3 and (keys := login(url)):  # s3fs would take the login for a part of the bucket's name
            url, options = without_login(url), {"key": keys[0], "secret": keys[1]}
        self._files, root = fsspec.url_to_fs(url, **options)
        self._files.invalidate_cache()  # a worker outlives a scan, and fsspec keeps its listings
        self.root: str = root.rstrip("/")

    def entry(self, key: str) -> Entry | None:
        """The object with this key, or None for a folder."""
        details = self._files.info(key)
        if details["type"] == "directory":
            return None
        return _entry(key, details)

    def beneath(self, folder: str) -> Iterator[Entry]:
        """Every object at any depth, in the store's own order."""
        return self._s3_pages(f"{folder}/") if self._is_s3 else self._walk(folder)

    def starting_with(self, start: str) -> Iterator[str]:
        """The keys of a folder's own objects that start so."""
        folder = start.rpartition("/")[0]
        if self._is_s3:
            return (entry.key for entry in self._s3_pages(start, Delimiter="/"))
        return (key for key in self._files.ls(folder, detail=False) if key.startswith(start))

    def copy(self, key: str, target: str) -> None:
        self._files.get_file(key, target)

    def _s3_pages(self, start: str, **options: str) -> Iterator[Entry]:
        """s3fs's own listings hold every page in memory, or make a request for each subfolder."""
        bucket, _, prefix = start.partition("/")
        request = {"Bucket": bucket, "Prefix": prefix, **options, **self._files.req_kw}
        while True:
            page = self._files.call_s3("list_objects_v2", **request)
            for item in page.get("Contents", []):
                if not item["Key"].endswith("/"):  # a console's marker for a folder
                    yield Entry(f"{bucket}/{item['Key']}", item["Size"], item["LastModified"].timestamp())
            if not page.get("IsTruncated"):
                return
            request["ContinuationToken"] = page["NextContinuationToken"]

    def _walk(self, folder: str) -> Iterator[Entry]:
        for details in self._files.ls(folder, detail=True):
            key = details["name"].rstrip("/")
            if key == folder:
                continue
            if details["type"] == "directory":
                yield from self._walk(key)
            else:
                yield _entry(key, details)


def why_unreadable(error: Exception, url: str) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "fsspec":
        return f"URLs need the cluster extra: {INSTALL_EXTRA}"
    if isinstance(error, PermissionError):
        return f"access denied ({cause(error, url)})"
    if isinstance(error, FileNotFoundError):
        # Over HTTP, fsspec calls every failure "not found" and keeps the true one as the cause.
        if error.__cause__ and url.startswith("http"):
            return f"no such object or folder ({cause(error.__cause__, url)})"
        return "no such object or folder"
    return cause(error, url)


def _entry(key: str, details: dict[str, Any]) -> Entry:
    return Entry(key, details.get("size") or 0, _last_written(details))


def _last_written(details: dict[str, Any]) -> float:
    """Each kind of store has its own name and type for the time."""
    times = (details.get(name) for name in ("LastModified", "last_modified", "mtime"))
    written = next(filter(None, times), None)
    if isinstance(written, datetime):
        return written.timestamp()
    if isinstance(written, int | float):
        return written
    return math.inf
