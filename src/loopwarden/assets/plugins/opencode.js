import { isMainThread } from "node:worker_threads";
import { ask } from "./ask.js";

const JOB_COPY = "loopwarden-guard.js"; // `run --guard` brings its own copy of this file, and one is enough
const OWN_WORDS = "[loopwarden]";
// The terminal UI loads plugins in a worker. Of a server nobody knows who is at the other end.
const HEADLESS = process.argv.includes("run") ? true : isMainThread ? undefined : false;

export const Loopwarden = async ({ client, directory }) => {
  if (process.env.OPENCODE_CONFIG_CONTENT?.includes(JOB_COPY) && !import.meta.url.includes(JOB_COPY)) return {};
  const parents = new Map();
  const lastMessages = new Map();
  const working = new Set();
  const approved = new Set(); // the calls that need no permission
  const afterErrors = new Map(); // by a failed call's part, what the model is to be told
  const stoppedAtPrompt = new Set();
  const stoppedAtCall = new Set();
  const unawaited = new Set(); // OpenCode does not wait for events, and their order matters
  let turnEnd;

  const quietly = (action) =>
    Promise.resolve()
      .then(action)
      .catch(() => {});
  const callKey = (...parts) => JSON.stringify(parts); // with the commands, since some providers give all calls one id
  const text = (words) => [{ type: "text", text: words }];
  const hidden = (words) => ({ type: "text", text: words, synthetic: true }); // for the model, and not on the screen

  async function tell(name, session, fields) {
    const parent = parents.get(session);
    const about = { hook_event_name: name, session_id: parent ?? session, cwd: directory, parent, headless: HEADLESS };
    const reply = await ask({ ...about, ...fields }, { endsTurn: name === "event:session.idle" });
    const message = reply.stop ?? reply.notice ?? reply.systemMessage;
    if (message) quietly(() => client.tui.showToast({ body: { message, variant: "warning" } }));
    if (reply.stop) {
      working.delete(session);
      // An abort would overwrite a refusal, so that turn ends with the call's error or before its next request.
      if (reply.deny) stoppedAtCall.add(session);
      else quietly(() => client.session.abort({ path: { id: session } }));
    }
    return reply;
  }

  async function onEvent(event) {
    const { sessionID: id, info, part } = event.properties ?? {};
    const name = `event:${event.type}`;
    if (event.type === "session.idle") stoppedAtCall.delete(id);
    if (event.type === "session.created") {
      if (info.parentID) parents.set(info.id, parents.get(info.parentID) ?? info.parentID);
      else await tell(name, id, { event });
    } else if (event.type === "permission.asked") {
      const { id: permissionID, permission, patterns, tool } = event.properties;
      if (permission === "bash" && approved.delete(callKey(id, tool?.callID, patterns)))
        await client.postSessionIdPermissionsPermissionId({ path: { id, permissionID }, body: { response: "once" } });
    } else if (event.type === "session.error") {
      working.delete(id); // the person broke the turn off, and no gate should start it again
    } else if (event.type === "message.part.updated" && part.type === "text" && part.time?.end) {
      lastMessages.set(id, part.text);
    } else if (event.type === "message.part.updated" && part.state?.status === "error") {
      const { context } = await tell(name, id, { event });
      if (!context) return;
      afterErrors.set(part.id, context);
      quietly(() => client.session.prompt({ path: { id }, body: { noReply: true, parts: [hidden(context)] } }));
    } else if (event.type === "session.idle" && working.delete(id)) {
      const message = lastMessages.get(id);
      if (working.size === 0) approved.clear();
      lastMessages.delete(id);
      const { hold } = await tell(name, id, { event, message });
      if (hold) quietly(() => client.session.promptAsync({ path: { id }, body: { parts: text(hold) } }));
    }
  }

  return {
    event: async ({ event }) => {
      const done = quietly(() => onEvent(event));
      if (event.type === "session.idle") turnEnd = Promise.all([turnEnd, done]).then(() => {});
      else unawaited.add(done);
      done.then(() => unawaited.delete(done));
    },
    dispose: async () => {
      await Promise.all([...unawaited, turnEnd]);
    },
    "chat.message": (input, output) =>
      quietly(async () => {
        working.add(input.sessionID);
        stoppedAtPrompt.delete(input.sessionID);
        const part = output.parts.findLast((each) => each.type === "text" && !each.synthetic);
        if (!part || part.text.startsWith(OWN_WORDS)) return;
        const fields = { input, output: { parts: output.parts } };
        const { context, stop } = await tell("chat.message", input.sessionID, fields);
        if (stop) stoppedAtPrompt.add(input.sessionID);
        // Parts are kept in the order of their ids.
        if (context) output.parts.push({ ...part, id: `${part.id}z`, ...hidden(context) });
      }),
    // Kilo keeps a message that is added in mid-turn from the model until the turn is over.
    "experimental.chat.messages.transform": (_, { messages }) =>
      quietly(async () => {
        await Promise.all(unawaited);
        const parts = messages.flatMap((message) => message.parts);
        for (const part of parts.filter((each) => afterErrors.has(each.id))) {
          const context = afterErrors.get(part.id);
          const isTold = part.state.error.endsWith(context) || parts.some((each) => each.text === context);
          if (!isTold) part.state = { ...part.state, error: `${part.state.error}\n\n${context}` };
        }
      }),
    // At the prompt there is no turn to abort yet. This comes before each request to the model.
    "chat.params": async ({ sessionID: id }) => {
      if (stoppedAtPrompt.has(id) || stoppedAtCall.has(id)) await quietly(() => client.session.abort({ path: { id } }));
    },
    "tool.execute.before": async (input, output) => {
      await Promise.all(unawaited);
      const reply = await quietly(() => tell("tool.execute.before", input.sessionID, { input, output }));
      if (reply?.deny) throw new Error(reply.deny);
      if (reply?.approve) approved.add(callKey(input.sessionID, input.callID, [output.args.command?.trim()]));
    },
    "tool.execute.after": (input, output) =>
      quietly(async () => {
        // The result of an MCP tool has blocks in place of text.
        const result = { output: output.output ?? output.content, metadata: { exit: output.metadata?.exit } };
        const { context } = await tell("tool.execute.after", input.sessionID, { input, output: result });
        if (context && Array.isArray(output.content)) output.content.push(...text(context));
        else if (context) output.output += `\n\n${context}`;
      }),
  };
};
