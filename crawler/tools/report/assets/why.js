
// The inspector's pane that explains what was chosen, takes marks, and offers rules.

// So many characters of the source are shown on either side of a declared value.
const AROUND_VALUE = 90;
// The learned engine keeps a block with this share of the page's best score. One that has less needs another reason.
const LOW_SCORE = 0.45;

const soft = (...children) => make("p", { class: "soft" }, ...children);
const isKept = (block) => block.kind === "content";

function explain(index, count) {
  const block = data.blocks[index];
  byId("evidence").textContent = block ? evidence(block).join(" · ") : "";
  byId("why").scrollTop = 0;
  if (!block) return byId("why").replaceChildren(make("p", {}, "This is in the source, but is no text of the page."));
  const verdict = make(
    "p",
    { class: "verdict", "data-kind": block.kind },
    make("span", { class: "mark", "aria-hidden": "true" }, data.kinds[block.kind].mark),
    make("b", {}, `${isKept(block) ? "Kept" : "Not in the text"}${count > 1 ? ` (the first of ${count} blocks)` : ""}.`),
    ` ${reasonFor(block)}`,
  );
  byId("why").replaceChildren(verdict, ...corrections(index));
  showMarks();
}

function reasonFor({ reason, score }) {
  if (reason !== "content" || score === null || score >= LOW_SCORE) return data.reasons[reason]?.why ?? reason;
  const best = data.blocks.reduce((best, block) => (block.reason === "content" ? Math.max(best, block.score) : best), 0);
  return data.reasons[score >= LOW_SCORE * best ? "best-there-is" : "belongs"].why;
}

function evidence({ tag, kind, score, marked, links }) {
  const signs = [`<${tag}>`];
  if (score !== null && kind !== "hidden") signs.push(`content score ${score.toFixed(2)}`);
  signs.push(data.siblings ? `template in ${marked} of ${counted(data.siblings, "sibling")}` : "no siblings");
  if (links) signs.push(`${Math.round(100 * links)}% links`);
  return signs;
}

/** Say where a value of the metadata stands. That comes before the verdict, if it is in a block. */
function explainOrigin(origin, [start, end], isInBlock) {
  const { slice } = slicer(data.source);
  const [before, after] = [slice(Math.max(start - AROUND_VALUE, 0), start), slice(end, end + AROUND_VALUE)];
  const lines = make("pre", {}, `…${before}`, make("mark", {}, slice(start, end)), `${after}…`);
  if (!isInBlock) byId("why").replaceChildren();
  byId("why").prepend(make("p", {}, make("b", {}, `From ${origin}.`)), make("div", { class: "snippet" }, lines));
}

function corrections(index) {
  if (!data.commands) return [soft("To correct this, crawl the site and open its report. That tries each rule on all pages first.")];
  if (!data.offers) return [soft("Rules and marks are for web pages that a content step has judged.")];
  if (data.offers.settled.includes(index)) {
    return data.blocks[index].kind === "headline" ? [] : [soft("The profile's own options decide this, so no rule of a layout would.")];
  }
  // The record may have another verdict than the one that the offers would turn.
  const option = isKept(data.blocks[index]) ? "drop" : "keep";
  const offers = data.offers.by_block[index].map((number) => data.offers.rules[number]).filter((offer) => offer.option === option);
  // A rule by name mends the most, so it comes first.
  offers.sort((a, b) => Boolean(a.harm) - Boolean(b.harm) || a.worded - b.worded);
  return [...(canMark(index) ? [drawMarking(index, offers)] : []), ...offers.map(drawOffer), ...(offers.length ? drawTryingAll() : [])];
}

// Offers

