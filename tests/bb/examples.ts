import type { Case, Check, Gates, Report } from "../../src/loopwarden/assets/bb/state/report.js";

export const RED: Check = {
  root: "/app",
  command: "make test",
  state: "red",
  held: true,
  attempts: 2,
  max_attempts: 3,
  failure: ["Error: 3 is not 5"],
  repeated: true,
  note: "",
};

export const LOOP: Case = {
  id: 1,
  kind: "retry",
  agent: "main",
  status: "open",
  summary: "Failed the same way 3 times",
  evidence: { command: "pytest -q", excerpt: "assert 3 == 5", edited: ["cart.py"] },
  next_check: "Read the error.",
  agent_type: "",
  diagnosis: null,
  confidence: "medium",
  reasons: ["same-failure"],
};

type Parts = Partial<Omit<Report, "run"> & Omit<Report["run"], "gates">> & { gates?: Partial<Gates> };

export function example({ cases = [], stop = null, gates, ...rest }: Parts = {}): Report {
  const none = { stage: null, checks: [], decisions: [], refused_edits: [], outside_scope: [] };
  const run = { cases, stop, gates: { ...none, ...gates } };
  return { threadId: "thr_a", sequence: 1, run, status: "", lines: ["No open loops."], ...rest };
}
