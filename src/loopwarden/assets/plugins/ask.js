import { spawn } from "node:child_process";
import { existsSync } from "node:fs";

const CLIENT = ["loopwarden"];
const HOOK = ["hook", "HOST"];
const LIMIT_MS = 1900;
const TURN_END_LIMIT_MS = 10_000;
const GATE_LIMIT_MS = 3_600_000;

// Never rejects: an exception in a hook fails the agent's call, and the host sets no time limit.
export function ask(payload, { endsTurn }) {
  return new Promise((resolve) => {
    const env = { ...process.env, LOOPWARDEN_PACED: "1" };
    const cwd = existsSync(payload.cwd) ? payload.cwd : "/";
    const child = spawn(CLIENT[0], [...CLIENT.slice(1), ...HOOK], { cwd, env });
    const giveUp = () => {
      child.kill();
      resolve("");
    };
    // On a busy machine Python is slow even to start, and a gate depends on the end of a turn.
    let timer = setTimeout(giveUp, endsTurn ? TURN_END_LIMIT_MS : LIMIT_MS);
    let text = "";
    child.on("error", giveUp);
    child.on("close", () => {
      clearTimeout(timer);
      resolve(text);
    });
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      text += chunk;
    });
    // The client sends a dot when a gate needs longer, and then keeps its own time.
    child.stderr.on("data", (chunk) => {
      if (!/^\.+$/.test(String(chunk))) return;
      clearTimeout(timer);
      timer = setTimeout(giveUp, GATE_LIMIT_MS);
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((text) => JSON.parse(text) ?? {})
    .catch(() => ({}));
}
