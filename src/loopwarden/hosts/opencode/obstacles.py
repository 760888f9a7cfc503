"""What keeps OpenCode, or a fork of it, from loading our plugin, as observed with 1.18."""

from collections.abc import Iterator

from loopwarden.hosts.opencode.spec import variable_of
from loopwarden.hosts.site import Obstacle, Site, is_on
from loopwarden.hosts.spec import Host


def obstacles(host: Host, site: Site) -> Iterator[Obstacle]:
    pure, without_projects = variable_of(host, "PURE"), variable_of(host, "DISABLE_PROJECT_CONFIG")
    if is_on(site.environment.get(pure)):
        yield Obstacle(f"{pure} keeps plugins from loading", "Unset it.")
    if site.for_project and site.environment.get(without_projects, "").lower() in ("1", "true"):
        text = f"{without_projects} keeps a project's plugins from loading"
        yield Obstacle(text, f"Unset it, or run `loopwarden install {host.name}`.")
