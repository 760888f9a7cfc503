"""Send news as messages, through Apprise."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from loopwarden.exports import rate_limit
from loopwarden.exports.destinations import notify_receiver
from loopwarden.exports.news import News
from loopwarden.exports.wording import body_of, title_of


class _Message(NamedTuple):
    news: News
    left_out: int  # how many messages were left out before this one


def service_at(url: str) -> Apprise | None:
    """Return None if Apprise does not understand the URL."""
    service = Apprise(asset=AppriseAsset(interpret_emojis=False))
    try:
        if service.add(url):
            return service
    except Exception:  # noqa: BLE001 - each service parses its own URLs, and its error could quote one
        pass
    return None


def send(news: list[News], urls: tuple[str, ...], per_hour: int, folder: Path) -> list[str]:
    """Return what went wrong."""
    messages = _within_limit(news, per_hour, folder)
    if not messages:
        return []
    services = [service_at(url) for url in urls]
    with ThreadPoolExecutor(len(urls)) as pool:  # so that a slow service holds up no other
        arrived = list(pool.map(partial(_deliver, messages), services))
    if reached_nobody := messages[max(arrived) :]:
        rate_limit.leave_out(folder, sum(1 + message.left_out for message in reached_nobody))
    went_wrong = []
    for number, (url, service, count) in enumerate(zip(urls, services, arrived, strict=True), 1):
        if count < len(messages):
            cause = "it is down, slow or refuses it" if service else "Apprise does not understand the URL"
            went_wrong.append(f"a message did not reach {notify_receiver(number, url)}: {cause}")
    return went_wrong


def _within_limit(news: list[News], per_hour: int, folder: Path) -> list[_Message]:
    messages = []
    for each in news:
        left_out = rate_limit.admit(folder, per_hour, time.time())
        if left_out is not None:
            messages.append(_Message(each, left_out))
    return messages


def _deliver(messages: list[_Message], service: Apprise | None) -> int:
    """Return how many messages arrived before the first that did not."""
    if not service:
        return 0
    for count, (news, left_out) in enumerate(messages):
        body, title = body_of(news, left_out), title_of(news)
        if not service.notify(body, title, NotifyType.WARNING, body_format=NotifyFormat.TEXT):
            return count
    return len(messages)
