import { grouped, overTime, ranking } from "./charts.js";
import { h, linkWith, mentions } from "./dom.js";
import { code, empty, panel, pill, statusPill } from "./pieces.js";
import { agoIn, counted, duration, money, number, percent, spending, sum, tokens } from "./words.js";

const ownCalls = (run) => run.calls - (run.inherited_calls ?? 0);
const ownLoops = (loops = []) => loops.filter((loop) => !loop.inherited);
const MEASURES = {
  loops: { name: "Loops", of: (loop) => (loop.inherited ? 0 : 1), show: number },
  calls: { name: "Calls in loops", of: (loop) => loop.spent.calls, inAll: ownCalls, show: number },
  time: { name: "Time in loops", of: (loop) => loop.spent.seconds, show: duration },
  tokens: { name: "Tokens in loops", of: (loop) => loop.spent.tokens, show: tokens },
  money: { name: "Money in loops", of: (loop) => loop.spent.dollars, inAll: (run) => run.dollars, show: money },
};
const PERIODS = [
  ["1", "Last day"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
];
const PAGE = 12;

export function historyView(history, params) {
  if (!history.runs.length) {
    return history.indexing
      ? empty("Reading your transcripts…", "The first time takes longest.")
      : empty("No runs found", "Use an agent, or name a folder of transcripts: ", code("loopwarden dashboard PATH"));
  }
  // A loop that goes on in a fork is billed there too, but is one loop.
  const { runs, billed } = filtered(history.runs, params);
  const loops = ownLoops(billed);
  const measure = MEASURES[params.get("by")] ?? MEASURES.loops;
  const by = (title, name, keyOf) =>
    panel(
      title,
      null,
      ranking(billed, keyOf, measure, (value) => linkWith({ [name]: value })),
    );
  const undated = runs.filter((run) => run.undated).length;
  const notes = [
    `in ${number(new Set(loops.map((loop) => loop.run)).size)} of ${counted(runs.length, "run")}`,
    counted(sum(runs, ownCalls), "call"),
    undated &&
      counted(undated, "undated run") + (params.get("days") ? ", placed by when the file was last written" : ""),
    history.indexing && "still reading transcripts",
    history.unread && `${counted(history.unread, "file")} could not be read`,
  ];
  return [
    h(
      ".line",
      null,
      h(
        ".grow",
        null,
        h("h1", null, counted(loops.length, "loop")),
        h("p.lead", null, notes.filter(Boolean).join(" · ")),
      ),
      filters(history.runs, params),
    ),
    loops.length
      ? [
          h(
            ".tiles",
            null,
            Object.entries(MEASURES).map(([key, each]) => tile(key, each, billed, runs, each === measure)),
          ),
          panel(`${measure.name} over time`, null, overTime(billed, measure)),
          h(
            ".thirds",
            null,
            byProject(billed, runs, measure),
            by("By host", "host", (loop) => loop.run.host),
            by("By kind", "kind", (loop) => loop.kind),
          ),
          h(".thirds", null, modes(loops), nudges(loops), recurring(loops)),
          worst(loops, measure, params),
        ]
      : empty("No loops here", params.size ? "Widen the filters to see more." : "Your agents kept moving."),
    latest(runs, params),
    h("p.note", null, "Repetition is evidence, not proof: read the calls before you act on them."),
  ];
}

function filtered(all, params) {
  const wants = (name, value) => !params.get(name) || params.get(name) === value;
  const since = params.get("days") ? Date.now() / 1000 - params.get("days") * 86400 : 0;
  const query = params.get("q");
  const runs = [];
  const billed = [];
  for (const run of all) {
    const isOfProject = wants("project", run.project) || wants("project", run.name);
    if ((run.time ?? since) < since || !wants("host", run.host) || !isOfProject) continue;
    const dated = (run.loops ?? []).map((loop) => ({ time: run.time, ...loop, run }));
    const found = dated.filter(
      (loop) =>
        (loop.time ?? since) >= since &&
        wants("kind", loop.kind) &&
        (!query || mentions(query, run.project, run.host, loop.kind, loop.command, loop.excerpt)),
    );
    if (found.length || !query || mentions(query, run.project, run.host)) runs.push(run);
    billed.push(...found);
  }
  return { runs, billed };
}

function shareOf(part, runs, measure) {
  const whole = measure.inAll ? sum(runs, measure.inAll) : 0;
  return whole ? percent(part, whole) : null;
}

function byProject(billed, runs, measure) {
  const runsByName = new Map(grouped(runs, (run) => run.name));
  const link = (name, [{ run }]) => linkWith({ project: run.project || name });
  const remark = (total, [{ run }]) => {
    const share = shareOf(total, runsByName.get(run.name), measure);
    return share && ` · ${share}`;
  };
  const note = measure.inAll && "With the share of all that the project used.";
  return panel(
    "By project",
    note,
    ranking(billed, (loop) => loop.run.name, measure, link, remark),
  );
}

function filters(runs, params) {
  const choices = (values) => [...new Set(values)].sort().map((value) => [value, value]);
  const projects = [...new Map(runs.map((run) => [run.project || run.name, run.name]))];
  const select = (name, any, options) =>
    h(
      "select",
      {
        id: `filter-${name}`,
        "aria-label": any,
        onchange: (event) => location.assign(linkWith({ [name]: event.target.value })),
      },
      [["", any], ...options].map(([value, label]) =>
        h("option", { value, selected: [value, label].includes(params.get(name)) }, label),
      ),
    );
  return h(
    ".filters",
    null,
    select("days", "Any time", PERIODS),
    select(
      "project",
      "Any project",
      projects.sort(([, a], [, b]) => a.localeCompare(b)),
    ),
    select("host", "Any host", choices(runs.map((run) => run.host))),
    select("kind", "Any kind", choices(runs.flatMap((run) => run.loops?.map((loop) => loop.kind) ?? []))),
  );
}

function tile(key, measure, billed, runs, chosen) {
  const loops = ownLoops(billed);
  const known = loops.filter((loop) => measure.of(loop) != null);
  const total = sum(billed, measure.of);
  const share = known.length && shareOf(total, runs, measure);
  return h(
    "a.tile",
    { href: linkWith({ by: key }), id: `by-${key}`, "aria-current": chosen && "true" },
    h("span.note", null, measure.name),
    h("strong", null, known.length ? measure.show(total) : "unknown"),
    share && h("span.note", null, `${share} of all`),
    known.length && known.length < loops.length && h("span.note", null, `known for ${known.length} of ${loops.length}`),
  );
}

function modes(loops) {
  const stopped = loops.filter((loop) => loop.would_stop);
  const rows = {
    watch: `told you of ${counted(loops.length, "loop")}`,
    nudge: "told the agent of each as well",
    block: `begun to refuse calls in ${number(loops.filter((loop) => loop.would_block).length)}`,
    stop: `ended ${counted(stopped.length, "turn")}, ${counted(
      sum(stopped, (loop) => loop.calls_after_stop),
      "call",
    )} sooner`,
  };
  const list = Object.entries(rows).map(([mode, text]) => [h("dt", null, code(mode)), h("dd", null, text)]);
  return panel("Each mode would have", "If the agents had gone on just as they did.", h("dl", null, list));
}

function nudges(loops) {
  const nudged = loops.filter((loop) => loop.nudged);
  const closed = nudged.filter((loop) => ["recovered", "changed"].includes(loop.status));
  if (!nudged.length)
    return panel(
      "After a nudge",
      null,
      h("p.note", null, "No nudge was sent in these runs. ", code("loopwarden install HOST"), " starts them."),
    );
  const said = `${closed.length} of ${counted(nudged.length, "nudged case")} closed: the command passed, or failed in a new way.`;
  return panel(
    "After a nudge",
    null,
    h("strong.big", null, `${Math.round((100 * closed.length) / nudged.length)}%`),
    h("p.note", null, said),
  );
}

function recurring(loops) {
  const groups = grouped(
    loops.filter((loop) => loop.excerpt && !loop.excerpt.startsWith("(")),
    (loop) => loop.failure ?? loop.excerpt,
  )
    .map(([, group]) => ({ excerpt: group[0].excerpt, runs: new Set(group.map((loop) => loop.run)).size }))
    .filter((group) => group.runs > 1)
    .sort((a, b) => b.runs - a.runs);
  const row = ({ excerpt, runs }) =>
    h(
      "a.rank",
      { href: linkWith({ q: excerpt }), title: excerpt },
      h("code.clip", null, excerpt),
      h("span.figure", null, counted(runs, "run")),
    );
  return panel(
    "Failures that recur",
    !groups.length && "No failure was behind a loop in more than one run.",
    groups.slice(0, 6).map(row),
  );
}

function paged(items, params, name, draw) {
  const shown = Number(params.get(name)) || PAGE;
  const more = h(
    "a.more",
    { href: linkWith({ [name]: shown * 4 }), id: `more-${name}` },
    `Show more of ${number(items.length)}`,
  );
  return [items.slice(0, shown).map(draw), items.length > shown && more];
}

function worst(loops, measure, params) {
  const ranked = loops.toSorted((a, b) => measure.of(b) - measure.of(a) || b.spent.calls - a.spent.calls);
  const row = (loop) =>
    h(
      "a.item",
      { href: `#/run/${loop.run.key}`, id: `loop-${loop.run.key}-${loop.id}`, "data-item": true },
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
        h("span.note", null, `${loop.run.name} · ${agoIn(loop.run, loop.time)}`),
      ),
    );
  return panel("Worst loops", null, paged(ranked, params, "loops", row));
}

function latest(runs, params) {
  const row = (run) =>
    h(
      "a.item.line",
      { href: `#/run/${run.key}`, id: `run-${run.key}`, "data-item": true },
      h("strong", null, run.name),
      ownLoops(run.loops).length && pill(counted(ownLoops(run.loops).length, "loop"), "bad"),
      run.inherited_calls && pill("fork"),
      h(".grow"),
      h("span.note", null, `${run.host} · ${counted(run.calls, "call")} · ${agoIn(run)}`),
    );
  return (
    runs.length &&
    panel(
      "Latest runs",
      null,
      paged(
        runs.toSorted((a, b) => b.time - a.time),
        params,
        "runs",
        row,
      ),
    )
  );
}
