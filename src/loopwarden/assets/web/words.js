const numbers = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dates = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

export const number = (value) => numbers.format(value);
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const tokens = (value) => compact.format(value);
export const money = (value) => (value < 0.005 ? "< $0.01" : `$${value.toFixed(2)}`);
export const day = (time) => dates.format(time * 1000);
export const sum = (items, pick) => items.reduce((total, item) => total + (pick(item) ?? 0), 0);
export const percent = (part, whole) =>
  part > 0 && part / whole < 0.005 ? "< 1%" : `${Math.round((100 * part) / whole)}%`;

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.max(Math.round(seconds), 1)} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function ago(time) {
  if (!time) return "undated";
  const seconds = Date.now() / 1000 - time;
  if (seconds < 60) return "just now";
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)} h ago` : day(time);
}

// An undated run has its file's time, which only serves to place it in a period.
export const agoIn = (run, time = run.time) => ago(run.undated ? null : time);

export function spending(spent) {
  return [
    counted(spent.calls, "call"),
    spent.seconds && duration(spent.seconds),
    spent.tokens && `${tokens(spent.tokens)} tokens`,
    spent.dollars && `${money(spent.dollars)}${spent.estimated ? " (estimate)" : ""}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

const AMOUNTS = {
  dollars: ({ used, limit }) => `${money(used)} of ${money(limit)}`,
  tokens: ({ used, limit }) => `${tokens(used)} of ${tokens(limit)} tokens`,
  calls: ({ used, limit }) => `${number(used)} of ${counted(limit, "call")}`,
  minutes: ({ used, limit }) => `${duration(used * 60)} of ${duration(limit * 60)}`,
};
const SPANS = { run: "", job: " for the job", day: " today" };

export const gaugeText = (gauge) =>
  `${AMOUNTS[gauge.measure](gauge)}${SPANS[gauge.span]}${gauge.estimated ? " (estimate)" : ""}`;
