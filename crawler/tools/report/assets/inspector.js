
// Offsets count code points, as the record's do. JavaScript's count UTF-16 units, so text is cut only by `slicer`.

// The source is laid out in parts of about this many characters, and only those in view.
const SOURCE_PART = 4000;
// A page's own styles are not used if they hide more than this share of its content.
const HIDDEN_BY_STYLES = 0.2;

const frame = byId("page");
// The texts of the page and of the source: {element, text, block, anchors}. See facsimile.py for anchors.
const pageTexts = [];
const sourceTexts = [];
const textOf = new WeakMap();
let marked = [];
let chosen = { block: -1, range: null };

function slicer(text) {
  if (!/[\ud800-\udbff]/.test(text)) return { length: text.length, slice: (start, end) => text.slice(start, end) };
  const points = Array.from(text);
  return { length: points.length, slice: (start, end) => points.slice(start, end).join("") };
}

function addText(texts, element, text, block, anchors) {
  if (block >= 0) element.dataset.kind = data.blocks[block].kind;
  element.textContent = text;
  texts.push({ element, text, block, anchors });
  textOf.set(element, texts.at(-1));
  return element;
}

// Drawing

function drawPage() {
  const page = frame.contentDocument;
  const elements = [];
  let block = -1;
  for (const node of data.nodes) {
    const parent = elements[node.parent];
    if (node.tag) {
      const element = page.createElement(node.tag);
      for (const [name, value] of Object.entries(node.attributes)) element.setAttribute(name, value);
      elements.push(element);
      parent?.append(element);
    } else if (node.text) {
      const element = addText(pageTexts, page.createElement("sitemill-text"), node.text, node.block, node.anchors);
      if (node.block !== block) element.dataset.mark = data.kinds[element.dataset.kind].mark;
      block = node.block;
      parent.append(node.before, element, node.after);
    } else {
      parent.append(node.before);
    }
  }
  for (const item of elements[0].querySelectorAll("li")) {
    if (!item.querySelector("sitemill-text, [data-image]")) item.dataset.empty = "";
  }
  const head = page.createElement("head");
  head.append(make("style", {}, data.frameStyle));
  for (const [, css] of data.sheets) head.append(make("style", { media: "not all" }, css));
  elements[0].prepend(head);
  page.documentElement.replaceWith(elements[0]);
  page.addEventListener("click", chooseText);
  page.addEventListener("keydown", stepThroughBlocks);

  setStyled(data.styled);
  const content = pageTexts.filter((text) => text.element.dataset.kind === "content");
  const unseen = data.styled ? content.filter((text) => !isSeen(text.element)) : [];
  if (unseen.length > HIDDEN_BY_STYLES * content.length) setStyled(false);
  if (content.length) bringIntoView(content[0].element, frame.contentWindow);
}

function setStyled(on) {
  const page = frame.contentDocument;
  byId("styled").checked = on;
  page.documentElement.toggleAttribute("data-styled", on);
  data.sheets.forEach(([media], index) => (page.head.children[index + 1].media = on ? media : "not all"));
  for (const element of page.querySelectorAll("[data-style]")) element.style.cssText = on ? element.dataset.style : "";
}

function setHiddenShown(on) {
  byId("show-hidden").checked = on;
  frame.contentDocument.documentElement.toggleAttribute("data-show-hidden", on);
}

function isSeen(element) {
  const box = element.getBoundingClientRect();
  const drawn = element.checkVisibility?.({ opacityProperty: true, visibilityProperty: true }) ?? true;
  return drawn && box.height > 0 && box.right + frame.contentWindow.scrollX > 0;
}

