// Scrolls through a page and presses "load more" while its text grows. It never submits a form.

// So many times the text may grow, and so many presses may bring nothing.
const MAX_GROWTHS = 50, MAX_BARREN_PRESSES = 3;
// The crawler looks at its deadline between two sweeps.
const STEPS_IN_A_SWEEP = 10, MAX_STEPS = 300;
// Milliseconds in all for the timers that throttle a page's scroll handlers.
const MAX_DWELLING = 3000;
// A button's label or a spinner's may go without loss. More characters than this are content.
const SLIGHT = 80;
const MAX_LABEL = 60;
const LABEL = new RegExp(`^(?:${MORE.labels.join("|")})$`, "iu"), NAME = new RegExp(MORE.names, "i");

const watched = new Map(), shown = new WeakSet(), spent = new WeakSet();
let hearsScrolling = false, kept = null, start = null, pressed = null;
let longest = -1, growths = 0, barrenPresses = 0, steps = 0, dwelt = 0;

HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
addEventListener("submit", (event) => { event.preventDefault(); event.stopImmediatePropagation(); }, true);
window.open = () => null;
window.navigation?.addEventListener("navigate", (event) => {
  if (kept && !event.destination.sameDocument) event.preventDefault();
});

wrap(EventTarget.prototype, "addEventListener", (original, self, values) => {
  hearsScrolling ||= values[0] === "scroll" || values[0] === "scrollend";
  return original.apply(self, values);
});
const { observe, unobserve } = IntersectionObserver.prototype;
wrap(IntersectionObserver.prototype, "observe", (original, self, [target]) => {
  original.call(self, target);
  watched.set(self, (watched.get(self) ?? new Set()).add(target));
});
wrap(IntersectionObserver.prototype, "unobserve", (original, self, [target]) => {
  original.call(self, target);
  watched.get(self)?.delete(target);
});
wrap(IntersectionObserver.prototype, "disconnect", (original, self) => {
  original.call(self);
  watched.delete(self);
});

function elements(test) {
  const found = [];
  if (document.body) walk(document.body, (node) => node instanceof Element && test(node) && found.push(node));
  return found;
}

// The page, and the panes that scroll in its place.
function scrollers() {
  if (!(hearsScrolling || window.onscroll || document.onscroll || elements((node) => node.onscroll).length)) return [];
  const panes = elements((node) => node.clientHeight > 100 && node.scrollHeight > node.clientHeight
    && /auto|scroll/.test(getComputedStyle(node).overflowY) && !node.closest("nav, aside"));
  return [document.scrollingElement ?? document.documentElement, ...panes];
}

// Go one screen further, or to the next element that the page waits to see. Tell whether there was anywhere to go.
function step(panes, targets) {
  for (const target of targets) {
    const { top, bottom } = target.getBoundingClientRect();
    if (top >= 0 && bottom <= innerHeight && target.parentElement?.clientHeight <= innerHeight) shown.add(target);
  }
  for (const pane of panes) {
    const before = pane.scrollTop;
    pane.scrollBy({ top: Math.min(pane.clientHeight, innerHeight) * 0.9, behavior: "instant" });
    if (pane.scrollTop > before) return true;
  }
  for (const target of targets) {
    if (shown.has(target)) continue;
    shown.add(target);
    const before = target.getBoundingClientRect().top;
    target.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (target.getBoundingClientRect().top !== before) return true;
  }
  return false;
}

// A list that is still shorter than the screen has not moved, and so would not ask for its next part.
function nudge(panes) {
  for (const [observer, targets] of watched) {
    for (const target of targets) {
      if (!shown.delete(target)) continue;
      unobserve.call(observer, target);
      observe.call(observer, target);
    }
  }
  if (panes.length) document.dispatchEvent(new Event("scroll", { bubbles: true }));
}

