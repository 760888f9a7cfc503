import { h } from "./dom.js";
import { bar, note, paged } from "./pieces.js";
import { counted, day, sum } from "./words.js";

const DAY = 86400;
const FEWEST_DAYS = 14;
const MOST_COLUMNS = 70;
const RANKED = 6;

// A sum of nothing is no small amount.
export function amountOf(loops, measure) {
  if (!loops.length) return "no loops";
  return loops.some((loop) => measure.of(loop) != null) ? measure.show(sum(loops, measure.of)) : "unknown";
}

export function overTime(loops, measure) {
  const dated = loops.filter((loop) => !loop.run.undated);
  if (!dated.length) return note("These runs carry no dates.");
  const midnight = (time) => new Date(time * 1000).setHours(0, 0, 0, 0) / 1000;
  const times = dated.map((loop) => midnight(loop.time)).sort((a, b) => a - b);
  const first = Math.min(times[0], times.at(-1) - (FEWEST_DAYS - 1) * DAY);
  const days = Math.round((times.at(-1) - first) / DAY) + 1;
  const width = days <= MOST_COLUMNS ? 1 : 7 * Math.ceil(days / (7 * MOST_COLUMNS));
  const slots = Array.from({ length: Math.ceil(days / width) }, () => []);
  for (const loop of dated) slots[Math.floor(Math.round((midnight(loop.time) - first) / DAY) / width)].push(loop);
  const totals = slots.map((slot) => sum(slot, measure.of));
  const highest = Math.max(...totals);
  if (!highest) return note("It is not known for these loops.");
  const bars = totals.map((total, index) => {
    const title = `${width > 1 ? "From " : ""}${day(first + index * width * DAY)}: ${amountOf(slots[index], measure)}`;
    return h(".column", { title }, total && h("i", { style: { height: `${(100 * total) / highest}%` } }));
  });
  const peak = `peak ${measure.show(highest)} in ${width > 1 ? `${width} days` : "a day"}`;
  const undated = loops.filter((loop) => loop.run.undated && !loop.inherited).length;
  return [
    undated && note(`Without ${counted(undated, "loop")} in runs that carry no dates.`),
    h(".columns", { role: "img", "aria-label": `${measure.name} over time, ${peak}` }, bars),
    h(
      ".axis",
      null,
      [day(first), peak, day(times.at(-1))].map((text) => h("span", null, text)),
    ),
  ];
}

// The last row stands for all that are not listed, so the rows add up to the total.
export function ranking({ name, nameOf, link, remark = () => null }, loops, measure, app) {
  const groups = [...Map.groupBy(loops, nameOf)].map(([label, own]) => ({ label, own, total: sum(own, measure.of) }));
  groups.sort((a, b) => b.total - a.total || a.label.localeCompare(b.label));
  const row = ({ label, own, total }) =>
    h(
      "a.rank",
      { id: `${name}-${label}`, href: link(own[0]), title: label },
      h("span.clip", null, label),
      h("span.figure", null, amountOf(own, measure), total && remark(total, own[0])),
      bar(total / (groups[0].total || 1)),
    );
  const others = (rest) => [
    h("span", null, counted(rest.length, "other")),
    h(
      "span.figure",
      null,
      amountOf(
        rest.flatMap((group) => group.own),
        measure,
      ),
    ),
  ];
  return h(".ranking", null, paged(name, groups, RANKED, row, app, others));
}
