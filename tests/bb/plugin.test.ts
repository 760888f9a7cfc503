import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import app from "../../src/loopwarden/assets/bb/app.js";
import { example, LOOP, RED } from "./examples.js";
import { Bb, MOUNT } from "./stand-ins/bb.js";

async function post(bb: Bb, report: object | string): Promise<[number, string]> {
  const body = typeof report === "string" ? report : JSON.stringify(report);
  const headers = { "content-type": "application/json" };
  const response = await bb.fetch(new Request(`http://127.0.0.1${MOUNT}/events`, { method: "POST", headers, body }));
  const { outcome } = JSON.parse(await response.text());
  await settled();
  return [response.status, outcome];
}

const staged = (name: string, sequence: number) => example({ sequence, gates: { stage: { name, foreign: false } } });

test("the route refuses bad bodies, and a late report is no error", async () => {
  const bb = await new Bb().load();
  assert.deepEqual(await post(bb, ""), [400, "not JSON"]);
  assert.deepEqual(await post(bb, "null"), [400, "report must be an object"]);
  assert.deepEqual(await post(bb, example({ status: "x".repeat(2_000_000) })), [413, "too large"]);
  assert.equal(bb.rows.size, 0);
  assert.deepEqual(await post(bb, example()), [200, "kept"]);
  assert.deepEqual(await post(bb, example()), [200, "stale"]);
  await assert.rejects(bb.call("report", { threadId: 1 }), /must be a thread id/);
});

test("a thread that cannot be looked up is not taken for deleted", async () => {
  const bb = await new Bb().load();
  bb.lookUpsFail = true;
  await post(bb, example());
  await bb.unload();
  await bb.load();
  assert.equal(bb.rows.size, 1);
});

test("the command shows one thread or all", async () => {
  const bb = await new Bb().load();
  const status = async (words: string[], thread?: string) =>
    (await bb.run(["loop", "status", ...words], thread)).stdout;
  assert.match((await status([])) ?? "", /^No thread has reported yet.*loopwarden install claude-code/s);
  await post(bb, example());
  await post(bb, example({ threadId: "thr_b", stop: { reason: "Stuck" }, lines: ["B"] }));
  assert.equal(await status([], "thr_a"), "No open loops.\n");
  assert.equal(await status(["thr_b"], "thr_a"), "Stopped: Stuck\n\nB\n");
  assert.equal(await status([]), "thr_a  no loops\nthr_b  loop: stopped\n");
  assert.equal(await status(["--all"], "thr_a"), await status([]));
  assert.equal(await status(["--json"], "thr_a"), `${JSON.stringify(example())}\n`);
  assert.match((await status(["--all", "--json"])) ?? "", /{"threadId":"thr_b","text":"loop: stopped","urgent":true}/);
  for (const words of [[], ["stop"], ["status", "--what"], ["status", "a", "b"]]) {
    assert.equal((await bb.run(["loop", ...words])).exitCode, 2);
  }
});

test("no terminal escape reaches the command's output", async () => {
  const bb = await new Bb().load();
  const noisy = "a\x1b[2J\x9b1m\r\x07\u202eb";
  await post(bb, example({ status: noisy, lines: [noisy], stop: null }));
  for (const words of [["thr_a"], ["--all"], ["thr_a", "--json"], ["--all", "--json"]]) {
    const { stdout = "" } = await bb.run(["loop", "status", ...words]);
    assert.match(stdout, /a \[2J 1m {3}b/);
    assert.match(stdout, /^[ -~]+\n$/);
  }
});

test("the tab says what to do until a report comes, then shows all of it", async () => {
  const bb = await new Bb().load();
  const { tab, badge } = bb.open("thr_a");
  assert.equal(tab.text, "Loading…");
  await settled();
  assert.match(tab.text, /^No report from this thread yet.*loopwarden install claude-code/s);
  assert.deepEqual(badge.tags, []);
  const solved = { ...LOOP, id: 2, agent: "helper", status: "recovered", evidence: { ...LOOP.evidence, edited: [] } };
  const gates = { stage: { name: "plan", foreign: true }, checks: [RED], refused_edits: [{ path: "<b>a</b>.md" }] };
  await post(bb, example({ cases: [solved, LOOP], gates, status: "loop: 1 active" }));
  const call = ["Call", "pytest -q", "Result", "assert 3 == 5"];
  const why = ["Confidence", "medium", "Reasons for and against", "same-failure"];
  assert.deepEqual(tab.text.split("\n"), [
    ...["Stage", "plan (foreign: stamped by another run)"],
    ...["Check", "red, attempt 2 of 3, the same failure again", "Command", "make test", "Last failure", ...RED.failure],
    ...["Refused edits", "<b>a</b>.md"],
    ...["Cases", `${LOOP.summary} (retry, open)`, ...call, "Edited", "cart.py", "Next check", "Read the error."],
    ...why,
    ...[`${LOOP.summary} (retry, recovered)`, "Agent", "helper", ...call, ...why],
  ]);
  assert.equal(badge.text, "loop: 1 active");
});

test("a compact badge keeps its words for screen readers", async () => {
  const bb = await new Bb().load();
  const { badge } = bb.open("thr_a", true);
  await post(bb, example({ status: "loop: 1 active" }));
  assert.deepEqual([badge.text, badge.tags[0]?.props["aria-label"]], ["!", "loopwarden: loop: 1 active"]);
});

test("a pane catches up after a lost connection", async () => {
  const bb = await new Bb().load();
  const { badge } = bb.open("thr_a");
  await post(bb, staged("plan", 1));
  bb.setConnected(false);
  await settled();
  await post(bb, staged("verify", 2));
  assert.equal(badge.text, "plan");
  bb.setConnected(true);
  await settled();
  assert.equal(badge.text, "verify");
});

test("a slow answer does not replace a newer one", async () => {
  const bb = await new Bb().load();
  const slow: (() => void)[] = [];
  const { call } = bb;
  bb.call = () => new Promise((resolve) => slow.push(() => resolve({ report: staged("plan", 1) } as never)));
  const { badge } = bb.open("thr_a");
  bb.call = call;
  await post(bb, staged("verify", 2));
  for (const answer of slow) answer();
  await settled();
  assert.equal(badge.text, "verify");
});

test("a pane that moves to another thread never shows the old one, and says when it gets no answer", async () => {
  const bb = await new Bb().load();
  const { tab } = bb.open("thr_a");
  await post(bb, staged("plan", 1));
  await bb.unload();
  tab.render({ threadId: "thr_b" });
  assert.equal(tab.text, "Loading…");
  await settled();
  assert.match(tab.text, /did not answer/);
});

test("the newer tab slot is preferred, and a missing header slot is no error", () => {
  const used: string[] = [];
  app.setUp({ slots: { experimental_tab: (tab) => used.push(tab.title), threadPanelAction: () => used.push("old") } });
  assert.deepEqual(used, ["Loop"]);
});
