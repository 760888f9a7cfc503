import assert from "node:assert/strict";
import { test } from "node:test";
import { report } from "../../src/loopwarden/assets/bb/state/report.js";
import { Invalid } from "../../src/loopwarden/assets/bb/state/shapes.js";
import { Threads } from "../../src/loopwarden/assets/bb/state/threads.js";
import { checkSummary, headline, lastFailure } from "../../src/loopwarden/assets/bb/state/wording.js";
import { example, LOOP, RED } from "./examples.js";

function setUp() {
  const rows = new Map<string, unknown>();
  const world = { rows, deleted: new Set<string>(), changes: [] as string[], time: 0, full: false };
  const threads = new Threads({
    storage: {
      get: async (key) => rows.get(key),
      set: async (key, value) => {
        if (world.full) throw new Error("disk full");
        rows.set(key, value);
      },
      delete: async (key) => void rows.delete(key),
      list: async () => [...rows.keys()],
    },
    isDeleted: async (id) => world.deleted.has(id),
    changed: (id) => world.changes.push(id),
    now: () => world.time,
  });
  return { world, threads };
}

test("a report keeps what is shown and loses the rest", () => {
  const whole = example({ cases: [LOOP], gates: { checks: [RED] } });
  assert.deepEqual(report({ ...whole, extra: 1 }, "report"), whole);
});

test("a case of the first release has no confidence and no reasons", () => {
  const cases = [{ ...LOOP, confidence: undefined, reasons: undefined }];
  const read = report({ ...example(), run: { ...example().run, cases } }, "report");
  assert.deepEqual(read.run.cases, [{ ...LOOP, confidence: "", reasons: [] }]);
});

test("a wrong shape is refused, with its place", () => {
  const { run } = example();
  const wrong: [object, string][] = [
    [{ threadId: "" }, "threadId"],
    [{ threadId: "../a" }, "threadId"],
    [{ threadId: "a".repeat(129) }, "threadId"],
    ...[-1, 1.5, "1", 2 ** 53, undefined].map((sequence): [object, string] => [{ sequence }, "sequence"]),
    [{ run: [] }, "run"],
    [{ lines: "text" }, "lines"],
    [{ lines: [{}] }, "lines[]"],
    [{ run: { ...run, cases: [{ ...LOOP, evidence: null }] } }, "run.cases[].evidence"],
    [{ run: { ...run, gates: { ...run.gates, stage: { name: "plan", foreign: 0 } } } }, "run.gates.stage.foreign"],
  ];
  for (const [change, place] of wrong) {
    const named = (error: unknown) => error instanceof Invalid && error.message.startsWith(`report.${place} must be`);
    assert.throws(() => report({ ...example(), ...change }, "report"), named, place);
  }
});

test("long texts and lists are cut, and the latest edits stay", () => {
  const refused_edits = Array.from({ length: 80 }, (_, index) => ({ path: `${index}` }));
  const read = report(example({ status: "😀".repeat(900), gates: { refused_edits } }), "report");
  assert.equal(read.status, `${"😀".repeat(249)} …`);
  assert.deepEqual(read.run.gates.refused_edits, refused_edits.slice(30));
});

test("of two reports the later stays, whichever arrives first", async () => {
  const { threads, world } = setUp();
  const outcomes = await Promise.all([2, 1, 2].map((sequence) => threads.accept(example({ sequence }))));
  assert.deepEqual(outcomes, ["kept", "stale", "stale"]);
  assert.equal((await threads.get("thr_a"))?.sequence, 2);
  assert.deepEqual(world.changes, ["thr_a"]);
  assert.equal(await threads.accept(example({ threadId: "thr_b" })), "kept");
});

test("a clock that was set back does not freeze a thread", async () => {
  const { threads, world } = setUp();
  await threads.accept(example({ sequence: 2 ** 52 }));
  world.time += 60_000;
  assert.equal(await threads.accept(example()), "kept");
});

test("a report that races or follows the deletion leaves nothing", async () => {
  const { threads, world } = setUp();
  await Promise.all([threads.accept(example()), threads.drop("thr_a")]);
  world.deleted.add("thr_a");
  assert.equal(await threads.accept(example({ sequence: 2 })), "no such thread");
  assert.equal(world.rows.size, 0);
});

test("what would not fit in storage is refused", async () => {
  const { threads } = setUp();
  assert.equal(await threads.accept(example({ lines: Array(250).fill("語".repeat(500)) })), "too large");
});

test("neither a failed write nor an entry of another shape holds up the next report", async () => {
  const { threads, world } = setUp();
  world.rows.set("thread:thr_a", { version: 0 });
  assert.equal(await threads.get("thr_a"), null);
  world.full = true;
  await assert.rejects(threads.accept(example()), /disk full/);
  world.full = false;
  assert.equal(await threads.accept(example()), "kept");
});

test("the headline names the most pressing thing", () => {
  const stage = { name: "plan", foreign: true };
  const reports = [
    example({ stop: { reason: "Stuck" }, status: "loop: 1 active" }),
    example({ status: "loop: 1 active", gates: { checks: [RED] } }),
    example({ gates: { checks: [{ ...RED, repeated: false }], stage } }),
    example({ cases: [{ ...LOOP, agent: "helper" }] }),
    example({ gates: { stage } }),
    example({ cases: [{ ...LOOP, status: "recovered" }] }),
  ];
  assert.deepEqual(
    reports.map(headline).map(({ text, urgent }) => (urgent ? `${text}!` : text)),
    [
      "loop: stopped!",
      "loop: 1 active!",
      "check red, attempt 2 of 3!",
      "loop in a subagent!",
      "plan (foreign)",
      "no loops",
    ],
  );
});

test("a check in words", () => {
  assert.equal(checkSummary({ ...RED, held: false }), "red, attempt 2 of 3, the same failure again, released");
  assert.equal(checkSummary({ ...RED, state: "untrusted" }), "not approved");
  assert.equal(checkSummary({ ...RED, state: "constructor" }), "constructor");
});

test("the last failure is that of the same repository", () => {
  const green = { ...RED, state: "green", failure: [] };
  const decisions = [RED, { ...RED, root: "/other", failure: ["Elsewhere"] }, green];
  assert.deepEqual(lastFailure(green, example({ gates: { decisions } }).run.gates), RED.failure);
});
