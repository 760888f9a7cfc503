import { ask } from "./ask.js";

export default function (pi) {
  const withoutResult = new Map(); // by id, the calls that loopwarden has not seen end
  let forModel = []; // what waits for the next request
  let lastMessage = "";

  // An exception in a handler would deny the agent's call.
  function on(name, handler) {
    pi.on(name, async (event, ctx) => {
      try {
        return await handler(event, ctx);
      } catch {
        return undefined;
      }
    });
  }

  async function tell({ type }, ctx, fields) {
    const about = {
      hook_event_name: type,
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      mode: ctx.mode,
    };
    const reply = await ask({ ...about, ...fields }, { endsTurn: type === "agent_before_settle" });
    if (reply.context) forModel.push(reply.context);
    show(reply.notice ?? reply.systemMessage, ctx);
    return reply;
  }

  function show(message, ctx) {
    if (message && ctx.hasUI) ctx.ui.notify(message, "warning");
    else if (message) console.error(message);
  }

  function endIfStopped({ stop }, ctx) {
    show(stop, ctx);
    if (stop) ctx.abort();
  }

  function takeMessage() {
    const content = forModel.join("\n\n");
    forModel = [];
    return content ? { customType: "loopwarden", content, display: false } : undefined;
  }

  const callOf = (event, input) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: input });
  const textOf = (blocks) => blocks.filter((block) => block.type === "text");
  const withMessage = (event, message) => [...event.entries, { type: "custom_message", ...message }];

  for (const name of ["session_start", "session_shutdown", "session_tree"])
    on(name, async (event, ctx) => {
      if (event.reason !== "reload") await tell(event, ctx);
    });

  on("input", async (event, ctx) => {
    const { stop } = await tell(event, ctx, { text: event.text, source: event.source });
    show(stop, ctx);
    return stop ? { action: "handled" } : undefined;
  });

  on("before_agent_start", () => ({ message: takeMessage() }));

  on("tool_execution_start", (event) => {
    withoutResult.set(event.toolCallId, callOf(event, event.args));
  });

  on("tool_call", async (event, ctx) => {
    const { deny } = await tell(event, ctx, callOf(event, event.input));
    return deny ? { block: true, reason: deny } : undefined;
  });

  on("tool_result", async (event, ctx) => {
    withoutResult.delete(event.toolCallId);
    await tell(event, ctx, { ...callOf(event, event.input), content: textOf(event.content), is_error: event.isError });
  });

  // A call that is invalid or refused has no `tool_result`.
  on("tool_execution_end", (event) => {
    const call = withoutResult.get(event.toolCallId);
    if (call) Object.assign(call, { content: textOf(event.result.content), is_error: event.isError });
  });

  on("turn_end", async (event, ctx) => {
    const neverRan = [...withoutResult.values()];
    withoutResult.clear();
    lastMessage = textOf(event.message.content);
    if (event.toolResults.length > 0) endIfStopped(await tell(event, ctx, { never_ran: neverRan }), ctx);
    const message = takeMessage();
    return message && { entries: withMessage(event, message) };
  });

  on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return undefined;
    const reply = await tell(event, ctx, { text: lastMessage });
    endIfStopped(reply, ctx);
    const message = { customType: "loopwarden", content: reply.hold, display: true };
    return reply.hold ? { entries: withMessage(event, message), continue: true } : undefined;
  });
}
