// The part of a hook's report that is shown. The sender is `loopwarden.exports.bb_reports`.

import { count, flag, list, nullable, optional, record, shape, text } from "./shapes.js";

export const threadId = shape<string>(
  "a thread id",
  (value) => typeof value === "string" && /^\w[\w-]{0,127}$/.test(value),
);

// States and kinds are plain text, so that a newer loopwarden can add one without being refused.
const check = record({
  root: text,
  command: text,
  state: text,
  held: flag,
  attempts: count,
  max_attempts: count,
  failure: list(text, 20, "first"),
  repeated: flag,
  note: text,
});

const loopCase = record({
  id: count,
  kind: text,
  agent: text,
  status: text,
  summary: text,
  evidence: record({ command: text, excerpt: text, edited: list(text, 5, "first") }),
  next_check: text,
  // The first release sends none of these.
  agent_type: optional(text, ""),
  diagnosis: optional(nullable(record({ fact: text })), null),
  confidence: optional(text, ""),
  reasons: optional(list(text, 20, "first"), []),
});

const gates = record({
  stage: nullable(record({ name: text, foreign: flag })),
  checks: list(check, 10, "last"),
  decisions: list(check, 20, "last"),
  refused_edits: list(record({ path: text }), 50, "last"),
  outside_scope: list(text, 50, "last"),
});

export const report = record({
  threadId,
  sequence: count,
  run: record({ cases: list(loopCase, 20, "last"), stop: nullable(record({ reason: text })), gates }),
  status: text,
  lines: list(text, 250, "first"),
});

export type Check = ReturnType<typeof check>;
export type Case = ReturnType<typeof loopCase>;
export type Gates = ReturnType<typeof gates>;
export type Report = ReturnType<typeof report>;
