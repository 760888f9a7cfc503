import { linkWith, route } from "./address.js";
import { h } from "./dom.js";
import { historyView } from "./history.js";
import { onKeys } from "./keys.js";
import { nowView } from "./now.js";
import { patch } from "./patch.js";
import { empty } from "./pieces.js";
import { runView } from "./run.js";
import { Server } from "./server.js";
import { beginVisit, letGo, visit } from "./visit.js";

const TIDY_MS = 15_000;
const ROOM_FOR_CALLS = 300; // pixels
const VIEWS = { now: nowView, history: historyView, run: runView };
const embedded = JSON.parse(document.getElementById("data").textContent);
const tabs = embedded ? { history: "History" } : { now: "Now", history: "History" };
const main = h("main");
const nav = h("nav");
const notice = h(".notice", { role: "status" });
const search = h("input", {
  type: "search",
  placeholder: "Search  /",
  "aria-label": "Search",
  oninput: onSearch,
  onblur: () => {
    isTyping = false;
  },
});
const server = embedded ? null : new Server({ wantedAddress, onData, onNotice });
const app = {
  isServed: !embedded,
  draw,
  send: (...request) => server.send(...request),
  openCall: (key, ref) => server.openCall(key, ref),
};

let isTyping = false; // a search is one step back, however many keys it takes
let wasSelecting = false;
let isPlaced = false; // this visit has been scrolled to where it belongs

function wantedAddress() {
  const { view, key } = route();
  return view === "run" ? `/api/runs/${encodeURIComponent(key)}` : `/api/${view}`;
}

function dataOfView() {
  const { view, key } = route();
  if (server) return server.dataAt(wantedAddress());
  return view === "run" ? (embedded.pages[key] ?? {}) : embedded.history;
}

function draw({ focus } = {}) {
  const { path, view, params } = route();
  if (path !== visit.path) return; // the address has changed, and its event is yet to come
  const data = dataOfView();
  const tab = ([name, label]) => h("a", { href: `#/${name}`, "aria-current": name === view && "page" }, label);
  patch(nav, h("", null, Object.entries(tabs).map(tab)));
  patch(main, h("", null, h("", { "data-key": path }, data ? VIEWS[view](data, params, app) : empty("Loading…"))));
  if (focus) document.getElementById(focus)?.focus();
  const isWhole = data && (!data.indexing || data.runs?.length);
  if (isWhole && !isPlaced) {
    isPlaced = true;
    takePlace(params);
  }
}

function takePlace(params) {
  const call = document.getElementById(`open-${params.get("call")}`);
  if (visit.place) {
    scrollTo(0, visit.place.scroll);
    if (document.activeElement !== search) document.getElementById(visit.place.focus)?.focus({ preventScroll: true });
  } else if (params.get("q")) {
    scrollTo(0, 0);
  } else if (call) {
    call.scrollIntoView({ block: "center" });
    call.focus({ preventScroll: true });
  } else if (!visit.isSameView) {
    scrollTo(0, 0);
    showLoop(main.querySelector("[data-start]"));
  }
}

// The heading stays in sight if the loop's calls can be seen with it.
function showLoop(card) {
  if (!card) return;
  if (card.getBoundingClientRect().bottom + ROOM_FOR_CALLS > innerHeight) card.scrollIntoView({ block: "start" });
  card.focus({ preventScroll: true });
}

function navigate() {
  const { view } = route();
  if (view !== "run" && !Object.hasOwn(tabs, view)) history.replaceState(null, "", `#/${Object.keys(tabs)[0]}`);
  beginVisit();
  isTyping = isPlaced = false;
  const query = route().params.get("q") ?? "";
  if (search.value !== query) search.value = query;
  if (!visit.place && !visit.isSameView) server?.forget(wantedAddress()); // what a visit sees first, it holds still
  draw();
  server?.refresh();
}

function onSearch() {
  const address = linkWith({ q: search.value });
  if (isTyping) {
    history.replaceState(history.state, "", address);
    draw();
    return;
  }
  history.pushState(null, "", address);
  navigate();
  isTyping = true;
}

function onData(address) {
  const stuck = server.now.runs.filter((each) => each.attention).length;
  document.title = stuck ? `(${stuck}) loopwarden` : "loopwarden";
  if (address === wantedAddress()) draw();
}

function onNotice(text, isStale) {
  if (notice.textContent !== text) notice.textContent = text;
  main.classList.toggle("stale", isStale);
}

// Times age, and the view may move once the person has left it alone.
function tidy() {
  const isInUse = main.querySelector(".card:hover, .panel:hover, :focus") || !getSelection().isCollapsed;
  if (document.hidden || !isInUse) letGo();
  draw();
}

// Selected text is not updated, so it has to catch up afterwards.
function onSelection() {
  const hasEnded = wasSelecting && getSelection().isCollapsed;
  wasSelecting = !getSelection().isCollapsed;
  if (hasEnded) draw();
}

function setTheme(theme) {
  document.documentElement.style.colorScheme = theme ?? "";
  if (theme) localStorage.setItem("loopwarden-theme", theme);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.style.colorScheme || system) === "dark" ? "light" : "dark");
}

const themeButton = h(
  "button",
  { onclick: switchTheme, title: "Light or dark (t)", "aria-label": "Light or dark" },
  "◐",
);
const keysHelp = `Keys: / search · j k move · Enter open · ${embedded ? "" : "n now · "}h history · t theme`;
document.body.append(
  h("header", null, h("span.brand", null, "loopwarden"), nav, h(".grow"), search, themeButton),
  main,
  notice,
  h("footer", null, keysHelp),
);
if (location.search) history.replaceState(null, "", location.pathname + location.hash); // the cookie has the token now
history.scrollRestoration = "manual"; // the browser would try before the view is drawn
addEventListener("popstate", navigate);
onKeys({
  "/": () => search.select(),
  n: () => location.assign("#/now"),
  h: () => location.assign("#/history"),
  t: switchTheme,
});
navigate();
setTheme(localStorage.getItem("loopwarden-theme"));
if (server) {
  document.addEventListener("selectionchange", onSelection);
  setInterval(tidy, TIDY_MS);
  server.follow();
}
