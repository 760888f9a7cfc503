// The page's side of the dashboard's server.
import { timeOfDay } from "./words.js";

const POLL_MS = 400;
const HISTORY_MS = 900; // it can be megabytes
const SILENCE_MS = 2500;
const PATIENCE_MS = 120_000; // a long transcript has to be read
const KEPT_ANSWERS = 8;
const NOW = "/api/now";

class Refusal extends Error {}

async function request(url, options = {}) {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  if (!response.ok) throw new Refusal(await response.text());
  return response.text();
}

// A browser's own words for a lost connection mean nothing to the person.
const causeOf = (error) => (error instanceof Refusal ? error.message : "The dashboard does not answer.");

export class Server {
  #answers = new Map(); // by address. Back shows one at once.
  #loading = new Set();
  #troubles = { connection: "", view: "", action: "" };
  #heardAt = 0;
  #wake = () => {};

  constructor({ wantedAddress, onData, onNotice }) {
    Object.assign(this, { wantedAddress, onData, onNotice });
  }

  dataAt(address) {
    return this.#answers.get(address)?.data;
  }

  forget(address) {
    if (address !== NOW) this.#answers.delete(address);
  }

  get now() {
    return this.dataAt(NOW);
  }

  // There is one loop, so that an old answer never overtakes a new one.
  async follow() {
    for (;;) {
      const woken = new Promise((resolve) => {
        this.#wake = resolve;
      });
      await this.#poll();
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
    }
  }

  refresh() {
    this.#note("view", "");
    this.#note("action", "");
    this.#wake();
  }

  async send(action, run, id) {
    try {
      await request(`/api/${action}`, { method: "POST", body: JSON.stringify({ run, case: id }) });
      this.refresh();
    } catch (error) {
      this.#note("action", `The case was not changed. ${causeOf(error)}`);
    }
  }

  async openCall(key, ref) {
    try {
      return JSON.parse(await request(`/api/runs/${key}/calls/${ref}`));
    } catch (error) {
      return { missing: causeOf(error) };
    }
  }

  async #poll() {
    // A suspended server takes the request and says nothing.
    const silence = setTimeout(() => this.#noteLoss(null), SILENCE_MS);
    try {
      this.#keep(NOW, await request(NOW));
      this.#heardAt = Date.now() / 1000;
      const { trouble } = this.now;
      this.#note("connection", trouble && `Live runs are not up to date: ${trouble}. Run loopwarden doctor.`);
      this.#loadView(); // not awaited: a slow view is no lost connection
    } catch (error) {
      this.#noteLoss(error);
    } finally {
      clearTimeout(silence);
    }
  }

  async #loadView() {
    const address = this.wantedAddress();
    const { version } = this.now;
    const known = this.#answers.get(address);
    const isTooSoon = address === "/api/history" && Date.now() - known?.at < HISTORY_MS;
    if (address === NOW || known?.version === version || isTooSoon || this.#loading.has(address)) return;
    this.#loading.add(address);
    try {
      this.#keep(address, await request(address), version);
      this.#note("view", "");
    } catch (error) {
      this.#note("view", `This view is not up to date. ${causeOf(error)}`);
    } finally {
      this.#loading.delete(address);
    }
  }

  #keep(address, text, version = null) {
    const known = this.#answers.get(address);
    const hasChanged = known?.text !== text;
    this.#answers.delete(address); // and put back, as the newest
    this.#answers.set(address, { text, data: hasChanged ? JSON.parse(text) : known.data, version, at: Date.now() });
    if (this.#answers.size > KEPT_ANSWERS) this.#answers.delete(this.#answers.keys().next().value);
    if (hasChanged) queueMicrotask(() => this.onData(address)); // a fault in drawing is no lost connection
  }

  #noteLoss(error) {
    const age = this.#heardAt ? ` What you see is from ${timeOfDay(this.#heardAt)}.` : "";
    this.#note("connection", `${causeOf(error)}${age} Reconnecting…`);
  }

  #note(kind, text) {
    this.#troubles[kind] = text;
    const { connection, view, action } = this.#troubles;
    this.onNotice(connection || view || action, Boolean(connection || view));
  }
}
