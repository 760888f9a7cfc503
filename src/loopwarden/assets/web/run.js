import { grouped } from "./charts.js";
import { h, linkWith, mentions } from "./dom.js";
import {
  allCalls,
  callKinds,
  checkPill,
  code,
  dismissButton,
  empty,
  livePills,
  panel,
  pill,
  signalPills,
  statusPill,
} from "./pieces.js";
import { ago, agoIn, counted, spending } from "./words.js";

const DELIVERED = {
  notify: "You were told",
  nudge: "The agent was told",
  block: "Refused",
  stop: "The turn was stopped",
};
const ENDINGS = {
  open: "Nothing has shown that it is over.",
  recovered: "The agent got out of it.",
  changed: "Then the result changed.",
  unknown: "How it ended is not known.",
  expired: "The agent turned to other things.",
  dismissed: "It was dismissed.",
};
const LEGEND = { loop: "in a loop", failed: "other failure", edit: "edit", plain: "other call" };
const MAX_CELLS = 3000;
const MAX_ROWS = 400;

export function runView(page, params, dismiss) {
  if (!page?.row) {
    return page?.indexing
      ? empty("Reading your transcripts…")
      : empty(
          "This run is not here",
          "Its transcript may have been deleted. See ",
          h("a", { href: "#/history" }, "History"),
          ".",
        );
  }
  const { row, live } = page;
  const kinds = callKinds(page.outcomes, page.cases);
  return [
    h("h1", null, row.name),
    h(
      "p.lead",
      null,
      [row.host, counted(row.calls, "call"), counted(page.cases.length, "loop"), agoIn(row)].join(" · "),
    ),
    h(".pills", null, live && livePills(live), signalPills(page.signals)),
    kinds.length && timeline(page, kinds, params),
    page.cases.map((found) => casePanel(page, found, dismiss)),
    hintsPanel(page.hints),
    live && gatesPanel(live.gates),
    agentsPanel(page),
    callsPanel(page, kinds, params),
    h("p.note.wrap", null, [row.project, page.id, page.path].filter(Boolean).join(" · ")),
  ];
}

function timeline(page, kinds, params) {
  const steps = new Map(page.steps.map((step) => [step.number, step]));
  const marked = new Set(page.cases.map((found) => found.opened_at));
  const cells = kinds.map((kind, index) => [kind, index + 1]).slice(-MAX_CELLS);
  const cell = ([kind, number]) =>
    h(`a.${kind}.${marked.has(number) ? "noticed" : ""}.${params.get("call") === `${number}` ? "chosen" : ""}`, {
      href: steps.has(number) && linkWith({ call: number, q: "" }),
      tabindex: -1,
      title: `${number}  ${steps.get(number)?.label ?? ""}`,
    });
  const key = (kind, meaning) => h("span", null, h(`i.${kind}`), meaning);
  return panel(
    "Timeline",
    kinds.length > MAX_CELLS && `The last ${MAX_CELLS} calls.`,
    h(".timeline", null, cells.map(cell)),
    h(
      ".legend",
      null,
      Object.entries(LEGEND).map((entry) => key(...entry)),
      key("loop.noticed", "noticed here"),
    ),
  );
}

function casePanel(page, found, dismiss) {
  const { evidence } = found;
  const twin = page.live?.cases.find((other) => other.opened_at === found.opened_at && other.kind === found.kind);
  const told = page.live?.told.filter((each) => each.case === twin?.id) ?? [];
  const later = allCalls(found).filter((number) => number > found.opened_at).length;
  const facts = {
    Agent: found.agent !== "main" && (found.agent_type || found.agent),
    Call: evidence.command && code(evidence.command),
    Result: evidence.excerpt && code(evidence.excerpt, "bad"),
    At: evidence.where && code(evidence.where),
    Cause: found.diagnosis?.fact,
    Edited: evidence.edited.map((path) => path.replace(`${evidence.folder}/`, "")).join(", "),
    Runs: found.runs.join(", "),
    Calls: !found.runs.length && found.calls.length && `${found.calls.join(", ")} (noticed at ${found.opened_at})`,
    Also:
      found.folded.length && found.folded.map((part) => h("div", null, `${part.summary}: ${part.calls.join(", ")}`)),
    Spent:
      (found.calls.length || found.runs.length) && spending(page.row.loops.find((loop) => loop.id === found.id).spent),
    Why: page.why[found.id],
    "Next check": h("span.advice", null, found.next_check),
    Told: told.length && told.map(delivery),
    Afterwards: `${later ? `${counted(later, "more call")} in the loop` : "No more calls in the loop"}. ${ENDINGS[found.status]}`,
  };
  return h(
    `section.card.${found.status === "open" ? "stuck" : "over"}`,
    null,
    h(
      ".line",
      null,
      h("h2", null, found.summary),
      pill(found.kind),
      statusPill(found.status),
      h(".grow"),
      twin && dismissButton(page.live, twin, dismiss),
    ),
    h(
      "dl",
      null,
      Object.entries(facts).map(([name, value]) => value && [h("dt", null, name), h("dd", null, value)]),
    ),
  );
}

