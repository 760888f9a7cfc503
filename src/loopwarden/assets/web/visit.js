// What is remembered for one entry in the browser's history, so that the view holds still and Back finds it as it was.
import { route } from "./address.js";

const visits = new Map();
export let visit = null;

export function beginVisit() {
  const previous = visit;
  if (previous) previous.place = { scroll: scrollY, focus: document.activeElement?.id };
  if (!history.state?.visit) history.replaceState({ visit: `${Date.now()} ${visits.size}` }, "");
  const { path } = route();
  const isSameView = previous?.path === path;
  visit = visits.get(history.state.visit) ?? {
    path,
    isSameView,
    place: null, // at which it was left
    unfolded: new Map(isSameView ? previous.unfolded : []), // by id, with what has been loaded for it
    choices: new Map(),
    ranks: new Map(),
    lingering: new Set(), // ids of what has been shown, and is to stay for now
  };
  visits.set(history.state.visit, visit);
}

// What `choose` gave when it was first asked in this visit.
export function remembered(name, choose) {
  if (!visit.choices.has(name)) visit.choices.set(name, choose());
  return visit.choices.get(name);
}

// Lists take their true order again, and what is over goes.
export function letGo() {
  visit.ranks.clear();
  visit.lingering.clear();
}

// True for as long as the condition holds, and then until `letGo`.
export function lingers(id, condition) {
  if (condition) visit.lingering.add(id);
  return visit.lingering.has(id);
}

// Sorts by the rank that each item had when it was first shown, so that nothing moves from under the pointer.
export function inSteadyOrder(items, idOf, rankOf) {
  for (const item of items) {
    if (!visit.ranks.has(idOf(item))) visit.ranks.set(idOf(item), rankOf(item));
  }
  return items.toSorted((a, b) => visit.ranks.get(idOf(a)) - visit.ranks.get(idOf(b)));
}
