"""`loopwarden dashboard`"""

import errno
import os
import socket
import webbrowser
from contextlib import closing
from threading import Thread

import click

from loopwarden.commands.context import current_settings
from loopwarden.places import places


@click.command(short_help="Open a live page of all your agents.")
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[PATH]...")
@click.option("--port", type=click.IntRange(0, 65535), default=7433, help="Default 7433; 0 takes any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def dashboard(paths: tuple[str, ...], port: int, no_open: bool) -> None:
    """Serve the dashboard on 127.0.0.1 until Ctrl-C. History comes from PATH, or else from your own transcripts."""
    from loopwarden.dashboard.library import Library
    from loopwarden.dashboard.server import serve, token_in

    rules = current_settings().rules
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "is in use, perhaps by another dashboard" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise click.ClickException(f"port {port} {cause}. Choose another with --port.") from error
    token = token_in(places(os.environ).state)
    with closing(Library(list(paths), rules)) as library:
        library.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
        click.echo(url)
        if not no_open:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        serve(listener, token, library)