function drawSource() {
  const source = slicer(data.source);
  let part = null;
  let room = 0;
  let at = 0;
  function drawUpTo(end, block) {
    while (at < end) {
      if (room <= 0) [part, room] = [byId("source").appendChild(make("pre")), 2 * SOURCE_PART];
      let text = source.slice(at, Math.min(end, at + room));
      // A part ends with a line, if one ends in its second half.
      const line = text.indexOf("\n", room - SOURCE_PART) + 1;
      if (line) text = text.slice(0, line);
      const length = slicer(text).length;
      part.append(addText(sourceTexts, make("span"), text, block, [[0, length, at, at + length]]));
      at += length;
      room = line ? 0 : room - length;
    }
  }
  // Text that the parser moved out of a table comes later in the source than in the page.
  const ranges = data.blocks.map((block, index) => [...block.source, index]).sort((a, b) => a[0] - b[0]);
  for (const [start, end, block] of ranges) {
    drawUpTo(start, -1);
    drawUpTo(end, block);
  }
  drawUpTo(source.length, -1);
}

// Highlighting

const anchorsIn = (anchors, [start, end]) => anchors.filter((anchor) => anchor[2] < end && start < anchor[3]);

/** Give the page's texts in a range. A note or a tooltip may be written amid a block's text, and is no part of it. */
function pageTextsIn(range) {
  const texts = pageTexts.filter(({ anchors }) => anchorsIn(anchors, range).length);
  const own = texts.filter(({ block }) => data.blocks[block].source[0] <= range[0] && range[1] <= data.blocks[block].source[1]);
  return own.length ? own : texts;
}

/** Mark what came from a range of the source, and give the texts that have some of it. */
function highlight(texts, [start, end]) {
  return texts.filter(({ element, text, anchors }) => {
    const inside = anchorsIn(anchors, [start, end]);
    if (!inside.length) return false;
    const [first, last] = [inside[0], inside.at(-1)];
    const isLiteral = (anchor) => anchor[1] - anchor[0] === anchor[3] - anchor[2];
    const from = first[0] + (isLiteral(first) ? Math.max(start - first[2], 0) : 0);
    const to = last[1] - (isLiteral(last) ? Math.max(last[3] - end, 0) : 0);
    const { slice } = slicer(text);
    element.replaceChildren(slice(0, from), make("mark", {}, slice(from, to)), slice(to));
    return true;
  });
}

/** Scroll a pane, or the page's window, and nothing around it. */
function bringIntoView(element, pane) {
  const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
  const view = pane.getBoundingClientRect?.() ?? { top: 0, left: 0, height: pane.innerHeight, width: pane.innerWidth };
  const [top, left] = [box.top - view.top, box.left - view.left];
  if (top < 0 || top + box.height > 0.85 * view.height) pane.scrollBy(0, top - view.height / 3);
  if (left < 0 || left > view.width) pane.scrollBy(left - view.width / 3, 0);
}

function choose(range, block = -1, control = null) {
  for (const { element, text } of marked) element.textContent = text;
  const [inPage, inSource] = [highlight(pageTextsIn(range), range), highlight(sourceTexts, range)];
  marked = [...inPage, ...inSource];
  const shown = inPage.find((text) => text.block === block) ?? inPage.find((text) => !isHidden(text)) ?? inPage[0];
  chosen = { block: block < 0 && shown ? shown.block : block, range };
  if (shown) {
    if (isHidden(shown)) setHiddenShown(true);
    if (!isSeen(shown.element)) setStyled(false);
    bringIntoView(shown.element.firstElementChild, frame.contentWindow);
  }
  if (inSource.length) showSource(inSource[0].element);
  byId("range").textContent = `characters ${range[0]} to ${range[1]}`;
  setCurrent(control);
  explain(chosen.block, new Set(inPage.map((text) => text.block)).size);
  if (control?.dataset.origin) explainOrigin(control.dataset.origin, range, chosen.block >= 0);
}

function showSource(element) {
  // A part has its real height only once it is laid out. Those just above would push the mark away when they got it.
  let part = element.parentElement;
  for (let above = 0; part && above < 2 * innerHeight; part = part.previousElementSibling) {
    part.style.contentVisibility = "visible";
    if (!part.contains(element)) above += part.offsetHeight;
  }
  bringIntoView(element.firstElementChild, byId("source"));
}

const isHidden = (text) => text.element.closest("[data-hidden]") !== null;
const rangeOf = (control) => control.dataset.source.split(" ").map(Number);
const chooseControl = (control) => choose(rangeOf(control), Number(control.dataset.block ?? -1), control);

