// Numbers read as they do in the terminal: see `views/quantities.py`.
const numbers = new Intl.NumberFormat("en");
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const dates = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const times = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export const number = (value) => numbers.format(value);
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const money = (value) => (value > 0 && value < 0.005 ? "under $0.01" : dollars.format(value));
export const day = (time) => dates.format(time * 1000);
export const timeOfDay = (time) => times.format(time * 1000);
export const sum = (items, pick) => items.reduce((total, item) => total + (pick(item) ?? 0), 0);
export const dotted = (...facts) => facts.filter(Boolean).join(" · ");
export const percent = (part, whole) =>
  part > 0 && part / whole < 0.005 ? "under 1%" : `${Math.round((100 * part) / whole)}%`;

export function tokens(value) {
  if (value >= 999_500) return `${(value / 1e6).toFixed(1)}M`;
  return value >= 10_000 ? `${Math.round(value / 1000)}k` : number(value);
}

export function duration(seconds) {
  if (seconds > 0 && seconds < 1) return "under 1 s";
  const minutes = Math.floor(Math.round(seconds) / 60);
  const rest = Math.round(seconds) % 60;
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${rest} s` : `${rest} s`;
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

export function callsOf(calls, transcriptOnly) {
  const own = counted(calls, "call");
  return transcriptOnly ? `${own}, and ${number(transcriptOnly)} more in its transcript` : own;
}

export function spending(spent) {
  return dotted(
    counted(spent.calls, "call"),
    spent.seconds && duration(spent.seconds),
    spent.tokens && `${tokens(spent.tokens)} tokens`,
    spent.dollars && `${money(spent.dollars)}${spent.estimated ? " (estimate)" : ""}`,
  );
}

// Below ten cents, two places would make a limit and what has passed it look the same.
const exactMoney = (value) => (value > 0 && value < 0.1 ? `$${value.toFixed(3)}` : money(value));
const roundDuration = (minutes) => duration(minutes * 60).replace(/ 0 (s|min)$/, "");
const AMOUNTS = {
  dollars: ({ used, limit }) => `${exactMoney(used)} of ${exactMoney(limit)}`,
  tokens: ({ used, limit }) => `${tokens(used)} of ${tokens(limit)} tokens`,
  calls: ({ used, limit }) => `${number(used)} of ${counted(limit, "call")}`,
  minutes: ({ used, limit }) => `${roundDuration(used)} of ${roundDuration(limit)}`,
};
const SPANS = { run: "", job: " for the job", day: " today" };

export const gaugeText = (gauge) =>
  `${AMOUNTS[gauge.measure](gauge)}${SPANS[gauge.span]}${gauge.estimated ? " (estimate)" : ""}`;