function drawOffer(offer) {
  const { layout, size, tried, words, profile, table } = data.offers;
  const what = offer.worded ? "this text" : make("code", {}, offer.selector);
  const share = words && offer.words >= words / 1000 ? ` (${((100 * offer.words) / words).toFixed(1)}% of all)` : "";
  const pages = tried < size ? `a sample of ${tried.toLocaleString("en")} of the site's ${counted(size, "page")}` : `the site's ${counted(size, "page")}`;
  const verb = offer.option === "drop" ? "remove" : "add";
  const effect = `${counted(offer.words, "word")}${share} on ${offer.pages.toLocaleString("en")} of ${pages}`;
  const examples = offer.examples.map(([url, count, text]) =>
    make("li", {}, make("q", { dir: "auto" }, text), soft(`${url} · ${counted(count, "word")}`)),
  );
  if (offer.harm) {
    const harm = make("p", {}, `It would ${verb} ${effect}. ${data.harms[offer.harm]}`);
    return make("section", { class: "offer withheld" }, make("h3", {}, `No rule is offered to ${offer.option} `, what), harm);
  }
  const lines = make(
    "details",
    {},
    make("summary", {}, "Take this rule"),
    soft(`Save this profile as ${data.commands.profile}. If you have begun it already, add only the last table.`),
    snippet(`${profile}\n${table}\n${offer.line}`),
    soft("Then extract the pages again, and see what changed:"),
    snippet(data.commands.apply),
  );
  const heading = make("h3", {}, `A rule to ${offer.option} `, what, ` in the layout ${layout}`);
  return make("section", { class: "offer" }, heading, make("p", { class: "effect" }, `It ${verb}s ${effect}.`), make("ul", {}, ...examples), lines);
}

function drawTryingAll() {
  const { size, tried } = data.offers;
  const command = `${data.commands.inspect} ${quoted(data.url)} --try-on ${size}`;
  return tried < size ? [soft("To try these on all pages, run this and reload:"), snippet(command)] : [];
}

// Marks

const canMark = (index) => Boolean(data.offers && data.blocks[index]) && !data.blocks[index].hidden && !data.offers.settled.includes(index);

function ownMarks() {
  const page = data.commands && readMarks()[data.url];
  return page?.digest === data.digest ? page.marks : {};
}

/** Give some blocks a mark, or take it away if they all have it. */
function toggleMark(blocks, mark) {
  const marks = { ...ownMarks() };
  const had = blocks.every((index) => marks[index] === mark);
  for (const index of blocks) {
    if (had) delete marks[index];
    else marks[index] = mark;
  }
  const text = data.blocks.filter((block, index) => isKept(block) !== (marks[index] === "wrong")).map((block) => block.text);
  const named = Object.entries(marks).map(([index, mark]) => {
    const block = data.blocks[index];
    return { text: block.text, source: block.source, keep: isKept(block) === (mark === "right") };
  });
  const page = { title: data.title, digest: data.digest, marks, example: { url: data.url, text: text.join("\n\n"), marks: named } };
  writeMarks(data.url, Object.keys(marks).length ? page : null);
}

function drawMarking(index, offers) {
  function button(blocks, mark, ...label) {
    const element = make("button", { class: "plain", "data-blocks": blocks.join(" "), "data-marks": mark }, ...label);
    element.addEventListener("click", () => toggleMark(blocks, mark));
    return element;
  }
  const buttons = [button([index], "right", "Right"), button([index], "wrong", `Wrong: ${isKept(data.blocks[index]) ? "drop" : "keep"} it`)];
  const part = offers.find((offer) => !offer.worded);
  const blocks = part?.blocks.filter(canMark) ?? [];
  if (blocks.length > 1) buttons.push(button(blocks, "wrong", `Wrong: all ${blocks.length} in `, make("code", {}, part.selector)));
  return make("div", { class: "marking", role: "group", "aria-label": "Mark the verdict" }, ...buttons);
}

function showMarks() {
  const marks = ownMarks();
  for (const button of byId("why").querySelectorAll("[data-marks]")) {
    button.setAttribute("aria-pressed", button.dataset.blocks.split(" ").every((index) => marks[index] === button.dataset.marks));
  }
  const rows = [...byId("blocks").querySelectorAll("[data-block]")].map((element) => ({ element, block: element.dataset.block }));
  const lastTexts = new Map(pageTexts.map((text) => [text.block, text]));
  for (const { element, block } of [...lastTexts.values(), ...rows]) {
    if (marks[block]) element.dataset.marked = marks[block];
    else delete element.dataset.marked;
  }
}

function markByKey(event) {
  const mark = { r: "right", w: "wrong" }[event.key];
  const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
  if (mark && isPlain && canMark(chosen.block) && !byId("marks").open) toggleMark([chosen.block], mark);
}

function wireMarking() {
  wireMarks();
  const earlier = readMarks()[data.url];
  if (earlier && earlier.digest !== data.digest) {
    writeMarks(data.url, null);
    document.querySelector("main").before(make("p", { class: "notice" }, "The page has changed since it was marked, so its marks are gone."));
  }
  addEventListener("marks", showMarks);
  for (const page of [document, frame.contentDocument]) page.addEventListener("keydown", markByKey);
  showMarks();
}
