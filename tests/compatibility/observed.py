"""What the installed loopwarden puts into a scratch home, and what its dashboard serves.

`PYTHONPATH=tests python -m compatibility.observed N` saves both as the samples of release N.
"""

import json
import shlex
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from agent import Agent
from browser import dashboard
from waiting import eventually

import loopwarden

HERE = Path(__file__).parent
SITE = Path(loopwarden.__file__).parents[1]  # the folder that holds the package

SETTINGS_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini-cli": ".gemini/settings.json",
}
PLUGIN_FILES = {
    "claude-code": ".claude/skills/loopwarden/hooks/client.json",
    "opencode": ".config/opencode/plugins/loopwarden.js",
}


def placeholders(user):
    return {"<home>": str(user.home), "<python>": sys.executable, "<site>": str(SITE)}


def installation(user, host):
    """The registered hooks, the words with which a plugin starts the client, and the receipt."""
    user.run("install", host).check_returncode()
    found = {}
    if host in SETTINGS_FILES:
        found["hooks"] = json.loads((user.home / SETTINGS_FILES[host]).read_text())["hooks"]
    if host in PLUGIN_FILES:
        [line] = [line for line in (user.home / PLUGIN_FILES[host]).read_text().splitlines() if "client.py" in line]
        found["words"] = json.loads(line[line.index("[") : line.rindex("]") + 1])
    [receipt] = (user.state / "receipts").iterdir()
    return found | {"receipt": json.loads(receipt.read_text())}


def released_installation(user, release, host):
    """As that release would have written it on this machine."""

    def filled(value):
        if isinstance(value, dict):
            return {key: command(item) if key == "command" else filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(filled, value))
        if isinstance(value, str):
            for placeholder, path in placeholders(user).items():
                value = value.replace(placeholder, path)
        return value

    def command(line):
        return " ".join(shlex.quote(filled(word)) if word.startswith("<") else word for word in line.split(" "))

    return filled(json.loads((HERE / f"installed-{release}.json").read_text())[host])


def routes(user):
    """Each route with its status, and the keys of its JSON, for a live run and a recorded one that both loop."""
    for _ in range(3):
        Agent(user).fail()
    with dashboard(user.env, SITE / "loopwarden/assets/demo.jsonl") as url:
        address, _, token = url.partition("/?")

        def send(path, body=None):
            return build_opener(ProxyHandler({})).open(f"{address}{path}?{token}", body and json.dumps(body).encode())

        eventually(lambda: not json.load(send("/api/history"))["indexing"])
        pages = [("/api/runs/{key}", f"/api/runs/{run['key']}") for run in json.load(send("/api/history"))["runs"]]
        found = {f"GET / {send('/').headers.get_content_type()}"}
        for route, path in [("/api/now", "/api/now"), ("/api/history", "/api/history"), *pages]:
            found.update(key_paths(f"GET {route} ", json.load(send(path))))
        status = send("/api/dismiss", {"run": "run-1", "case": 1}).status
        [case] = Agent(user).status["cases"]
        return found | {f"POST /api/dismiss {status} {case['status']}"}


def key_paths(path, value):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(path, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from key_paths(f"{path}.{key}", item)


def record(release):
    from conftest import User

    from loopwarden.hosts import HOSTS

    with tempfile.TemporaryDirectory() as scratch:
        installed = {}
        for host in HOSTS:
            user = User(Path(tempfile.mkdtemp(dir=scratch)))
            text = json.dumps(installation(user, host))
            for placeholder, path in placeholders(user).items():
                text = text.replace(path, placeholder)
            installed[host] = json.loads(text)
        (HERE / f"installed-{release}.json").write_text(json.dumps(installed, indent=1) + "\n")
        (HERE / f"routes-{release}.txt").write_text("\n".join(sorted(routes(user))) + "\n")
        user.run("shutdown")
        user.run("scan", "--demo", "--html", "report.html").check_returncode()
        start, _, _ = (user.project / "report.html").read_text().partition("<style>")
        (HERE / f"report-start-{release}.txt").write_text(start)


if __name__ == "__main__":
    record(sys.argv[1])
