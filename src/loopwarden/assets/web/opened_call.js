import { h } from "./dom.js";
import { note } from "./pieces.js";

const LINE_TONES = { "+": "good", "-": "bad", " ": "faint", "@": "advice" };

// A tab gets a sign of its own, since edits go wrong over them.
const withTabs = (line) => line.replaceAll("\t", "→ ");
const block = (lines) => h("pre", null, lines.map(withTabs).join("\n"));
const marked = (lines) =>
  h(
    "pre",
    null,
    lines.map(([mark, text]) => h(`span.${LINE_TONES[mark]}`, null, `${mark} ${withTabs(text)}\n`)),
  );

export function openedCall(call, opened) {
  if (!opened) return note("Reading the transcript…");
  if (opened.missing) return note(opened.missing);
  const { said = [], command = [], diff = [], output = [], miss, passage = [] } = opened;
  return h(
    ".opened",
    null,
    said.map(([speaker, lines]) => h("p.said", null, h("strong", null, `${speaker}: `), lines.join("\n"))),
    command.join("\n") !== call.label && [note("Command"), block(command)],
    diff.length && [note("Edit"), marked(diff)],
    comparison(opened),
    output.length ? [note("Output"), block(output)] : note("No output."),
    miss && h("p.warn", null, miss),
    passage.length && block(passage),
  );
}

function comparison({ compared_with: earlier, changes = [], is_identical: isIdentical }) {
  if (!earlier) return null;
  if (changes.length) return [h("p.advice", null, `Changed since call ${earlier}:`), marked(changes)];
  const noise = isIdentical ? "" : ", apart from times, ids or line numbers";
  return h("p.advice", null, `The same output as call ${earlier}${noise}.`);
}
