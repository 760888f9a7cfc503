import { h } from "./dom.js";
import { counted, gaugeText } from "./words.js";

const TONES = { open: "bad", red: "bad", "timed-out": "bad", recovered: "good", green: "good", unchanged: "" };
const CHECK_WORDS = { "timed-out": "timed out", untrusted: "not approved", missing: "could not run" };
const GAUGE_TONES = { within: "", near: "warn", reached: "bad" };
const MARKS = { f: "failed", e: "edit", ".": "plain" };

export const pill = (text, tone = "", title = null) => h(`span.pill.${tone}`, { title }, text);
export const statusPill = (status) => pill(status, TONES[status] ?? "");
export const code = (text, tone = "") => h(`code.${tone}`, null, text);
export const panel = (title, note, ...content) =>
  h("section.panel", null, h("h2", null, title), note && h("p.note", null, note), content);
export const empty = (title, ...advice) => h(".empty", null, h("h2", null, title), h("p", null, advice));

export function checkPill(check) {
  const failing = TONES[check.state] === "bad";
  const parts = [
    `check ${CHECK_WORDS[check.state] ?? check.state}`,
    failing && check.attempts && `${check.attempts} of ${check.max_attempts}`,
    failing && check.repeated && "same failure",
    failing && !check.held && "released",
    ...check.shortcuts,
  ];
  const tone = check.shortcuts.length ? "warn" : (TONES[check.state] ?? "warn");
  return pill(parts.filter(Boolean).join(" · "), tone, check.command);
}

export function signalPills(signals) {
  return signals.map(({ evidence }) =>
    pill(`${evidence.tool} failed ${evidence.failures} times`, "warn", "A signal, not a loop"),
  );
}

export function livePills(run) {
  const { stage, checks, refused_edits: refused, outside_scope: outside } = run.gates;
  return [
    run.stop && pill(run.stop.cause === "budget" ? "stopped at its budget" : "stopped by loopwarden", "bad"),
    stage && pill(stage.foreign ? `${stage.name} (foreign)` : stage.name, stage.foreign ? "foreign" : "stage", "Stage"),
    checks.map(checkPill),
    run.budget.map((gauge) => pill(gaugeText(gauge), GAUGE_TONES[gauge.state], "Budget")),
    run.is_unmeasured && pill("spending not measured", "warn", "The run's transcript shows no usage"),
    refused.length &&
      pill(counted(refused.length, "refused edit"), "warn", refused.map((edit) => edit.path).join("\n")),
    outside.length && pill(`${counted(outside.length, "file")} out of scope`, "warn", outside.join("\n")),
  ];
}

export function dismissButton(run, found, dismiss) {
  const props = { id: `dismiss-${run.id}-${found.id}`, title: "This is intended: let the agent go on" };
  return found.status === "open" && h("button", { ...props, onclick: () => dismiss(run.id, found.id) }, "Dismiss");
}

// What each call was: part of a loop, another failure, an edit, or none of these.
export function callKinds(outcomes, cases) {
  const looping = new Set(cases.flatMap(allCalls));
  return [...outcomes].map((mark, index) => (looping.has(index + 1) ? "loop" : MARKS[mark]));
}

export function allCalls(found) {
  return [...new Set([found, ...found.folded].flatMap((part) => part.calls))];
}
