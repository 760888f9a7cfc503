"""One symptom through changes of any kind, one obstacle under different commands, and their look-alikes."""

import pytest
from scenario import cases, edit, person, read, shell, tool, track

from loopwarden.engine.events import ToolCall

CHANGES = [
    shell("sudo systemctl restart shop"),
    shell("kubectl set env deploy/shop POOL=20", "deployment.apps/shop env updated"),
    shell("docker compose up -d --build", "Container shop-1 Started"),
    shell("git push origin main", "To example.test:shop.git"),
    tool("mcp__host__redeploy", "Deployment queued.", service="shop"),
    edit("nginx.conf"),
]


def log(number, line, command="docker logs --tail {number}0 shop"):
    return shell(
        command.format(number=number), f"2026-03-01T10:0{number}:11Z GET /health\n2026-03-01T10:0{number}:12Z {line}"
    )


def through_changes(look, rounds=4):
    """A look, and then round after round of a change, some reading and another look."""
    events = [look(0)]
    for number in range(1, rounds):
        events += [CHANGES[number - 1], read(), read(), read(), look(number)]
    return events


def found(*events):
    return [(case.kind, case.opened_at, case.evidence.excerpt) for case in track(*events).cases]


LOOKS = {
    "a bare status": lambda n: shell(f"curl -s -o /dev/null -m {n + 1} -w '%{{http_code}}' localhost:8080/cart", "502"),
    "a log line": lambda n: log(n, f"ERROR job {n}17 dropped: the queue orders is unknown"),
    "a log line in JSON": lambda n: log(
        n, f'{{"level":"error","req":"a{n}f","msg":"template cart could not be found"}}'
    ),
    "a log that is searched": lambda n: log(
        n, "FATAL: role shop does not exist", "grep -i fatal app.log | tail -{number}"
    ),
    "a log full of one warning": lambda n: shell(
        "kubectl logs deploy/shop", "\n".join(f"10:0{n}:0{k} WARN unable to join the group, try {k}" for k in range(4))
    ),
    "a microcontroller's log": lambda n: shell(f"./monitor -t 2{n}", f"E (56{n}9) wdt: the idle task is starved"),
    "an Android log": lambda n: shell(f"./logs {n}", f"03-01 10:0{n}:11.120 41{n} 77 E Cart: the store is closed"),
    "a log in which other jobs succeed": lambda n: log(n, "ERROR the task report is unknown\nThe task ping succeeded"),
    "a pod's state": lambda n: shell("kubectl get pods", f"shop-7d{n}9c 0/1 CrashLoopBackOff {n} {n}m"),
    "a database's error": lambda n: tool(
        "mcp__db__query", 'rows: 0\nERROR: relation "cart" does not exist', sql=f"q{n}"
    ),
    "a log that a tool reads": lambda n: ToolCall(
        "Read", "read", path="/var/log/shop", output=f"10:0{n}:00 cannot open the cart store", is_error=False
    ),
}


@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
def test_a_symptom_through_three_changes_opens_a_case(look):
    [case] = track(*through_changes(look)).cases
    assert (case.calls, case.status) == ((1, 6, 11, 16), "open")
    assert "same-symptom" in case.reasons


def test_the_case_quotes_the_symptom_and_not_the_last_line():
    def look(number):
        return shell(f"tail -n {number}5 shop.log", f"10:0{number}:01 ERROR no such table: cart\n10:0{number}:02 idle")

    assert found(*through_changes(look)) == [("same-error", 16, "10:03:01 ERROR no such table: cart")]


def test_after_two_changes_it_earns_a_hint():
    session = track(*through_changes(LOOKS["a log line"], rounds=3))
    assert (session.cases, [hint.at for hint in session.hints]) == ([], [11])


def test_a_symptom_alone_never_gives_high_confidence():
    events = [step for number in range(20) for step in (edit(), log(number % 10, f"ERROR job {number} was not found"))]
    assert [case.confidence for case in track(*events).cases] == ["medium"]


def test_the_case_recovers_when_the_same_look_is_clean():
    look = LOOKS["a pod's state"]
    events = [*through_changes(look), shell("kubectl get pods", "shop-7d9c 1/1 Running 0 1m")]
    assert [case.status for case in track(*events).cases] == ["recovered"]


TABLES = ("cart", "user", "tax", "stock", "mail", "bill")
HEALTHY = {
    "the status moves on": lambda n: shell(
        "curl -s -w '%{http_code}' localhost:8080/cart", ("503", "404", "401", "500")[n % 4]
    ),
    "another address each time": lambda n: shell(f"curl -s -w '%{{http_code}}' localhost:8080/v{n}/cart", "404"),
    "the log still holds its old entry": lambda n: shell(
        "tail shop.log", f"10:00:01 ERROR no such table: cart\n10:0{n}:02 GET /cart/{'abcdef'[n]}"
    ),
    "the server starts all the same": lambda n: log(n, "ERROR cannot load the theme\nListening on :8080"),
    "fewer go wrong each time": lambda n: log(n, f"ERROR import: {60 - 9 * n} rows could not be read"),
    "a warning": lambda n: log(n, "WARN cannot load the theme"),
    "a line that follows any failure": lambda n: log(n, "Error: Process completed with exit code 1."),
    "passing tests provoke it": lambda n: shell(f"pytest -s t{n}", "ERROR cannot reach the bank\n4 passed in 0.2s"),
    "source code speaks of it": lambda n: shell(f"sed -n {n},90p cart.py", "log('ERROR cannot reach the bank')"),
    "other errors come and go beside it": lambda n: log(
        n,
        f"ERROR cannot load the theme\nERROR cannot find the {TABLES[n]} table",
        "docker logs shop",
    ),
}


