import { linkToRun, linkWith } from "./address.js";
import { h } from "./dom.js";
import { filtered, filterMenus } from "./filters.js";
import { code, empty, note, paged, panel, pill, statusPill } from "./pieces.js";
import { MEASURES, ownCalls, ownLoops, totals } from "./totals.js";
import { inSteadyOrder, letGo } from "./visit.js";
import { agoIn, callsOf, counted, dotted, number, spending, sum } from "./words.js";

const LISTED = 12;
const LISTED_FAILURES = 5;
const LISTED_FILES = 3;
const FILTERS = ["days", "project", "host", "kind", "q"];

export function historyView(history, params, app) {
  if (!history.runs.length) return [unreadPanel(history, app), noRuns(history)];
  const { runs, recurring } = filtered(history, params);
  const billed = runs.flatMap((run) => run.loops);
  const loops = ownLoops(billed);
  const measure = Object.hasOwn(MEASURES, params.get("by")) ? MEASURES[params.get("by")] : MEASURES.loops;
  const figures = loops.length && totals(billed, runs, measure, app);
  const lists = [worstLoops(loops, measure, app), recurringPanel(recurring, app), latestRuns(runs, app)];
  if (history.indexing) letGo(); // costs are yet to come
  return [
    h(
      ".line",
      null,
      h(".grow", null, h("h1", null, counted(loops.length, "loop")), h("p.lead", null, extent(history, runs, params))),
      filterMenus(history.runs, params),
    ),
    unreadPanel(history, app),
    !loops.length && noLoops(runs, params),
    params.get("q") ? [lists, figures] : [figures, lists],
    note("Repetition is evidence, not proof: read the calls before you act on them."),
  ];
}

function extent(history, runs, params) {
  const undated = runs.filter((run) => run.undated).length;
  return dotted(
    `in ${number(runs.filter((run) => ownLoops(run.loops).length).length)} of ${counted(runs.length, "run")}`,
    counted(sum(runs, ownCalls), "call"),
    undated &&
      counted(undated, "undated run") + (params.get("days") ? ", placed by when the file was last written" : ""),
    history.indexing && "still reading transcripts",
  );
}

function noRuns({ indexing }) {
  if (indexing) return empty("Reading your transcripts…", "The first time takes longest.");
  return empty("No runs found", "Use an agent, or name a folder of transcripts: ", code("loopwarden dashboard PATH"));
}

function noLoops(runs, params) {
  if (!runs.length) return empty("Nothing matches", "Widen the filters or clear the search to see more.");
  const isFiltered = FILTERS.some((name) => params.get(name));
  return !isFiltered && empty("No loops here", "Your agents kept moving.");
}

function unreadPanel({ problems, trouble }, app) {
  const row = ({ path, message }) => h("p", { id: `unread-${path}`, tabindex: -1 }, code(path), `: ${message}`);
  return (
    (problems.length || trouble) &&
    h(
      "section.card.doubtful",
      { id: "unread" },
      trouble && h("p", null, h("strong", null, "The transcripts could not be scanned. "), trouble),
      problems.length && h("strong", null, `${counted(problems.length, "file")} could not be read`),
      paged("unread", problems, LISTED_FILES, row, app),
    )
  );
}

function worstLoops(loops, measure, app) {
  const idOf = (loop) => `loop-${loop.run.key}-${loop.ref}`;
  // Among equals, calls decide.
  const byCalls = inSteadyOrder(
    loops,
    (loop) => `calls of ${idOf(loop)}`,
    (loop) => -loop.spent.calls,
  );
  const ranked = inSteadyOrder(byCalls, idOf, (loop) => -(measure.of(loop) ?? 0));
  const row = (loop) =>
    h(
      "a.item",
      { href: linkToRun(loop.run.key, loop.ref), id: idOf(loop), "data-item": true },
      h(
        ".line",
        null,
        h("strong", null, loop.summary),
        pill(loop.kind),
        statusPill(loop.status),
        h(".grow"),
        h("span.note", null, spending(loop.spent)),
      ),
      h(
        ".line",
        null,
        h("code.clip.grow", null, loop.excerpt || loop.command),
        h("span.note", null, dotted(loop.run.name, loop.run.short_id, agoIn(loop.run, loop.time))),
      ),
    );
  return loops.length && panel("Worst loops", null, paged("loops", ranked, LISTED, row, app));
}

function spentOn({ runs }) {
  const total = (measure) => sum(runs, (run) => run.spent[measure]);
  const amounts = Object.fromEntries(["calls", "seconds", "tokens", "dollars"].map((name) => [name, total(name)]));
  const unpriced = runs.filter((run) => run.spent.dollars === null).length;
  const text = spending({ ...amounts, estimated: runs.some((run) => run.spent.estimated) });
  return amounts.dollars && unpriced ? `${text} (no price for ${counted(unpriced, "run")})` : text;
}

function recurringPanel(failures, app) {
  const timesOf = (failure) => sum(failure.runs, (run) => run.times);
  const ranked = failures.toSorted((a, b) => b.runs.length - a.runs.length || timesOf(b) - timesOf(a));
  const row = (failure) =>
    h(
      "a.item",
      { href: linkWith({ q: failure.excerpt }), id: `failure-${failure.name}-${failure.excerpt}`, "data-item": true },
      h(
        ".line",
        null,
        h("strong", null, `${counted(timesOf(failure), "time")} in ${counted(failure.runs.length, "run")}`),
        h("span.grow", null, `of ${failure.name}`),
        h("span.note", null, spentOn(failure)),
      ),
      code(failure.command),
      code(failure.excerpt, "bad"),
      failure.agents_md && h("p", null, "A line for AGENTS.md: ", h("span.advice", null, failure.agents_md)),
    );
  const remark = "From run to run of a project, loops or not.";
  return ranked.length && panel("Failures that recur", remark, paged("failures", ranked, LISTED_FAILURES, row, app));
}

function latestRuns(runs, app) {
  const idOf = (run) => `run-${run.key}`;
  const row = (run) =>
    h(
      "a.item.line",
      { href: linkToRun(run.key), id: idOf(run), "data-item": true },
      h("strong", null, run.name),
      ownLoops(run.loops).length && pill(counted(ownLoops(run.loops).length, "loop"), "bad"),
      run.inherited_calls && pill("fork"),
      run.is_counted_in_parent && pill("subagent"),
      h(".grow"),
      h("span.note", null, dotted(run.host, run.short_id, callsOf(run.calls, run.transcript_only_calls), agoIn(run))),
    );
  const ranked = inSteadyOrder(runs, idOf, (run) => -run.time);
  return runs.length && panel("Latest runs", null, paged("runs", ranked, LISTED, row, app));
}
