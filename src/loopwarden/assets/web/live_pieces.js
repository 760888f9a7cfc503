// What Now and Run both show of a live run.
import { h } from "./dom.js";
import { bar, code, pill, statusPill } from "./pieces.js";
import { counted, dotted, gaugeText } from "./words.js";

const CHECK_TONES = { red: "bad", "timed-out": "bad", green: "good", unchanged: "" };
const CHECK_WORDS = { "timed-out": "timed out", untrusted: "not approved", missing: "could not run" };
const GAUGE_TONES = { within: "", near: "warn", reached: "bad" };

export function checkPill(check) {
  const isFailing = CHECK_TONES[check.state] === "bad";
  const text = dotted(
    `check ${CHECK_WORDS[check.state] ?? check.state}`,
    isFailing && check.attempts && `${check.attempts} of ${check.max_attempts}`,
    isFailing && check.repeated && "same failure",
    isFailing && !check.held && "released",
    ...check.shortcuts,
  );
  return pill(text, check.shortcuts.length ? "warn" : (CHECK_TONES[check.state] ?? "warn"), check.command);
}

export const checkLines = (check) => [code(check.command), check.failure.map((line) => code(line, "bad"))];

export function signalPills(signals) {
  return signals.map(({ evidence }) =>
    pill(`${evidence.tool} failed ${evidence.failures} times`, "warn", "A signal, not a loop"),
  );
}

export function livePills(run) {
  const { stage, checks, refused_edits: refused, outside_scope: outside } = run.gates;
  const gaugePill = (gauge) =>
    pill([gaugeText(gauge), bar(gauge.used / gauge.limit)], GAUGE_TONES[gauge.state], "Budget");
  return [
    pill(`${run.mode} mode`, "faint"),
    run.stop && pill(run.stop.cause === "budget" ? "stopped at its budget" : "stopped by loopwarden", "bad"),
    stage && pill(stage.foreign ? `${stage.name} (foreign)` : stage.name, stage.foreign ? "foreign" : "stage", "Stage"),
    checks.map(checkPill),
    run.budget.map(gaugePill),
    run.is_unmeasured && pill("spending not measured", "warn", "The run's transcript shows no usage"),
    refused.length &&
      pill(counted(refused.length, "refused edit"), "warn", refused.map((edit) => edit.path).join("\n")),
    outside.length && pill(`${counted(outside.length, "file")} out of scope`, "warn", outside.join("\n")),
  ];
}

export function stopNote(run, shortId) {
  if (!run.stop) return null;
  const command = /^\w[\w.-]*$/.test(shortId) ? `loopwarden dismiss ${shortId}` : "loopwarden dismiss"; // it gets pasted
  const words =
    run.stop.cause === "budget"
      ? ["Stopped at its budget. ", code(command), " allows as much again."]
      : "Stopped by loopwarden. A new prompt or a dismissal lets it go on.";
  return h("p.stop", null, words);
}

// The status takes the place of Dismiss, and Undo stands beside it, so that a double click does one thing.
export function caseActions(run, found, app) {
  const id = `actions-${run.id}-${found.id}`;
  const button = (label, title, action) => {
    const onclick = () => {
      document.getElementById(id).focus({ preventScroll: true }); // the button is about to go
      app.send(action, run.id, found.id);
    };
    return h(`button.${action}`, { title, onclick }, label);
  };
  const canUndo = found.status === "dismissed" && !run.followed; // a follower keeps nothing to replay
  return h(
    ".actions",
    { id, tabindex: -1 },
    canUndo && button("Undo", "Take the dismissal back", "undismiss"),
    found.status === "open"
      ? button("Dismiss", "This is intended: let the agent go on", "dismiss")
      : statusPill(found.status),
  );
}
