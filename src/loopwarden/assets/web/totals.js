// History's figures. `billed` are loops that have a bill: one that goes on in a fork has two, and is one loop.
import { linkWith } from "./address.js";
import { amountOf, overTime, ranking } from "./charts.js";
import { h } from "./dom.js";
import { code, facts, note, panel } from "./pieces.js";
import { counted, duration, money, number, percent, sum, tokens } from "./words.js";

export const ownCalls = (run) =>
  run.is_counted_in_parent ? 0 : run.calls + (run.transcript_only_calls ?? 0) - (run.inherited_calls ?? 0);
const ownDollars = (run) => (run.is_counted_in_parent ? 0 : run.dollars);
export const ownLoops = (billed) => billed.filter((loop) => !loop.inherited);
export const MEASURES = {
  loops: { name: "Loops", of: (loop) => (loop.inherited ? 0 : 1), show: number },
  calls: { name: "Calls in loops", of: (loop) => loop.spent.calls, inAll: ownCalls, show: number },
  time: { name: "Time in loops", of: (loop) => loop.spent.seconds, show: duration },
  tokens: { name: "Tokens in loops", of: (loop) => loop.spent.tokens, show: tokens },
  money: { name: "Money in loops", of: (loop) => loop.spent.dollars, inAll: ownDollars, show: money },
};

export function totals(billed, runs, measure, app) {
  const by = (name, nameOf) => {
    const link = (loop) => linkWith({ [name]: nameOf(loop) });
    return panel(`By ${name}`, null, ranking({ name, nameOf, link }, billed, measure, app));
  };
  return [
    h(
      ".tiles",
      null,
      Object.entries(MEASURES).map(([key, each]) => tile(key, each, billed, runs, each === measure)),
    ),
    panel(`${measure.name} over time`, null, overTime(billed, measure)),
    h(
      ".thirds",
      null,
      byProject(billed, runs, measure, app),
      by("host", (loop) => loop.run.host),
      by("kind", (loop) => loop.kind),
    ),
    h(".thirds", null, modes(ownLoops(billed)), nudges(ownLoops(billed), app)),
  ];
}

function shareOf(part, runs, measure) {
  const whole = measure.inAll ? sum(runs, measure.inAll) : 0;
  return whole ? percent(part, whole) : null;
}

function tile(key, measure, billed, runs, isChosen) {
  const loops = ownLoops(billed);
  const known = loops.filter((loop) => measure.of(loop) != null).length;
  const share = known && shareOf(sum(billed, measure.of), runs, measure);
  return h(
    "a.tile",
    { href: linkWith({ by: key }), id: `by-${key}`, "aria-current": isChosen && "true" },
    h("span.note", null, measure.name),
    h("strong", null, amountOf(billed, measure)),
    share && h("span.note", null, `${share} of all`),
    known && known < loops.length && h("span.note", null, `known for ${known} of ${loops.length}`),
  );
}

function byProject(billed, runs, measure, app) {
  const runsByName = Map.groupBy(runs, (run) => run.name);
  const link = ({ run }) => linkWith({ project: run.project || run.name });
  const remark = (total, { run }) => {
    const share = shareOf(total, runsByName.get(run.name), measure);
    return share && ` · ${share}`;
  };
  return panel(
    "By project",
    measure.inAll && "With the share of all that the project used.",
    ranking({ name: "project", nameOf: (loop) => loop.run.name, link, remark }, billed, measure, app),
  );
}

function modes(loops) {
  const title = "Each mode would have";
  const known = loops.filter((loop) => loop.is_recorded);
  if (!known.length) return panel(title, "Not known: this comes from transcripts, and none has these loops.");
  const stopped = known.filter((loop) => loop.would_stop);
  const saved = sum(stopped, (loop) => loop.calls_after_stop);
  return panel(
    title,
    "If the agents had gone on just as they did.",
    facts([
      ["watch", `told you of ${counted(known.length, "loop")}`],
      ["nudge", "told the agent of each as well"],
      ["block", `begun to refuse calls in ${number(known.filter((loop) => loop.would_block).length)}`],
      ["stop", `ended ${counted(stopped.length, "turn")}, ${counted(saved, "call")} sooner`],
    ]),
    known.length < loops.length &&
      note(`Not known for ${counted(loops.length - known.length, "loop")} in no transcript.`),
  );
}

function nudges(loops, app) {
  const title = "After a nudge";
  const known = loops.filter((loop) => loop.is_live);
  if (!known.length) {
    const advice = app.isServed
      ? ["No hook watched these loops. ", code("loopwarden install HOST"), " starts that."]
      : ["A report is made from transcripts. ", code("loopwarden dashboard"), " has the nudges."];
    return panel(title, ["Not known. ", advice]);
  }
  const nudged = known.filter((loop) => loop.nudged);
  const closed = nudged.filter((loop) => ["recovered", "changed"].includes(loop.status));
  const outcome = [
    h("strong.big", null, percent(closed.length, nudged.length)),
    note(
      `${closed.length} of ${counted(nudged.length, "nudged case")} closed: the command passed, or failed in a new way.`,
    ),
  ];
  return panel(
    title,
    null,
    nudged.length ? outcome : note(`No nudge is on record for the ${counted(known.length, "loop")} seen live.`),
    known.length < loops.length &&
      note(`Not known for ${counted(loops.length - known.length, "loop")} that no hook watched.`),
  );
}
