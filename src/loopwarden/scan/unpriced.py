"""What a worker finds, before it has prices. The price list is slow to load, so only the parent does that."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from loopwarden.decoding.recording import Spend
from loopwarden.engine.billing import Bill
from loopwarden.engine.spent import Spent
from loopwarden.packed import Pages
from loopwarden.scan.results import Findings, Run
from loopwarden.scan.spending import priced_replies, spent_in_all
from loopwarden.scan.trace import Accounts

NOT_BILLED = Spent(0, None, None, None)


class Costs(NamedTuple):
    """All that a run's bills are made of, but for the prices."""

    spends: Pages[Spend]
    totals: dict[str | None, Spend]
    worked: float | None  # seconds
    seconds: list[float]  # for each call
    cases: list[Bill]
    failures: list[Bill]


class UnpricedRun(NamedTuple):
    run: Run  # whatever it has spent is `NOT_BILLED`
    costs: Costs

    def priced(self) -> Run:
        run, costs = self
        assert run.trace
        replies = priced_replies(costs.spends.values(), costs.totals, run.ended)
        spent = spent_in_all(run.calls, costs.worked, replies)
        cases = zip(run.cases, costs.cases, strict=True)
        failures = zip(run.failures, costs.failures, strict=True)
        accounts = Accounts(costs.seconds, replies, costs.cases, costs.failures)
        return replace(
            run,
            spent=spent,
            cases=[replace(case, spent=bill.spent(replies)) for case, bill in cases],
            failures=[replace(failure, spent=bill.spent(replies)) for failure, bill in failures],
            ending=run.ending and replace(run.ending, spent=spent),
            trace=replace(run.trace, packed_accounts=msgspec.msgpack.encode(accounts)),
        )


class UnpricedFile(NamedTuple):
    path: str
    findings: Findings  # without its runs
    runs: tuple[UnpricedRun, ...] = ()
    checkpoint: bytes | None = None  # as in `Scanned`
