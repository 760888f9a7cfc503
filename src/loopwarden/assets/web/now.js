import { h, mentions } from "./dom.js";
import { callKinds, code, dismissButton, empty, livePills, pill, signalPills } from "./pieces.js";
import { ago, counted, spending } from "./words.js";

export function nowView({ runs, trouble }, params, dismiss) {
  if (trouble) return empty("The journal cannot be read", trouble, " Run ", code("loopwarden doctor"), ".");
  if (!runs.length) {
    return empty(
      "No agent has run in the last day",
      ["Run ", code("loopwarden install claude-code"), " (or codex, gemini-cli, opencode) and start your agent. "],
      ["Your past runs are under ", h("a", { href: "#/history" }, "History"), "."],
    );
  }
  const shown = runs.filter(({ run }) =>
    mentions(
      params.get("q"),
      run.project,
      run.format,
      run.id,
      run.cases.flatMap((found) => Object.values(found.evidence)),
    ),
  );
  const stuck = runs.filter(({ run, attention }) => attention && !run.ended).length;
  const active = runs.filter(({ run }) => !run.ended).length;
  const cards = (ended) =>
    shown.filter(({ run }) => Boolean(run.ended) === ended).map((each) => liveCard(each, dismiss));
  const past = cards(true);
  return [
    h("h1", null, stuck ? `${counted(stuck, "agent")} ${stuck === 1 ? "needs" : "need"} you` : "No agent needs you"),
    h("p.lead", null, `${active} active, ${runs.length - active} ended in the last day`),
    !shown.length && empty("Nothing matches", "Clear the search to see every run."),
    cards(false),
    past.length && [h("h2.divider", null, "Ended"), past],
  ];
}

function liveCard({ key, name, run, attention }, dismiss) {
  const failing = run.gates.checks.filter((check) => check.failure.length);
  const refused = run.gates.refused_edits.slice(-3);
  return h(
    `article.card.${attention ? "stuck" : run.ended ? "over" : "fine"}`,
    null,
    h(
      ".line",
      null,
      h("a.title", { href: `#/run/${key}`, id: `run-${key}`, "data-item": true, title: run.project }, name),
      h(
        "span.note.grow",
        null,
        [run.format, run.id.slice(0, 8), counted(run.calls, "call"), `${run.mode} mode`, ago(run.updated)].join(" · "),
      ),
      h(
        ".spark",
        { "aria-hidden": "true" },
        callKinds(run.outcomes, run.cases)
          .slice(-40)
          .map((kind) => h(`i.${kind}`)),
      ),
    ),
    h(".pills", null, livePills(run), signalPills(run.signals)),
    run.cases
      .filter((found) => found.status === "open")
      .map((found) =>
        h(
          ".finding",
          null,
          h(
            ".grow",
            null,
            h("strong", null, found.summary, found.agent !== "main" && ` (${found.agent_type || "subagent"})`),
            found.reasons.length && pill(`${found.confidence} confidence`, "", found.reasons.join(", ")),
            found.evidence.command && code(found.evidence.command),
            found.evidence.excerpt && code(found.evidence.excerpt, "bad"),
            found.spent && h("p.note", null, `Spent in it: ${spending(found.spent)}`),
          ),
          dismissButton(run, found, dismiss),
        ),
      ),
    failing.map((check) =>
      h(
        ".finding",
        null,
        h(
          ".grow",
          null,
          h("strong", null, check.note || "The check fails"),
          code(check.command),
          code(check.failure[0], "bad"),
        ),
      ),
    ),
    refused.length && h("p.note", null, `Refused: ${refused.map((edit) => edit.path).join(", ")}`),
  );
}
