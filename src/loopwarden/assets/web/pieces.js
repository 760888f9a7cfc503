import { h } from "./dom.js";
import { visit } from "./visit.js";
import { number } from "./words.js";

const STATUS_TONES = { open: "bad", recovered: "good" };

export const pill = (text, tone = "", title = null) => h(`span.pill.${tone}`, { title }, text);
export const statusPill = (status) => pill(status, STATUS_TONES[status] ?? "");
export const code = (text, tone = "") => h(`code.${tone}`, null, text);
export const note = (...text) => h("p.note", null, text);
export const empty = (title, ...advice) => h(".empty", null, h("h2", null, title), h("p", null, advice));
export const bar = (share) => h(".track", null, h("i", { style: { width: `${100 * Math.min(share, 1)}%` } }));

export function panel(title, remark, ...content) {
  return h("section.panel", { "data-key": title }, h("h2", null, title), remark && note(remark), content);
}

export function facts(rows) {
  const row = ([label, value]) => [h("dt", { "data-key": label }, label), h("dd", { "data-key": label }, value)];
  return h("dl", null, rows.filter(([, value]) => value).map(row));
}

// `content` is drawn only while it is unfolded, and is given what `load` has brought by then.
export function foldable({ id, isItem = false, load = null }, summary, content, app) {
  const { unfolded } = visit;
  const toggle = async (event) => {
    event.preventDefault();
    const isSelecting =
      event.detail > 0 && getSelection().toString() && event.currentTarget.contains(getSelection().anchorNode);
    if (isSelecting) return;
    if (!unfolded.delete(id)) unfolded.set(id, null);
    app.draw();
    if (!load || !unfolded.has(id)) return;
    const loaded = await load();
    if (unfolded.has(id)) unfolded.set(id, loaded);
    app.draw();
  };
  return h(
    "details",
    { "data-key": id, open: unfolded.has(id) },
    h("summary", { id, "data-item": isItem, onclick: toggle }, summary),
    unfolded.has(id) && content(unfolded.get(id)),
  );
}

// The first few of a list, and a button for more. Each drawn item has an id.
export function paged(
  name,
  items,
  first,
  draw,
  app,
  describeRest = (rest) => `Show more (${number(rest.length)} left)`,
) {
  const count = visit.choices.get(name) ?? first;
  const rest = items.slice(count);
  const showMore = () => {
    visit.choices.set(name, count * 4);
    app.draw({ focus: draw(rest[0]).id });
  };
  return [
    items.slice(0, count).map(draw),
    rest.length && h("button.more", { id: `more-${name}`, "data-item": true, onclick: showMore }, describeRest(rest)),
  ];
}

// What each call was: part of a loop, another failure, an edit, or none of these.
export function kindOfCall(mark, isInLoop) {
  if (isInLoop) return "loop";
  return { f: "failed", e: "edit" }[mark] ?? "plain";
}