async function sweep(hasGrown) {
  const panes = scrollers(), first = steps;
  const targets = [...watched.values()].flatMap((some) => [...some]).filter((target) => target.isConnected);
  if (hasGrown) nudge(panes);
  if (panes.length + targets.length) findLists(elements((node) => node.isConnected));
  gatherRows();
  while (steps < Math.min(first + STEPS_IN_A_SWEEP, MAX_STEPS) && step(panes, targets)) {
    steps++;
    await frame();
    renewShortTimers();
    for (; dwelt < MAX_DWELLING && awaitsTimer(SHORT_TIMER); dwelt += TICK) await sleep(TICK);
    // Its next rows may still have to be fetched.
    if (gatherRows()) break;
  }
  return steps > first || (hasGrown && panes.length + targets.length > 0);
}

function isMoreButton(node) {
  const isButton = node.matches("button, input[type=button], [role=button], a");
  if (spent.has(node) || !(isButton || node.childElementCount === 0)) return false;
  const label = (node.localName === "input" ? node.value : node.textContent.trim() || node.ariaLabel) ?? "";
  if (label.length > MAX_LABEL) return false;
  const words = label.replace(/[^\p{L}\p{M}]+/gu, " ").trim();
  if (!LABEL.test(words) && !(isButton && NAME.test(`${node.id} ${node.getAttribute("class")}`))) return false;
  const control = node.closest("button, a, [role=button]") ?? node;
  // A link that leads somewhere is followed as a link.
  const leads = control.localName === "a" && !/^(#!?|#[^/!].*|javascript:.*|)$/i.test(control.getAttribute("href") ?? "");
  const submits = control.form && control.type !== "button";
  return !leads && !submits && !spent.has(control) && node.checkVisibility({ visibilityProperty: true })
    && !control.closest(":disabled, [aria-disabled=true], [aria-haspopup], label, nav:not(main *), header:not(main *)");
}

// Count the characters of one text that another lacks, by pairs of words.
function lacking(text, other) {
  const pairs = (words) => words.map((word, index) => [`${words[index - 1]} ${word}`, word.length]);
  const known = new Map(pairs(other.match(/\p{L}+/gu) ?? []));
  return pairs(text.match(/\p{L}+/gu) ?? []).reduce((sum, [pair, length]) => sum + (known.has(pair) ? 0 : length), 0);
}

// The page's address, and whether the id in its route is only one of its headings, as in docsify.
function address() {
  const query = new URLSearchParams(location.hash.split("?")[1]);
  const heading = query.size === 1 && document.getElementById(query.get("id"));
  return { url: location.href, isAnchor: Boolean(heading?.matches?.("h1, h2, h3, h4, h5, h6")) };
}

// Take one step on a settled page, or else give the result.
async function explore(isLate) {
  gatherRows();
  const text = read(), place = location.pathname + location.hash.replace(/^#[^/!].*|\?.*/, "");
  start ??= { ...address(), place };
  const changed = kept && text !== kept.text;
  const [lost, gained] = changed ? [lacking(kept.text, text), lacking(text, kept.text)] : [0, 0];
  // A button may turn out to lead to another page, and scrolling to bring the next article.
  const hasLeft = !place.startsWith(start.place) || (place !== start.place && !/\d\/?$/.test(place));
  const isWorse = lost > SLIGHT && lost > gained / 2;
  if (hasLeft || (isWorse && gained > SLIGHT)) return finish(true);
  if (!isWorse) kept = { text, html: snapshot() };
  const hasGrown = text.length > longest;
  if (pressed && !hasGrown) {
    spent.add(pressed);
    barrenPresses++;
  }
  pressed = null;
  longest = Math.max(longest, text.length);
  if (isLate || (hasGrown && !gathered.size && growths++ >= MAX_GROWTHS)) return finish(false);
  if (await sweep(hasGrown)) return null;
  pressed = barrenPresses < MAX_BARREN_PRESSES && elements(isMoreButton)[0];
  if (!pressed) return finish(true);
  pressed.click();
  return null;
}

function finish(isWhole) {
  isWhole &&= !lacksRows();
  retire();
  if (kept.html.length > MAX_SIZE) throw new Error("its DOM is larger than DOWNLOAD_MAXSIZE");
  return JSON.stringify({ html: kept.html.toWellFormed(), url: start.url, isAnchor: start.isAnchor, isWhole });
}
