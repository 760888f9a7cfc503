"""What keeps OpenCode from loading our plugin, as observed with 1.18."""

from collections.abc import Iterator

from loopwarden.hosts.site import Obstacle, Site, is_on


def obstacles(site: Site) -> Iterator[Obstacle]:
    if is_on(site.environment.get("OPENCODE_PURE")):
        yield Obstacle("OPENCODE_PURE keeps plugins from loading", "Unset it.")
    skips_projects = site.environment.get("OPENCODE_DISABLE_PROJECT_CONFIG", "").lower() in ("1", "true")
    if site.for_project and skips_projects:
        text = "OPENCODE_DISABLE_PROJECT_CONFIG keeps a project's plugins from loading"
        yield Obstacle(text, "Unset it, or run `loopwarden install opencode`.")
