"""`loopwarden shutdown`"""

import click

from loopwarden.live.rpc import resident_id


@click.command(short_help="End the resident process.")
def shutdown() -> None:
    """End the resident process. The next hook starts another, and nothing in the journal is lost."""
    if resident_id(shut_down=True):
        click.echo("The resident process has ended.")
    else:
        click.echo("No resident process is running.")