/** Mark the control that was used, or else the first of the open panel that lies in what was chosen. */
function setCurrent(control) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const panel = document.querySelector("[role=tabpanel]:not([hidden])");
  const controls = [...panel.querySelectorAll("[data-source]")];
  control ??= controls.find((other) => chosen.range[0] <= rangeOf(other)[0] && rangeOf(other)[1] <= chosen.range[1]);
  if (!control) return;
  control.setAttribute("aria-current", "true");
  panel.querySelector("[data-source][tabindex='0']").tabIndex = -1;
  control.tabIndex = 0;
  bringIntoView(control, panel);
}

/** Choose the block that has most of the words that the overview was searched for. */
function findWords(search) {
  const terms = wordsOf(search).flatMap(termsOf);
  const counts = data.blocks.map(({ text, kind }) => {
    const folded = ["content", "comment", "headline"].includes(kind) ? fold(text) : "";
    return terms.reduce((letters, { term }) => letters + term.length * folded.includes(term), 0);
  });
  const best = counts.reduce((best, count, index) => (count > counts[best] ? index : best), 0);
  if (counts[best]) choose(data.blocks[best].source, best);
}

// Mouse and keyboard

function chooseText(event) {
  const text = textOf.get(event.target) ?? textOf.get(event.target.parentNode);
  // The end of a drag that selects some text is a click too.
  if (text?.block >= 0 && event.view.getSelection().isCollapsed) choose(data.blocks[text.block].source, text.block);
}

/** Give the position among `count` things that a key leads to, or null if it is no such key. */
function moved(event, position, count) {
  const steps = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, Home: -count, End: count };
  if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey || !count) return null;
  event.preventDefault();
  return Math.min(Math.max(position + steps[event.key], 0), count - 1);
}

function stepThroughBlocks(event) {
  const shown = pageTexts.filter((text) => byId("show-hidden").checked || !isHidden(text));
  const blocks = [...new Set(shown.map((text) => text.block))];
  const next = moved(event, blocks.indexOf(chosen.block), blocks.length);
  if (next !== null) choose(data.blocks[blocks[next]].source, blocks[next]);
}

function wirePanel(panel) {
  const controls = [...panel.querySelectorAll("[data-source]")];
  (controls[0] ?? panel).tabIndex = 0;
  panel.addEventListener("click", (event) => {
    const control = event.target.closest("[data-source]");
    if (control) chooseControl(control);
  });
  panel.addEventListener("keydown", (event) => {
    const position = controls.indexOf(event.target);
    const chooses = position >= 0 && (event.key === "Enter" || event.key === " ");
    const next = chooses ? position : moved(event, position, controls.length);
    if (next === null) return;
    event.preventDefault();
    chooseControl(controls[next]);
    controls[next].focus({ preventScroll: true });
  });
}

function wireTabs(tabs) {
  function open(wanted) {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab === wanted);
      tab.tabIndex = tab === wanted ? 0 : -1;
      byId(tab.getAttribute("aria-controls")).hidden = tab !== wanted;
    }
    wanted.focus();
    if (chosen.range) setCurrent(null);
  }
  tabs.forEach((tab, position) => {
    tab.addEventListener("click", () => open(tab));
    tab.addEventListener("keydown", (event) => {
      const next = moved(event, position, tabs.length);
      if (next !== null) open(tabs[next]);
    });
  });
}

// The frame has its document once the window has loaded.
addEventListener("load", () => {
  drawPage();
  drawSource();
  document.querySelectorAll("[role=tabpanel]").forEach(wirePanel);
  wireTabs([...document.querySelectorAll("[role=tab]")]);
  byId("stage").addEventListener("keydown", stepThroughBlocks);
  byId("source").addEventListener("click", chooseText);
  byId("styled").addEventListener("change", (event) => setStyled(event.target.checked));
  byId("show-hidden").addEventListener("change", (event) => setHiddenShown(event.target.checked));
  if (data.commands) {
    wireMarking();
    byId("back").hash = location.hash;
    findWords(new URLSearchParams(location.hash.slice(1)).get("search") ?? "");
  }
});
