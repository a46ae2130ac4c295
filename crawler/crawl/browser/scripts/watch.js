// Watches a page's text and timers, in order to tell when it has settled. It runs before the page's own scripts.

const TICK = 25;
// The text has settled after so many ticks with no change. A bare page may be busy where we cannot see, as in a worker.
const QUIET_TICKS = 3, BARE_QUIET_TICKS = 40;
// With fewer characters than these outside its links, a page is bare, or may be unfinished.
const BARE = 60, UNFINISHED = 200;
const WAITING = /^(?:loading|please wait).{0,30}$|^.{2,30}(?:…|\.\.\.)$/i;
// Milliseconds. A later timer opens a dialog or ends a session, unless the page looks unfinished.
const TIMER = 2000, LONG_TIMER = 6000, SHORT_TIMER = 300;
// Text that changes for longer than this with no request is a ticker. Once that is known, we wait less.
const PATIENCE = 4000, RESTLESS_PATIENCE = 500;

// A page may give these names another meaning.
const { Element, Event, HTMLElement, HTMLSlotElement, Map, Node, Promise, Set, URLSearchParams, getComputedStyle } = window;
const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame, requestIdleCallback: onIdle } = window;
const now = performance.now.bind(performance);
const sleep = (delay) => new Promise((done) => later(done, delay));
const frame = () => new Promise((done) => { onFrame(() => later(done)); later(done, 1000); });
const idle = () => new Promise((done) => onIdle(done, { timeout: 200 }));

const timers = new Map(), firings = new Map(), roots = new WeakMap(), sizes = new Set();
let isDirty = true, isBare = true, isUnfinished = true, isRestless = false, isRetired = false;

function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], { apply: (original, self, values) => around(original, self, values) });
}

for (const [name, repeats] of [["setTimeout", false], ["setInterval", true]]) {
  wrap(window, name, (original, self, [callback, wait, ...rest]) => {
    if (isRetired) return 0;
    const delay = Number(wait) || 0;
    const key = `${delay} ${typeof callback === "function" ? Function.prototype.toString.call(callback) : callback}`;
    const id = original.call(window, function (...values) {
      if (!repeats) timers.delete(id);
      firings.set(timer.key, { delay, count: (firings.get(timer.key)?.count ?? 0) + (repeats ? 2 : 1) });
      return typeof callback === "function" ? callback.apply(this, values) : (0, eval)(String(callback));
    }, delay, ...rest);
    const timer = { delay, key: key.slice(0, 300) };
    timers.set(id, timer);
    return id;
  });
}
for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (original, self, [id]) => { timers.delete(id); original.call(window, id); });
}
wrap(Element.prototype, "attachShadow", (original, host, values) => {
  roots.set(host, original.apply(host, values));
  isDirty = true;
  return roots.get(host);
});

const mutations = new MutationObserver(() => { isDirty = true; });
const OBSERVED = { childList: true, characterData: true, subtree: true };
mutations.observe(document, OBSERVED);

// The children of a node as they are shown: those of its shadow root, or those that a slot is given.
// A list that drops its rows as it scrolls has those that were gathered.
const gathered = new Map();
function childrenOf(node) {
  if (gathered.has(node)) return gathered.get(node);
  const root = roots.get(node) ?? node.shadowRoot;
  if (root) mutations.observe(root, OBSERVED);
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : (root ?? node).childNodes;
}

function walk(node, visit, isLinked = false) {
  if (["script", "style", "noscript"].includes(node.localName)) return;
  visit(node, isLinked);
  for (const child of childrenOf(node)) walk(child, visit, isLinked || node.localName === "a");
}

function read() {
  const parts = [];
  let own = 0, isBusy = false;
  if (document.body) walk(document.body, (node, isLinked) => {
    isBusy ||= node.ariaBusy === "true";
    if (node.nodeType !== Node.TEXT_NODE) return;
    const part = node.data.trim();
    if (part) parts.push(part);
    if (isLinked) return;
    own += part.length;
    isBusy ||= WAITING.test(part) && Boolean(node.parentElement?.checkVisibility());
  });
  isBare = own < BARE;
  isUnfinished = own < UNFINISHED || isBusy;
  return parts.join(" ");
}

// A clock changes only digits, and a carousel comes back to what it has shown.
function hasNewText() {
  if (!isDirty) return false;
  isDirty = false;
  const known = sizes.size;
  return sizes.add(read().replace(/\d/g, "").length).size > known;
}

// A timer that has come round twice with no new text is polling or animating.
function awaitsTimer(longest) {
  for (const { delay, key } of timers.values()) if (delay <= longest && !(firings.get(key)?.count >= 2)) return true;
  return false;
}

// One that polls often may be waiting for what has just happened, so it gets another turn.
function renewShortTimers() {
  for (const [key, { delay }] of firings) if (delay <= SHORT_TIMER) firings.set(key, { delay, count: 1 });
}

// Wait until the text is quiet. The crawler knows whether the network was quiet too.
async function settle(timeLeft) {
  const started = now();
  renewShortTimers();
  await frame();
  for (let quiet = 0; quiet < (isBare && !kept ? BARE_QUIET_TICKS : QUIET_TICKS); quiet++) {
    await sleep(TICK);
    if (quiet === QUIET_TICKS - 1) await idle();
    if (hasNewText()) {
      firings.clear();
      quiet = -1;
    } else if (awaitsTimer(isUnfinished ? LONG_TIMER : TIMER)) {
      quiet = Math.min(quiet, 0);
    }
    const patience = isRestless ? RESTLESS_PATIENCE : PATIENCE + (isUnfinished ? LONG_TIMER : 0);
    if (now() - started > Math.min(patience, timeLeft)) {
      isRestless = true;
      break;
    }
  }
  return sizes.size;
}

// The tab is used again. Until then this page is to do nothing, and the next is to find nothing of it.
function retire() {
  isRetired = true;
  for (const id of timers.keys()) cancel(id);
  window.requestAnimationFrame = () => 0;
  localStorage.clear();
  sessionStorage.clear();
  for (const cookie of document.cookie.split(";")) {
    for (const path of ["", ";path=/"]) if (cookie) document.cookie = `${cookie};max-age=0${path}`;
  }
  window.name = "";
}
