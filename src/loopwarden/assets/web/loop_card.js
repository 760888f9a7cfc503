import { linkToCall } from "./calls.js";
import { h } from "./dom.js";
import { caseActions } from "./live_pieces.js";
import { code, facts, foldable, pill, statusPill } from "./pieces.js";
import { counted, spending } from "./words.js";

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
const ROW_LOOKS = {
  Call: (text) => code(text),
  Steps: (text) => code(text),
  Result: (text) => code(text, "bad"),
  Said: (text) => code(text, "bad"),
  At: (text) => code(text),
  Cause: (text) => h("span.warn", null, text),
};
const LISTED_CALLS = 10;

export const textsOfCard = (card) => [card.summary, card.kind, ...card.rows.map(([, text]) => text)];

export function loopCard(page, card, isStart, app) {
  const isLive = card.told !== null;
  const value = (label, text) => (label === "Calls" ? callLinks(card) : (ROW_LOOKS[label]?.(text) ?? text));
  const later = card.later_calls ? counted(card.later_calls, "more call") : "No more calls";
  return h(
    `section.card.${card.status === "open" ? "stuck" : "over"}`,
    { id: `loop-${card.ref}`, tabindex: -1, "data-item": true, "data-start": isStart },
    h(
      ".heading",
      null,
      h(
        ".line.grow",
        null,
        h("h2", null, card.summary),
        pill(card.kind),
        (!isLive || card.status === "open") && statusPill(card.status),
        page.live && !isLive && pill("only in the transcript", "faint", "The hooks have no such case"),
      ),
      isLive && caseActions(page.live, card, app),
    ),
    facts([
      ...card.rows.map(([label, text]) => [label, value(label, text)]),
      ["Spent", card.spent.calls && spending(card.spent)],
      ["Why", card.why && reasons(card, app)],
      ["Next", h("span.advice", null, card.next_check)],
      ["Told", deliveries(card, app)],
      ["Afterwards", `${later} in the loop. ${ENDINGS[card.status]}`],
    ]),
  );
}

function callLinks({ calls, noticed_at: noticedAt }) {
  const links = calls.map((ref) => h("a", { href: linkToCall(ref) }, ref));
  const leftOut = links.length - LISTED_CALLS + 1;
  if (leftOut > 1) links.splice(LISTED_CALLS - 2, leftOut, `(${leftOut} more)`);
  return [links.map((link, index) => [index && ", ", link]), ` (noticed at ${noticedAt})`];
}

function reasons(card, app) {
  const meanings = () => card.reasons.map(([name, meaning]) => h("p.note", null, `${name}: ${meaning}.`));
  return foldable({ id: `why-${card.ref}` }, card.why, meanings, app);
}

function deliveries({ ref, told }, app) {
  if (told === null) return h("span.faint", null, "Not known from a transcript.");
  if (!told.length) return h("span.faint", null, "Nothing is on record.");
  return told.map(({ at, action, time, message }) =>
    foldable(
      { id: `told-${ref}-${action}-${time}` },
      `Call ${at}: ${DELIVERED[action]}`,
      () => h("pre", null, message),
      app,
    ),
  );
}
