// A run's calls, as a timeline and as a list. A call's `ref` is its number, or "t" and the transcript's number.
import { linkWith } from "./address.js";
import { h } from "./dom.js";
import { openedCall } from "./opened_call.js";
import { code, foldable, kindOfCall, note, panel, pill } from "./pieces.js";
import { remembered, visit } from "./visit.js";
import { counted, number } from "./words.js";

const LEGEND = { loop: "in a loop", failed: "other failure", edit: "edit", plain: "other call" };
const MAX_CELLS = 3000;
const MAX_LARGE_CELLS = 200;
const ROWS_AT_ONCE = 400;
const LEAD_UP = 3; // calls listed before a loop
const NOT_WORTH_FOLDING = 10; // calls

// A call that a report leaves out has no label.
export function callsIn(page) {
  const steps = new Map(page.steps.map((step) => [step.number, step]));
  const cards = new Map(page.cards.flatMap((card) => card.all_calls.map((ref) => [ref, card])));
  const own = Array.from({ length: page.row.calls }, (_, index) => {
    const step = steps.get(index + 1);
    return { ...step, ref: `${index + 1}`, place: index + 1, mark: step?.mark ?? page.outcomes[index] };
  });
  const others = page.transcript_only_steps.map((step) => ({
    ...step,
    ref: `t${step.number}`,
    place: step.before - 0.5,
  }));
  return [...own, ...others]
    .sort((a, b) => a.place - b.place)
    .map((call) => ({ ...call, card: cards.get(call.ref), kind: kindOfCall(call.mark, cards.has(call.ref)) }));
}

export const linkToCall = (ref) => linkWith({ call: ref, q: "" });

export function timeline(page, calls, params) {
  const noticed = new Set(page.cards.map((card) => card.noticed_at));
  const cell = ({ ref, kind, label }) =>
    h(`a.${kind}.${noticed.has(ref) ? "noticed" : ""}.${params.get("call") === ref ? "chosen" : ""}`, {
      href: label && linkToCall(ref),
      tabindex: -1,
      title: `${ref}  ${label ?? ""}`,
    });
  const key = (kind, meaning) => h("span", null, h(`i.${kind}`), meaning);
  return panel(
    "Timeline",
    calls.length > MAX_CELLS && `The last ${number(MAX_CELLS)} calls.`,
    h(`.timeline.${calls.length > MAX_LARGE_CELLS ? "dense" : ""}`, null, calls.slice(-MAX_CELLS).map(cell)),
    h(
      ".legend",
      null,
      Object.entries(LEGEND).map((entry) => key(...entry)),
      key("loop.noticed", "noticed here"),
    ),
  );
}

// `calls` are those to list, and `loop` is the card at whose calls the list is to start.
export function callsPanel(page, calls, loop, params, app) {
  const name = `calls for ${params.get("q")}`;
  if (!calls.length) return panel("Calls", whyNoCalls(params, app));
  const range = remembered(name, () => firstRange(page, calls, loop, params.get("call")));
  const start = Math.max(
    calls.findIndex((call) => call.ref === range.from),
    0,
  );
  const end = start + range.count;
  const more = (which, hidden, next, wider) => {
    const onclick = () => {
      visit.choices.set(name, wider);
      app.draw({ focus: `open-${next.ref}` });
    };
    const label = `Show ${which} calls (${number(hidden)} left)`;
    return hidden > 0 && h("button.more", { id: `${which}-calls`, "data-item": true, onclick }, label);
  };
  const earlier = Math.max(start - ROWS_AT_ONCE, 0);
  const row = (call) => callRow(page, call, call.ref === params.get("call"), app);
  return panel(
    "Calls",
    !app.isServed &&
      calls.length < page.row.calls &&
      `${number(calls.length)} of ${counted(page.row.calls, "call")}. A report has only those in and next to loops.`,
    page.transcript_only_steps.length && note("No hook heard of a call marked t, so it has the transcript's number."),
    more("earlier", start, calls[start - 1], { from: calls[earlier].ref, count: end - earlier }),
    h("table.calls", null, calls.slice(start, end).map(row)),
    more("later", calls.length - end, calls[end], { ...range, count: range.count + ROWS_AT_ONCE }),
  );
}

function whyNoCalls(params, app) {
  if (params.get("q")) return "No call matches the search.";
  return app.isServed ? "No record of them can be read." : "A report has only the calls in and next to loops.";
}

function firstRange(page, calls, loop, chosenRef) {
  const chosen = calls.findIndex((call) => call.ref === chosenRef);
  let start = usualStart(page, calls, loop);
  const isChosenOutside = chosen >= 0 && (chosen < start || chosen >= start + ROWS_AT_ONCE - NOT_WORTH_FOLDING);
  if (isChosenOutside) start = chosen - NOT_WORTH_FOLDING;
  // Without `from` it starts at the first call, which can change as the transcript comes in.
  return { from: start > NOT_WORTH_FOLDING ? calls[start].ref : null, count: ROWS_AT_ONCE };
}

function usualStart(page, calls, chosenLoop) {
  if (!chosenLoop && calls.length <= ROWS_AT_ONCE) return 0;
  const loop = chosenLoop ?? page.cards[0];
  if (loop) {
    const inLoop = new Set([...loop.all_calls, loop.noticed_at]);
    return calls.findIndex((call) => inLoop.has(call.ref)) - LEAD_UP;
  }
  const isAtWork = page.live && !page.live.ended;
  return isAtWork ? calls.length - NOT_WORTH_FOLDING : 0;
}

function callRow(page, call, isChosen, app) {
  const id = `open-${call.ref}`;
  const lines = [
    call.agent !== "main" && pill(subagentName(page, call.agent), "", call.agent),
    code(call.label),
    call.excerpt && code(call.excerpt, call.mark === "f" ? "bad" : "faint"),
  ];
  const load = () => app.openCall(page.row.key, call.ref);
  return h(
    `tr.${isChosen ? "chosen" : ""}`,
    { id: `call-${call.ref}` },
    h("td.figure", null, call.ref, h(`i.${call.kind}`)),
    h(
      "td.wide",
      null,
      app.isServed
        ? foldable({ id, isItem: true, load }, lines, (opened) => openedCall(call, opened), app)
        : h("div", { id, tabindex: -1, "data-item": true }, lines),
    ),
  );
}

function subagentName(page, agent) {
  return page.subagents.find((each) => each.id === agent)?.type || "subagent";
}
