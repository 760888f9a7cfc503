// Which of History's runs, loops and recurring failures the address selects.
import { linkWith } from "./address.js";
import { h } from "./dom.js";
import { searchFor } from "./search.js";

const PERIODS = [
  ["1", "Last day"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
];
const SECONDS_IN_A_DAY = 86400;
const FEWEST_RUNS = 2; // of a failure that recurs

// Each run comes with only its selected loops, each loop with its run, and each failure with only its selected runs.
export function filtered(history, params) {
  const wants = (name, ...values) => !params.get(name) || values.includes(params.get(name));
  const since = params.get("days") ? Date.now() / 1000 - params.get("days") * SECONDS_IN_A_DAY : 0;
  const isInPeriod = (time) => (time ?? since) >= since;
  const isOfKind = (loop) => wants("kind", loop.kind);
  const candidates = history.runs
    .filter((run) => isInPeriod(run.time) && wants("host", run.host) && wants("project", run.project, run.name))
    .map((run) => ({ ...run, loops: (run.loops ?? []).filter((loop) => isInPeriod(loop.time) && isOfKind(loop)) }))
    .filter((run) => run.loops.length || !params.get("kind"));
  const matches = searchFor(params.get("q"), () => [
    ...candidates.flatMap((run) => [textsOfRun(run), ...run.loops.map((loop) => textsOfLoop(run, loop))]),
    ...history.recurring.map(textsOfFailure),
  ]);
  const soughtFailures = history.recurring.filter((failure) => matches(textsOfFailure(failure)));
  const hadSoughtFailure = new Set(soughtFailures.flatMap((failure) => failure.runs.map((each) => each.key)));
  const runs = [];
  for (const run of candidates) {
    const loops = run.loops.filter((loop) => matches(textsOfLoop(run, loop)));
    run.loops = loops.map((loop) => ({ ...loop, time: loop.time ?? run.time, run }));
    const isSoughtItself = matches(textsOfRun(run)) || hadSoughtFailure.has(run.key);
    if (loops.length || (isSoughtItself && !params.get("kind"))) runs.push(run);
  }
  const byKey = new Map(runs.map((run) => [run.key, run]));
  const isSelected = (failure, { key, time }) =>
    byKey.has(key) && isInPeriod(time) && matches([...textsOfRun(byKey.get(key)), ...textsOfFailure(failure)]);
  const recurring = history.recurring
    .map((failure) => ({ ...failure, runs: failure.runs.filter((each) => isSelected(failure, each)) }))
    .filter((failure) => failure.runs.length >= FEWEST_RUNS)
    .map((failure) => ({ ...failure, name: byKey.get(failure.runs[0].key).name }));
  return { runs, recurring };
}

const textsOfRun = (run) => [run.project, run.host, run.id, run.short_id, ...(run.words ?? [])];
const textsOfFailure = (failure) => [failure.excerpt, failure.command];

function textsOfLoop(run, loop) {
  return [...textsOfRun(run), loop.summary, loop.kind, loop.status, loop.command, loop.excerpt, ...(loop.words ?? [])];
}

export function filterMenus(runs, params) {
  const choices = (values) => [...new Set(values)].sort().map((value) => [value, value]);
  const projects = [...new Map(runs.map((run) => [run.project || run.name, run.name]))];
  const menu = (name, any, options) => {
    const wanted = params.get(name) ?? "";
    const all = [["", any], ...options];
    if (!all.some((option) => option.includes(wanted))) all.push([wanted, wanted]); // from an old bookmark
    const onchange = (event) => location.assign(linkWith({ [name]: event.target.value }));
    const option = ([value, label]) => h("option", { value, selected: [value, label].includes(wanted) }, label);
    return h("select", { id: `filter-${name}`, "aria-label": any, onchange }, all.map(option));
  };
  return h(
    ".filters",
    null,
    menu("days", "Any time", PERIODS),
    menu(
      "project",
      "Any project",
      projects.sort(([, a], [, b]) => a.localeCompare(b)),
    ),
    menu("host", "Any host", choices(runs.map((run) => run.host))),
    menu("kind", "Any kind", choices(runs.flatMap((run) => run.loops?.map((loop) => loop.kind) ?? []))),
  );
}
