import { h } from "./dom.js";
import { counted, day, sum } from "./words.js";

const DAY = 86400;

export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}

export function overTime(loops, measure) {
  const dated = loops.filter((loop) => !loop.run.undated);
  if (!dated.length) return h("p.note", null, "These runs carry no dates.");
  const midnight = (time) => new Date(time * 1000).setHours(0, 0, 0, 0) / 1000;
  const times = dated.map((loop) => midnight(loop.time)).sort((a, b) => a - b);
  const first = Math.min(times[0], times.at(-1) - 13 * DAY);
  const days = Math.round((times.at(-1) - first) / DAY) + 1;
  const width = days <= 70 ? 1 : 7 * Math.ceil(days / 490);
  const slots = Array.from({ length: Math.ceil(days / width) }, () => []);
  for (const loop of dated) slots[Math.floor(Math.round((midnight(loop.time) - first) / DAY) / width)].push(loop);
  const totals = slots.map((slot) => sum(slot, measure.of));
  const highest = Math.max(...totals);
  const bars = totals.map((total, index) => {
    const title = `${width > 1 ? "From " : ""}${day(first + index * width * DAY)}: ${measure.show(total)}`;
    return h(".column", { title }, total && h("i", { style: { height: `${(100 * total) / highest}%` } }));
  });
  const peak = `peak ${measure.show(highest)} in ${width > 1 ? `${width} days` : "a day"}`;
  const undated = loops.filter((loop) => loop.run.undated && !loop.inherited).length;
  return [
    undated && h("p.note", null, `Without ${counted(undated, "loop")} in runs that carry no dates.`),
    h(".columns", { role: "img", "aria-label": `${measure.name} over time, ${peak}` }, bars),
    h(
      ".axis",
      null,
      [day(first), peak, day(times.at(-1))].map((text) => h("span", null, text)),
    ),
  ];
}

export function ranking(loops, keyOf, measure, link, remark = () => null) {
  const rows = grouped(loops, keyOf).map(([name, group]) => ({ name, group, total: sum(group, measure.of) }));
  rows.sort((a, b) => b.total - a.total);
  return rows
    .slice(0, 6)
    .map(({ name, group, total }) =>
      h(
        "a.rank",
        { href: link(name, group) },
        h("span.clip", null, name),
        h("span.figure", null, total ? measure.show(total) : "unknown", total && remark(total, group)),
        h(".track", null, h("i", { style: { width: `${(100 * total) / (rows[0].total || 1)}%` } })),
      ),
    );
}
