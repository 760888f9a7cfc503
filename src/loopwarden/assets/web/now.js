import { linkToRun } from "./address.js";
import { h } from "./dom.js";
import { caseActions, checkLines, livePills, signalPills, stopNote } from "./live_pieces.js";
import { code, empty, kindOfCall, note } from "./pieces.js";
import { searchFor } from "./search.js";
import { lingers, visit } from "./visit.js";
import { ago, counted, dotted, number, spending, timeOfDay } from "./words.js";

const SPARK_CALLS = 40;
const LISTED_EDITS = 3;

export function nowView({ runs, trouble, left_out: leftOut }, params, app) {
  if (trouble && !runs.length) return empty("The journal cannot be read");
  if (!runs.length) {
    return empty(
      "No agent has run in the last day",
      ["Run ", code("loopwarden install claude-code"), " (or another agent's name) and start your agent. "],
      ["Your past runs are under ", h("a", { href: "#/history" }, "History"), "."],
    );
  }
  const matches = searchFor(params.get("q"), () => runs.map(textsOfLiveRun));
  const shown = runs.filter((each) => matches(textsOfLiveRun(each)));
  const stuck = runs.filter((each) => each.attention).length;
  const active = runs.filter(({ run }) => !run.ended).length;
  const isAtTop = (each) => lingers(each.key, each.attention);
  const top = inOrderOfArrival(runs.filter(isAtTop)).filter((each) => shown.includes(each));
  const working = shown.filter((each) => !isAtTop(each) && !each.run.ended);
  const past = shown.filter((each) => !isAtTop(each) && each.run.ended);
  const card = (each) => liveCard(each, params.get("q") ? matches : null, app);
  return [
    h("h1", null, stuck ? `${counted(stuck, "agent")} ${stuck === 1 ? "needs" : "need"} you` : "No agent needs you"),
    h("p.lead", null, `${active} active, ${runs.length - active} ended in the last day`),
    !shown.length && empty("Nothing matches", "Clear the search to see every run."),
    [...top, ...working].map(card),
    past.length && [h("h2.divider", null, "Ended"), past.map(card)],
    leftOut && note(`${number(leftOut)} more are under `, h("a", { href: "#/history?days=1" }, "History"), "."),
  ];
}

// A run joins the top at its end, so that it moves no button.
function inOrderOfArrival(runs) {
  const byKey = new Map(runs.map((each) => [each.key, each]));
  const keys = new Set([...(visit.choices.get("top") ?? []).filter((key) => byKey.has(key)), ...byKey.keys()]);
  visit.choices.set("top", [...keys]);
  return [...keys].map((key) => byKey.get(key));
}

function textsOfCase({ summary, kind, diagnosis, evidence }) {
  return [summary, kind, diagnosis?.fact, evidence.command, evidence.excerpt, evidence.where, ...evidence.edited];
}

function textsOfLiveRun({ run, words }) {
  const failures = run.tracked.flatMap((each) => [each.command, each.excerpt]);
  return [run.project, run.format, run.id, ...words, ...failures, ...run.cases.flatMap(textsOfCase)];
}

function toneOf({ run, attention, in_doubt: isInDoubt }) {
  if (attention) return "stuck";
  if (isInDoubt) return "doubtful";
  return run.ended ? "over" : "fine";
}

function liveCard(entry, matches, app) {
  const { key, name, run } = entry;
  const about = dotted(
    run.format,
    entry.short_id,
    counted(run.calls, "call"),
    run.started && `started ${timeOfDay(run.started)}`,
    `${run.ended ? "ended" : "active"} ${ago(run.updated)}`,
  );
  return h(
    `article.card.${toneOf(entry)}`,
    { "data-key": key },
    h(
      ".line",
      null,
      h("a.title", { href: linkToRun(key), id: `run-${key}`, "data-item": true, title: run.project }, name),
      h("span.note.grow", null, about),
      spark(run),
    ),
    h(".pills", null, livePills(run), signalPills(run.signals)),
    casesToShow(entry, matches).map((found) => finding(entry, found, app)),
    run.gates.checks.filter((check) => check.failure.length).map(failedCheck),
    stopNote(run, entry.short_id),
    pathsNote(
      "Refused",
      run.gates.refused_edits.map((edit) => edit.path),
      matches,
    ),
    pathsNote("Changed outside the scope", run.gates.outside_scope, matches),
    run.spent && note(`Spent in all: ${spending(run.spent)}`),
  );
}

// A case that closes stays for a while, or all below it would jump.
function casesToShow({ key, run }, matches) {
  const isCurrent = (found) => lingers(`${key} ${found.id}`, ["open", "dismissed"].includes(found.status));
  return run.cases.filter((found) => isCurrent(found) || matches?.(textsOfCase(found)));
}

function spark(run) {
  const looping = new Set(run.cases.flatMap((found) => [found, ...found.folded]).flatMap((part) => part.calls));
  const kinds = [...run.outcomes].map((mark, index) => kindOfCall(mark, looping.has(index + 1)));
  return h(
    ".spark",
    { "aria-hidden": "true" },
    kinds.slice(-SPARK_CALLS).map((kind) => h(`i.${kind}`)),
  );
}

function finding({ key, run, why, agent_names: agents }, found, app) {
  const { command, excerpt } = found.evidence;
  const title = agents[found.id] ? `${found.summary}, subagent ${agents[found.id]}` : found.summary;
  return h(
    `.finding.${found.status === "open" ? "" : "closed"}`,
    { "data-key": found.id },
    h(
      ".grow",
      null,
      h("a.subject", { href: linkToRun(key, found.id), id: `loop-${key}-${found.id}` }, title),
      command && code(command),
      excerpt && code(excerpt, "bad"),
      found.diagnosis && h("p.warn", null, found.diagnosis.fact),
      note(dotted(why[found.id], found.spent && `Spent in it: ${spending(found.spent)}`)),
    ),
    caseActions(run, found, app),
  );
}

function failedCheck(check) {
  const title = h("strong", null, check.note || "The check fails");
  return h(".finding", { "data-key": check.root }, h(".grow", null, title, checkLines(check)));
}

function pathsNote(label, paths, matches) {
  const distinct = [...new Set(paths)];
  const listed = distinct.filter((path, index) => index >= distinct.length - LISTED_EDITS || matches?.([path]));
  const more = distinct.length - listed.length;
  return (
    listed.length && h("p.note", { "data-key": label }, `${label}: ${listed.join(", ")}`, more && ` and ${more} more`)
  );
}
