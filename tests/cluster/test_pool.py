import operator
import os
import signal
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import partial
from itertools import count

import pytest

from loopwarden.scan.pool import Pool


@pytest.fixture
def pool():
    with closing(Pool(2, spawn=True)) as pool:
        yield pool


def test_results_keep_the_order_of_their_tasks(pool):
    assert list(pool.in_order(str, range(50))) == [str(number) for number in range(50)]


def test_the_largest_tasks_start_first():
    with closing(Pool(1, spawn=True)) as pool:
        clocks = [partial(time.monotonic_ns) for _ in range(4)]
        costs = dict(zip(clocks, (2, 500, 1, 900), strict=True))
        started = list(pool.in_order(operator.call, clocks, costs.get))
    assert sorted(range(4), key=started.__getitem__) == [3, 1, 0, 2]


def test_every_task_is_done_once(pool):
    assert sorted(pool.as_completed(abs, iter(range(50)))) == list(range(50))


def test_few_tasks_are_held_at_a_time(pool):
    endless = count()
    next(pool.as_completed(abs, endless))
    assert next(endless) == 4


def test_workers_ignore_ctrl_c(pool):
    assert list(pool.in_order(signal.getsignal, [signal.SIGINT])) == [signal.SIG_IGN]


@pytest.mark.parametrize("results", [Pool.in_order, Pool.as_completed])
def test_a_dead_worker_is_an_error_and_no_endless_wait(pool, results):
    with pytest.raises(BrokenProcessPool):
        list(results(pool, os._exit, iter([1])))
