import json
import re
import shutil
import subprocess
from urllib.request import ProxyHandler, build_opener

from agent import Agent
from browser import dashboard
from clients import need
from scenario import red, write_lines
from secret_samples import filled, shows

from loopwarden import Monitor

MARK = "Zq8xWv3Kp0Lm"
SECRETS = [
    f"ghp_{MARK}7Rt5Yb2Nc4Fd6Hj9Qs1Tu3Vw",
    f"Authorization: Bearer {MARK}7Rt5",
    f"postgres://shop:{MARK}@db/shop",
    f"AWS_SECRET_ACCESS_KEY={MARK}/7Rt5",
    f"xoxb-1712345678901-1712345678902-{MARK}",
    f"eyJhbGciOiJIUzI1NiJ9.{MARK}.c2ln",
    f"{'long ' * 29}sk-ant-{MARK}7Rt5Yb2Nc4Fd",
    f"-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF{MARK}AASCBKcwggSjAgEAAoIBAQC7",
]
PLAIN = "my quiet plan"  # no secret by its shape, but prompts and edits are not kept at all
ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b2J[red]"


def test_planted_secrets_and_escapes_appear_nowhere(user):
    (user.project / "out").write_text("\n".join(f"Error: {secret}" for secret in SECRETS) + ESCAPES)
    (user.project / ".loopwarden.toml").write_text('[check]\ncommand = "cat out; false"')
    user.run("trust", "--yes")
    agent, events, replies = Agent(user, LOOPWARDEN_MODE="block"), [], []
    for number, secret in enumerate(SECRETS):
        command, output = f"deploy{number} '{secret}' {ESCAPES}", f"Error{number}: {ESCAPES} {secret}"
        replies += [agent.prompt(f"{PLAIN} {secret}"), agent.write("a.txt", f"{PLAIN} {secret}")]
        replies.append(agent.succeed(f"cat > b.txt <<EOF\n{PLAIN}\nEOF", ""))
        replies += [agent.fail(command, f"Exit code 1\n{output}") for _ in range(6)]
        replies += [agent.stop(secret), agent.raw(f"not JSON {secret}".encode())]
        events += [{"type": "tool", "tool": "Bash", "command": command, "output": output, "exit_code": 1}] * 3
    assert len(agent.cases) == len(SECRETS)
    run = write_lines(user.project / "run.jsonl", events)
    verbs = ["status", "status --json", "report --history", "doctor", "explain out", "dismiss --always"]
    verbs += ["scan run.jsonl --top 0 --html page.html", "scan run.jsonl --json"]
    shown = {verb: user.run(*verb.split()).stdout for verb in verbs}
    shown["run"] = user.run("run", "sh", "-c", "cat out out out > /dev/stdout").stderr.replace("\a", "")
    with dashboard(user.env, run) as url:
        get = build_opener(ProxyHandler({})).open
        now = get(url.replace("/?", "/api/now?")).read().decode()
        key = json.loads(now)["runs"][0]["key"]
        shown |= {"now": now} | {
            path: get(url.replace("/?", f"/api/{path}?")).read().decode() for path in ("history", f"runs/{key}")
        }
    shown |= {"replies": json.dumps(replies), "page": (user.project / "page.html").read_text()}
    stored = {path.name: path.read_bytes().decode("latin-1") for path in user.state.rglob("*") if path.is_file()}
    assert {"journal.sqlite", "scan.sqlite", "problems.log"} <= stored.keys()
    assert [name for name, text in (shown | stored).items() if MARK[:6] in text or PLAIN in text] == []
    assert [name for name, text in shown.items() if re.search(r"\x1b|\x9b|\\u001b", text)] == []


def test_secrets_in_ids_and_names_appear_nowhere(user):
    tokens = [filled("ghp_<mixed36>", seed)[0] for seed in range(2)]
    agent, events = Agent(user, session=f"run-{tokens[0]}"), []
    for number in range(3):
        for token in tokens:
            agent.call(f"mcp__{token}", {}, {"error": "Error: no"}, agent_id=token, tool_use_id=f"{token}-{number}")
            names = {"agent": token, "id": f"{token}-{number}", "batch": f"{number}-{token}", "cwd": f"/srv/{token}"}
            events.append({"type": "tool", "tool": f"mcp__{token}", "output": "Error: no", "is_error": True} | names)
    write_lines(user.project / "run.jsonl", events)
    live, scanned = user.json("status"), user.json("scan", "run.jsonl")
    user.run("scan", "run.jsonl", "--html", "page.html")
    for findings in (live, scanned):
        assert len({case["agent"] for case in findings["runs"][0]["cases"]}) == 2
    files = [user.project / "page.html", *(path for path in user.state.rglob("*") if path.is_file())]
    texts = {path.name: path.read_bytes().decode("latin-1") for path in files} | {"json": json.dumps([live, scanned])}
    assert [name for name, text in texts.items() if any(shows(token, text) for token in tokens)] == []


def test_verdicts_reach_an_agent_whose_id_is_masked():
    stuck, other = (filled("ghp_<mixed36>", seed)[0] for seed in range(2))
    monitor = Monitor("block")
    actions = [monitor.observe(red(agent=stuck)).action for _ in range(5)]
    assert actions == ["allow", "allow", "nudge", "allow", "allow"]
    assert [monitor.before(red(agent=agent)).action for agent in (stuck, other)] == ["block", "allow"]
    assert not shows(stuck, repr(monitor.cases))


def test_nothing_leaves_the_machine(user):
    """Every socket that any of our processes opens, the resident one included, is a Unix socket."""
    need("strace")
    agent = Agent(user)
    payload = json.dumps({"hook_event_name": "Stop", "session_id": "a"})
    script = f"""
        loopwarden install claude-code; loopwarden scan --demo --html page.html
        echo '{payload}' | {agent.command}
        loopwarden run echo hello; loopwarden status; loopwarden doctor; loopwarden shutdown
    """
    log = user.home / "sockets"
    command = [shutil.which("strace"), "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", log, "sh", "-ec", script]
    done = subprocess.run(command, env=user.env, cwd=user.project, capture_output=True, text=True, timeout=120)
    assert "$0.19" in done.stdout
    assert "The resident process has ended" in done.stdout
    assert set(re.findall(r"socket\((\w+)", log.read_text())) == {"AF_UNIX"}
