import { callsIn, callsPanel, timeline } from "./calls.js";
import { h } from "./dom.js";
import { livePills, signalPills, stopNote } from "./live_pieces.js";
import { loopCard, textsOfCard } from "./loop_card.js";
import { empty, note, panel } from "./pieces.js";
import { gateDecisions, gatesPanel, hintsPanel, subagentsPanel } from "./run_panels.js";
import { searchFor } from "./search.js";
import { remembered } from "./visit.js";
import { agoIn, callsOf, counted, dotted, spending } from "./words.js";

const LONG_RUN = 100; // calls

export function runView(page, params, app) {
  if (page.indexing) return empty("Reading your transcripts…");
  if (!page.row) {
    const link = h("a", { href: "#/history" }, "History");
    return empty("This run is not here", "Its records may have been deleted. See ", link, ".");
  }
  const { row, live } = page;
  const calls = callsIn(page);
  const listed = calls.filter((call) => call.label);
  const decisions = live ? gateDecisions(live.gates) : [];
  const matches = searchFor(params.get("q"), () => [
    ...listed.map(textsOfCall),
    ...page.cards.map(textsOfCard),
    ...decisions.map((each) => each.texts),
  ]);
  const isSought = (call) => matches(textsOfCall(call)) || (call.card && matches([call.card.summary]));
  const loop = chosenLoop(page, params);
  const isToBeShownFirst = params.has("loop") || calls.length > LONG_RUN;
  const about = dotted(
    row.host,
    row.short_id,
    callsOf(row.calls, page.transcript_only_steps.length),
    counted(page.cards.length, "loop"),
    agoIn(row),
  );
  return [
    h("h1", null, row.name),
    h("p.lead", null, about, page.spent?.tokens && h("span.spent", null, `Spent in all: ${spending(page.spent)}`)),
    h(".pills", null, live && livePills(live), signalPills(page.signals)),
    calls.length && timeline(page, calls, params),
    gatesPanel(
      decisions.filter((each) => matches(each.texts)),
      app,
    ),
    subagentsPanel(page, app),
    hintsPanel(page.hints, app),
    inOrderOfCards(page.cards, loop)
      .filter((card) => matches(textsOfCard(card)))
      .map((card) => loopCard(page, card, card === loop && isToBeShownFirst, app)),
    live && stopNote(live, row.short_id),
    calls.length && callsPanel(page, listed.filter(isSought), params.get("q") ? null : loop, params, app),
    page.damage.length &&
      panel(
        "Damaged lines, which were passed over",
        null,
        page.damage.map((line) => note(line)),
      ),
    note(dotted(row.project, page.id, page.path)),
  ];
}

const textsOfCall = (call) => [call.label, call.excerpt, call.agent];

// The one that was asked for, or else the latest that is open.
function chosenLoop({ cards }, params) {
  const asked = cards.find((card) => card.ref === params.get("loop"));
  const ref = remembered("loop", () => (asked ?? cards.findLast((card) => card.status === "open"))?.ref);
  return cards.find((card) => card.ref === ref);
}

// The chosen loop stands next to its calls. One that opens later comes after it, and moves nothing.
function inOrderOfCards(cards, loop) {
  const refs = remembered("cards", () =>
    cards
      .filter((card) => card !== loop)
      .map((card) => card.ref)
      .concat(loop?.ref),
  );
  const placeOf = (card) => (refs.includes(card.ref) ? refs.indexOf(card.ref) : refs.length);
  return cards.toSorted((a, b) => placeOf(a) - placeOf(b));
}
