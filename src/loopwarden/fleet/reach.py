"""Which objects a URL stands for: the one that it names, those in its folder, or those that match its pattern."""

import posixpath
from typing import NamedTuple

from wcmatch import glob

from loopwarden.fleet.urls import has_folders, shown, without_login
from loopwarden.regexes import regex
from loopwarden.transcripts.discovery import SKIPPED_FOLDERS

_WILDCARD = regex(r"[*?\[]")
_LIKE_A_SHELL = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX


class Reach(NamedTuple):
    """In a chain such as `zip://runs::s3://bucket/a.zip`, the path belongs to the first link that has one."""

    start: str  # the URL without its credentials, up to the pattern or the rest of the chain
    pattern: str  # from the first folder or name with a wildcard
    outer: str  # the rest of the chain

    @staticmethod
    def of(url: str) -> "Reach":
        may_have_query = "=" in url or not has_folders(url)  # or else a `?` is a wildcard
        scheme, _, rest = (shown(url) if may_have_query else without_login(url)).partition("://")
        path, link, outer = rest.partition("::") if "://" in rest else (rest, "", "")
        after_host = 0 if link else len(path.partition("/")[0])
        wildcard = _WILDCARD.search(path, after_host) if has_folders(url) else None
        pattern_at = path.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(path)
        return Reach(f"{scheme}://{path[:pattern_at]}", path[pattern_at:].rstrip("/"), link + shown(outer))

    def joined(self, inside: str) -> str:
        return (self._folder + inside if inside else self.start) + self.outer

    def beside(self, path: str, key: str, other_key: str) -> str:
        """The URL of another object in the store of the one that has this path and key."""
        steps = posixpath.relpath(f"/{other_key}", f"/{key}").split("/")
        up = steps.count("..")
        return "/".join([path.removesuffix(self.outer).rsplit("/", up)[0], *steps[up:]]) + self.outer

    def covers(self, path: str) -> bool:
        if path == self.joined(""):
            return not self.pattern
        if not (path.startswith(self._folder) and path.endswith(self.outer)):
            return False
        inside = path.removesuffix(self.outer).removeprefix(self._folder)
        if not SKIPPED_FOLDERS.isdisjoint(inside.split("/")[:-1]):
            return False
        is_meant_literally = f"{inside}/".startswith(f"{self.pattern}/")  # a name may hold these characters too
        if is_meant_literally or not self.pattern:
            return True
        return glob.globmatch(inside, [self.pattern, f"{self.pattern}/**"], flags=_LIKE_A_SHELL)

    @property
    def _folder(self) -> str:
        return self.start if self.start.endswith("/") else f"{self.start}/"
