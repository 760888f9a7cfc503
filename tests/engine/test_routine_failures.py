"""Failures that come back in healthy work: a red baseline, slips and probes."""

from scenario import cases, edit, green, person, read, red, shell, track

OLD_FINDING = shell("npx tsc", "vendor/chart.ts(88,14): error TS2339: Property 'tz' does not exist.", 2)
COMMIT = shell("git commit -am 'Add a page'", "[main 5d1e0aa] Add a page")


def tasks(*after_each, path=None):
    return [step for n in range(6) for step in (edit(path or f"page_{n}.py"), edit("CHANGELOG.md"), *after_each)]


def test_a_red_baseline_between_finished_tasks_is_no_loop():
    assert cases(*tasks(red(), COMMIT)) == []
    assert cases(*tasks(green("pytest unit"), red(command="pytest e2e"))) == []
    assert cases(*tasks(red(), person("Now add the next page."))) == []


def test_a_red_baseline_is_no_loop_although_the_tasks_are_in_one_file():
    assert cases(*tasks(red(), COMMIT, person("Now add the next route."), path="routes.py")) == []


def test_an_error_that_each_finished_task_saw_is_noise():
    def task(name):
        smoke = shell(f"./smoke {name}", f"ERROR cannot find a key for the tracker\n{name}: 3 checks")
        return edit("models.py"), smoke, green(), person(f"Now the one after {name}.")

    assert cases(*(step for name in ("cart", "user", "tax", "mail", "bill") for step in task(name))) == []


def test_a_remark_between_pushed_fixes_ends_no_task():
    events = tasks(COMMIT, red(command="gh run watch"), person("Have a look at the cache."), path="ci.yml")
    assert cases(*events) != []


def test_fixes_in_one_place_are_a_loop_although_each_is_committed():
    assert [pattern for pattern, _, _ in cases(*tasks(red(), COMMIT, path="cart.py"))] == ["edit-retry"]


def test_a_finding_in_a_file_that_the_agent_leaves_alone_is_no_loop():
    assert cases(*tasks(OLD_FINDING)) == []
    assert [pattern for pattern, _, _ in cases(read("/app/vendor/chart.ts"), *tasks(OLD_FINDING))] == ["edit-retry"]


def test_slips_that_are_each_put_right_are_no_loop():
    def slip(name):
        return shell(f"python tools/report.py {name}", "bash: python: command not found", 127)

    def work(name, exit_code):
        again = shell(f"python3 tools/report.py {name}", f"KeyError: '{name}'" if exit_code else name, exit_code)
        return [slip(name), again, read(), edit(), read()]

    names = ("sales", "stock", "taxes", "users", "bills")
    assert cases(*(step for name in names for step in work(name, exit_code=0))) == []
    assert cases(*(step for name in names for step in work(name, exit_code=1))) != []


def test_rounds_far_apart_need_one_more():
    def apart(times):
        return [
            step
            for _ in range(times)
            for step in (*(read() for _ in range(11)), shell("gh auth status", "Error: no login", 1))
        ]

    session = track(*apart(3))
    assert (session.cases, [hint.at for hint in session.hints]) == ([], [36])
    assert cases(*apart(4)) == [("retry", 48, "open")]


def test_probing_for_files_is_no_loop_until_the_agent_seems_lost():
    probes = [
        shell(f"cat conf/{name}.toml", f"cat: conf/{name}.toml: No such file or directory", 1)
        for name in "abcdefghijkl"
    ]
    assert cases(*probes[:8]) == []
    assert cases(*probes) == [("same-error", 10, "open")]


def reports(*values, tolerance="0.1"):
    """An edit and a failing test for each value, where 50 is wanted."""
    failure = "E   assert {} == 50 ± {}\nFAILED test_orbit.py::test_radius\n1 failed, 3 passed in 0.2s"
    outputs = [failure.format(value, tolerance.format(n)) for n, value in enumerate(values, 1)]
    return [step for output in outputs for step in (edit(), shell("pytest", output, 1))]


def test_values_that_approach_are_progress_however_slowly():
    assert cases(*reports(99, 98, 97, 96, 95, 94, 93)) == []


def test_values_that_wander_are_a_loop_despite_a_small_record():
    assert cases(*reports(99, 105, 98, 110, 97)) == [("edit-retry", 10, "open")]


def test_a_tolerance_that_is_widened_changes_nothing():
    assert cases(*reports(99, 99, 99, 99, tolerance="{}")) == [("edit-retry", 8, "open")]


def test_a_limit_in_other_words():
    def rounds(report, values):
        return [step for value in values for step in (edit(), shell("make check", report.format(value), 2))]

    too_large = "ld: region `FLASH' overflowed by {} bytes\ncollect2: error: ld returned 1 exit status"
    assert cases(*rounds(too_large, (9120, 5204, 2388, 940, 176, 12))) == []
    assert cases(*rounds(too_large, (9120,) * 3)) == [("edit-retry", 6, "open")]
    assert len(cases(*rounds("FAILED energy: drift 0.18 exceeds 0.0{}", range(1, 6)))) == 1
    assert cases(*rounds("Passed checks: 37, Failed checks: {}, Skipped checks: 0", (17, 13, 9, 5, 2, 1))) == []


def test_findings_that_shrink_are_progress():
    def findings(count):
        names = [f"{'abcdefgh'[n]}{count}" for n in range(count)]
        lines = [
            "cart.py:1:1: error: the module has no docstring",
            *(f"cart.py:9:1: error: {name} is unused" for name in names),
        ]
        return shell("./lint", "\n".join(lines), 1)

    assert cases(*(step for count in range(5, -1, -1) for step in (edit(), findings(count)))) == []
