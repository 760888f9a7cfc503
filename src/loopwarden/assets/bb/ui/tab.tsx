import type { ReactNode } from "react";
import type { Case, Check, Gates } from "../state/report.js";
import { checkSummary, HOW_TO_REPORT, isFailing, lastFailure, NO_REPORT } from "../state/wording.js";
import { useReport } from "./use-report.js";

export function LoopTab({ threadId }: { threadId: string }) {
  const report = useReport(threadId);
  if (report === "loading") return <Hint>Loading…</Hint>;
  if (report === "failed") return <Hint>The plugin did not answer. `bb plugin logs loopwarden` may say why.</Hint>;
  if (report === "none") {
    return (
      <Section title={NO_REPORT}>
        <Hint>{HOW_TO_REPORT}</Hint>
      </Section>
    );
  }
  const { cases, gates, stop } = report.run;
  const openFirst = [...cases].sort((a, b) => Number(b.status === "open") - Number(a.status === "open") || b.id - a.id);
  return (
    <div className="space-y-5 break-words text-sm">
      {stop && <p className="text-destructive">Stopped: {stop.reason}</p>}
      <Section title="Stage">
        {gates.stage ? (
          <p>
            {gates.stage.name}
            {gates.stage.foreign && <span className="text-muted-foreground"> (foreign: stamped by another run)</span>}
          </p>
        ) : (
          <Hint>None stamped. The agent stamps one with `loopwarden stage`.</Hint>
        )}
      </Section>
      <Section title="Check">
        {gates.checks.map((check) => (
          <CheckCard key={check.root} check={check} gates={gates} />
        ))}
        {!gates.checks.length && <Hint>None has run. A project declares its check in .loopwarden.toml.</Hint>}
      </Section>
      <Paths title="Refused edits" paths={gates.refused_edits.map((edit) => edit.path)} />
      <Paths title="Changed outside the scope" paths={gates.outside_scope} />
      <Section title="Cases">
        {openFirst.map((each) => (
          <CaseCard key={each.id} loop={each} />
        ))}
        {!cases.length && <Hint>No loops.</Hint>}
      </Section>
    </div>
  );
}

function CheckCard({ check, gates }: { check: Check; gates: Gates }) {
  return (
    <Card title={checkSummary(check)} urgent={isFailing(check)}>
      <Fact name="Command" value={check.command} code />
      <Fact name="Repository" value={gates.checks.length > 1 ? check.root : ""} code />
      <Fact name="Last failure" value={lastFailure(check, gates).join("\n")} code />
      <Fact name="Note" value={check.note} />
    </Card>
  );
}

function CaseCard({ loop }: { loop: Case }) {
  const open = loop.status === "open";
  return (
    <Card title={`${loop.summary} (${loop.kind}, ${loop.status})`} urgent={open}>
      <Fact name="Agent" value={loop.agent === "main" ? "" : loop.agent_type || loop.agent} />
      <Fact name="Call" value={loop.evidence.command} code />
      <Fact name="Result" value={loop.evidence.excerpt} code />
      <Fact name="Cause" value={loop.diagnosis?.fact ?? ""} />
      <Fact name="Edited" value={loop.evidence.edited.join("\n")} code />
      <Fact name="Next check" value={open ? loop.next_check : ""} />
      <Fact name="Confidence" value={loop.confidence} />
      <Fact name="Reasons for and against" value={loop.reasons.join(", ")} />
    </Card>
  );
}

function Paths({ title, paths }: { title: string; paths: string[] }) {
  if (!paths.length) return null;
  return (
    <Section title={title}>
      <p className="whitespace-pre-wrap font-mono text-xs">{paths.join("\n")}</p>
    </Section>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="space-y-2">
      <h3 className="font-medium text-sm">{title}</h3>
      {children}
    </section>
  );
}

function Card({ title, urgent, children }: { title: string; urgent: boolean; children: ReactNode }) {
  return (
    <div className="space-y-2 rounded-md border border-border bg-card p-3">
      <p className={urgent ? "text-destructive" : "text-foreground"}>{title}</p>
      <dl className="space-y-2">{children}</dl>
    </div>
  );
}

function Fact({ name, value, code }: { name: string; value: string; code?: boolean }) {
  if (!value) return null;
  return (
    <div>
      <dt className="text-muted-foreground text-xs">{name}</dt>
      <dd className={code ? "whitespace-pre-wrap font-mono text-xs" : ""}>{value}</dd>
    </div>
  );
}

function Hint({ children }: { children: ReactNode }) {
  return <p className="text-muted-foreground text-sm">{children}</p>;
}