@pytest.mark.parametrize("look", HEALTHY.values(), ids=HEALTHY)
def test_look_alikes_open_nothing(look):
    assert cases(*through_changes(look, rounds=6)) == []


def test_looks_without_a_change_are_one_round():
    assert cases(*(log(number, "ERROR no such table: cart") for number in range(8))) == []


def test_a_restarts_own_words_are_no_wrong_answer():
    restart = shell("docker compose up -d", "Container shop-1 Recreated\nContainer shop-1 Started")
    assert cases(*(step for _ in range(6) for step in (edit("compose.yaml"), restart))) == []


OBSTACLES = {
    "a certificate": [
        ("pip download httpx", "SSLError: [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed"),
        ("curl -O https://mirror.test/httpx.whl", "curl: (60) SSL certificate problem: unable to get local issuer"),
        ("git clone https://mirror.test/httpx", "fatal: server certificate verification failed"),
        ("go run fetch.go", "error: x509: certificate signed by unknown authority"),
    ],
    "a port": [
        ("psql -h db", 'psql: error: connection to server at "db", port 5432 failed: Connection refused'),
        ("node seed.js", "Error: connect ECONNREFUSED 10.0.0.4:5432"),
        ("npx prisma db pull", "Error: P1001: Can't reach database server at db:5432"),
        ("python check.py", "ConnectionRefusedError: [Errno 111] Connection refused"),
    ],
}


@pytest.mark.parametrize("attempts", OBSTACLES.values(), ids=OBSTACLES)
def test_one_obstacle_in_four_wordings_opens_a_case(attempts):
    assert cases(*(shell(command, output, 1) for command, output in attempts)) == [("same-error", 4, "open")]


def test_an_obstacle_below_the_headline():
    attempts = [
        shell("pip install gbm", "There was a problem: CERTIFICATE_VERIFY_FAILED\nERROR: No matching distribution", 1),
        shell("uv add gbm", "error: Failed to fetch the index\n  Caused by: bad peer certificate: UnknownIssuer", 2),
        shell("curl -fO https://files.example.test/gbm.whl", "curl: (60) SSL certificate problem", 60),
        shell("git clone https://example.test/gbm", "fatal: unable to get local issuer certificate", 128),
    ]
    assert cases(*attempts) == [("same-error", 4, "open")]


def test_a_setting_that_is_read_back_unchanged():
    def attempts(values):
        setters = (
            "desk set idle 0",
            "desk set idle '0'",
            "desk --user set idle 0",
            "deskctl load idle.ini",
            "desk set -f",
        )
        pairs = zip(setters, values, strict=True)
        return [step for setter, value in pairs for step in (shell(setter), shell("desk get idle", f"uint32 {value}"))]

    [case] = track(*attempts([300] * 5)).cases
    assert (case.opened_at, case.summary) == (8, "The same answer 5 times, despite 4 fixes")
    assert cases(*attempts(range(5))) == []


def test_a_mutation_that_is_refused_among_the_data():
    def answers(errors, item="null"):
        body = f'{{"data": {{"setStock": {{"item": {item}, "userErrors": {errors}}}}}}}'
        return [tool("mcp__shop__graphql", body, query="mutation", reason=f"try {n}") for n in range(3)]

    assert cases(*answers('[{"message": "The item is not stocked here."}]')) == [("same-error", 3, "open")]
    assert cases(*answers("[]", item='{"id": 7}')) == []


def test_other_ports_are_other_obstacles():
    probes = [
        shell("psql -h db", "psql: error: port 5432 failed: Connection refused", 2),
        shell("redis-cli ping", "Could not connect to Redis at 127.0.0.1:6379", 1),
        shell("node mongo.js", "Error: connect ECONNREFUSED 127.0.0.1:27017", 1),
        shell("curl localhost:9200", "curl: (7) Failed to connect to localhost port 9200 after 0 ms", 7),
    ]
    assert cases(*probes) == []


def hints(*events):
    session = track(*events)
    assert session.cases == []
    return [hint.at for hint in session.hints]


SETBACKS = [
    shell("node import.js", "Error: Cannot find module 'pg'", 1),
    shell("python import.py", "KeyError: 'DATABASE_URL'", 1),
    shell("psql -f import.sql", "ERROR: syntax error at or near COPY", 3),
    shell("pgloader cart.csv", "FATAL error: the target is not given", 1),
    shell("ruby import.rb", "LoadError: cannot load such file -- sequel", 1),
    shell("go run import.go", "go: go.mod file not found", 1),
]


def test_failure_upon_failure_earns_one_hint():
    assert hints(*SETBACKS[:3]) == []
    assert hints(*SETBACKS) == [4]


def test_a_new_task_starts_the_count_afresh():
    assert hints(*SETBACKS[:3], person("Now add a page for invoices."), *SETBACKS[3:]) == []


def test_falling_failure_counts_earn_no_hint():
    assert hints(*(step for n in range(9, 1, -1) for step in (edit(), shell("pytest", f"{n} failed in 1s", 1)))) == []


def test_the_third_restart_for_one_task_earns_a_hint():
    def rounds(*between):
        return [step for n in range(3) for step in (*between, edit(), read(), shell(f"pm2 restart shop-{n}"))]

    assert hints(*rounds()) == [9]
    assert hints(*rounds(person("Add a page for invoices."))) == []
