// What Run shows beside loops and calls.
import { linkWith } from "./address.js";
import { h } from "./dom.js";
import { checkLines, checkPill } from "./live_pieces.js";
import { code, paged, panel, pill } from "./pieces.js";
import { ago, counted } from "./words.js";

const LISTED_ROWS = 4; // these panels stand above the loops

function tablePanel(title, remark, items, cellsOf, app) {
  const row = (item) => h("tr", { id: `${title}-${item.id}`, tabindex: -1 }, cellsOf(item));
  const [rows, more] = paged(title, items, LISTED_ROWS, row, app);
  return items.length && panel(title, remark, h("table.stacked", null, rows), more);
}

export function hintsPanel(hints, app) {
  const cells = (hint) => [
    h("td.note", null, `after call ${hint.at}`),
    h("td.wide", null, hint.agent !== "main" && pill("subagent", "", hint.agent), hint.message),
  ];
  const latestFirst = hints.map((hint) => ({ ...hint, id: hint.at })).reverse();
  return tablePanel(
    "Hints",
    "Notes for the agent, where the evidence was too weak for a loop.",
    latestFirst,
    cells,
    app,
  );
}

export function gateDecisions({ decisions, refused_edits: refused, outside_scope: outside }) {
  const ofCheck = (check) => ({
    id: `${check.time}-${check.root}`,
    time: check.time,
    label: checkPill(check),
    detail: [check.note, checkLines(check)],
    texts: [check.command, check.note, ...check.failure],
  });
  const ofPath = (time, label, path) => ({
    id: `${time}-${path}`,
    time,
    label: pill(label, "warn"),
    detail: code(path),
    texts: [path],
  });
  return [
    ...decisions.map(ofCheck),
    ...refused.map((edit) => ofPath(edit.time, "edit refused", edit.path)),
    ...outside.map((path) => ofPath(0, "changed out of scope", path)),
  ].sort((a, b) => b.time - a.time);
}

export function gatesPanel(decisions, app) {
  const cells = ({ time, label, detail }) => [
    h("td.note", null, time && ago(time)),
    h("td", null, label),
    h("td.wide", null, detail),
  ];
  return tablePanel("Gates", null, decisions, cells, app);
}

export function subagentsPanel({ subagents, cards }, app) {
  const cells = (subagent) => {
    const { id, type } = subagent;
    return [
      h("td.wide", null, h("a", { href: linkWith({ q: id }) }, type ? `${type} (${id})` : id)),
      h("td", null, rangeOfCalls(subagent)),
      h("td", null, counted(cards.filter((card) => card.agent === id).length, "loop")),
    ];
  };
  return tablePanel("Subagents", null, subagents, cells, app);
}

function rangeOfCalls({ calls, first_call: first, last_call: last }) {
  if (calls === 1) return `call ${first}`;
  const hasOthersBetween = calls <= last - first;
  return `calls ${first} to ${last}${hasOthersBetween ? ` (${calls} of them)` : ""}`;
}