function delivery(told) {
  const summary = h("summary", null, `Call ${told.at}: ${DELIVERED[told.action]}`);
  return h("details", { id: `told-${told.case}-${told.time}` }, summary, h("pre", null, told.message));
}

function hintsPanel(hints) {
  const row = (hint) =>
    h(
      "tr",
      null,
      h("td.note", null, `after call ${hint.at}`),
      h("td.wide", null, hint.agent !== "main" && pill("subagent", "", hint.agent), hint.message),
    );
  const note = "Notes for the agent, where the evidence was too weak for a loop.";
  return hints.length && panel("Hints", note, h("table", null, hints.map(row)));
}

function gatesPanel({ decisions, refused_edits: refused, outside_scope: outside }) {
  const entry = (time, label, ...detail) => ({
    time,
    row: h("tr", null, h("td.note", null, time && ago(time)), h("td", null, label), h("td.wide", null, detail)),
  });
  const entries = [
    ...decisions.map((check) =>
      entry(check.time, checkPill(check), check.note, code(check.failure[0] ?? check.command)),
    ),
    ...refused.map((edit) => entry(edit.time, pill("edit refused", "warn"), code(edit.path))),
    ...outside.map((path) => entry(0, pill("changed out of scope", "warn"), code(path))),
  ];
  entries.sort((a, b) => b.time - a.time);
  return (
    entries.length &&
    panel(
      "Gates",
      null,
      h(
        "table",
        null,
        entries.map((each) => each.row),
      ),
    )
  );
}

function agentsPanel(page) {
  const agents = grouped(page.steps, (step) => step.agent).filter(([agent]) => agent !== "main");
  const row = ([agent, steps]) =>
    h(
      "tr",
      null,
      h("td.wide", null, h("a", { href: linkWith({ q: agent }) }, agent)),
      h("td", null, `calls ${steps[0].number} to ${steps.at(-1).number}`),
      h("td", null, counted(page.cases.filter((found) => found.agent === agent).length, "loop")),
    );
  return agents.length && panel("Subagents", null, h("table", null, agents.map(row)));
}

function callsPanel(page, kinds, params) {
  const chosen = Number(params.get("call"));
  const matching = page.steps.filter((step) => mentions(params.get("q"), step.label, step.excerpt, step.agent));
  const centre = chosen || page.cases[0]?.opened_at || 0;
  const start = Math.max(
    Math.min(matching.findIndex((step) => step.number >= centre) - MAX_ROWS / 2, matching.length - MAX_ROWS),
    0,
  );
  const shown = matching.slice(start, start + MAX_ROWS);
  const row = (step) =>
    h(
      `tr.${step.number === chosen ? "chosen" : ""}`,
      { id: `call-${step.number}` },
      h("td.figure", null, `${step.number}`, h(`i.${kinds[step.number - 1] ?? "plain"}`)),
      h(
        "td.wide",
        null,
        step.agent !== "main" && pill("subagent", "", step.agent),
        code(step.label),
        step.excerpt && code(step.excerpt, step.mark === "f" ? "bad" : "faint"),
      ),
    );
  const note = shown.length < page.row.calls && `${shown.length} of ${counted(page.row.calls, "call")}.`;
  return page.steps.length && panel("Calls", note, h("table.calls", null, shown.map(row)));
}
