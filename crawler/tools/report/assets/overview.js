
// Only this many rows are ever drawn, however long the list is.
const SHOWN = 50;
const ORDERS = {
  url: (a, b) => (a.url < b.url ? -1 : a.url > b.url ? 1 : 0),
  short: (a, b) => (a.words ?? Number.MAX_VALUE) - (b.words ?? Number.MAX_VALUE),
  long: (a, b) => (b.words ?? -1) - (a.words ?? -1),
};
const bars = [...document.querySelectorAll("[data-field]")];

const rows = [];
let inspected = new Set();
let loading = true;
// What `lookUp` gave for the search.
let searched = [];
// The search, the order and the filters are kept in the address, so that Back returns to the same list.
let state = new URLSearchParams();

// The files in list/ call these two.

function addRows(json) {
  for (const values of JSON.parse(json)) {
    const [name, url, title, site, status, language, layout, words, confidence, warnings, reason, number, type, form, posts, rights] = values;
    rows.push({ name, url, title, site, status, language, layout, words, confidence, warnings, reason, number, type, form, posts, rights, searchable: null });
  }
}

function addInspected(names) {
  inspected = new Set(names);
}

function matches(row, { field, match }) {
  if (Array.isArray(row[field])) return row[field].includes(match);
  if (field === "posts") return row.posts !== null && parseInt(match) <= row.posts && row.posts <= +match.split("-")[1];
  if (field === "confidence") return row.confidence !== null && Math.min(Math.floor(row.confidence * 10), 9) === +match;
  // The chart of sites counts pages, and not the URLs that were skipped.
  return row[field] === match && (field !== "site" || !row.reason);
}

/** Give what a search looks through besides the text. A URL is found as it is written and as a browser shows it. */
function searchable(row) {
  let shown = "";
  try {
    if (row.url.includes("%")) shown = decodeURI(row.url);
  } catch {
    // Its escapes are not UTF-8.
  }
  return fold(`${row.url} ${shown} ${row.title} ${row.reason} ${row.warnings} ${row.rights}`);
}

async function search() {
  const wanted = state.get("search") ?? "";
  byId("count").textContent = "Searching…";
  const words = await lookUp(wanted);
  // Another letter may have been typed since.
  if (wanted !== (state.get("search") ?? "")) return;
  searched = words;
  draw();
}

function draw() {
  const pressed = bars.filter(({ dataset }) => state.get(dataset.field) === dataset.match);
  const filters = pressed.map((bar) => ({ ...bar.dataset }));
  const onlyInspected = state.has("inspected");
  let found = onlyInspected ? rows.filter((row) => inspected.has(row.name)) : rows.slice();
  for (const filter of filters) found = found.filter((row) => matches(row, filter));
  for (const { word, isIn } of searched) {
    found = found.filter((row) => isIn(row.number) || (row.searchable ??= searchable(row)).includes(word));
  }
  if (Object.hasOwn(ORDERS, state.get("order"))) found.sort(ORDERS[state.get("order")]);
  const last = Math.max(Math.ceil(found.length / SHOWN) - 1, 0);
  const page = Math.min(Math.max(parseInt(state.get("page")) || 0, 0), last);

  // A redraw must not take the focus from a row that is still there.
  const shown = found.slice(page * SHOWN, (page + 1) * SHOWN).map((row) => (row.element ??= drawRow(row)));
  const drawn = byId("rows").children;
  if (shown.length !== drawn.length || shown.some((row, at) => row !== drawn[at])) byId("rows").replaceChildren(...shown);
  // The inspector goes to the words that were searched for, and its link back leads to the same list.
  for (const link of byId("rows").querySelectorAll("a")) link.hash = state;
  for (const bar of bars) bar.setAttribute("aria-pressed", pressed.includes(bar));
  byId("filters").replaceChildren(...pressed.map(drawFilter));
  byId("count").textContent = summary(found);
  byId("place").textContent = `${(page + 1).toLocaleString("en")} of ${(last + 1).toLocaleString("en")}`;
  for (const [id, to] of [["previous", page - 1], ["next", page + 1]]) {
    byId(id).disabled = to < 0 || to > last;
    byId(id).onclick = () => {
      set("page", to);
      byId("list").scrollIntoView();
      byId("rows").querySelector("a, summary")?.focus({ preventScroll: true });
    };
  }
}

function summary(found) {
  const skipped = found.reduce((count, row) => count + Boolean(row.reason), 0);
  const text = counted(found.length - skipped, "page") + (skipped ? ` and ${counted(skipped, "skipped URL")}` : "");
  if (loading) return `${text} so far; the rest of the list is loading`;
  const isWhole = rows.length === data.total && searched.every(({ whole }) => whole);
  return isWhole ? text : `${text}; a part of the list is missing from the report's folder`;
}

function drawRow(row) {
  const title = row.title || (row.reason ? "No record" : "No title");
  const isInspected = inspected.has(row.name);
  const page = make(
    "td",
    { class: "page" },
    isInspected ? make("a", { href: `pages/${row.name}.html`, dir: "auto" }, title) : make("p", { dir: "auto" }, title),
    make("p", { class: "soft" }, row.url),
  );
  if (row.name && !isInspected) {
    const command = `${data.commands.inspect} ${quoted(row.url)}`;
    const hint = make("p", { class: "soft" }, "Run this, and reload the report:");
    page.append(make("details", {}, make("summary", {}, "Inspect"), hint, snippet(command)));
  }
  const isKnown = (value) => value && value !== "none";
  const cell = (name, value, kind = "") => make("td", { "data-name": name, class: kind }, ...(isKnown(value) ? [value] : []));
  const rights = row.rights.filter((said) => said !== "nothing said");
  const traits = [row.type, row.posts && counted(row.posts, "post"), row.form !== "as sent" && row.form, ...rights, row.layout];
  const notes = make("p", {}, row.reason ? `skipped: ${row.reason}` : row.warnings.join(", "));
  return make(
    "tr",
    {},
    cell("confidence", row.confidence?.toFixed(2), "number"),
    page,
    cell("words", row.words?.toLocaleString("en"), "number"),
    cell("language", row.language),
    cell("status", row.status),
    make("td", { class: "notes" }, notes, make("p", { class: "soft" }, traits.filter(isKnown).join(" · "))),
  );
}

function drawFilter(bar) {
  const name = `${bar.dataset.field}: ${bar.textContent}`;
  const button = make("button", { class: "plain", "aria-label": `Remove the filter ${name}` }, `${name} ×`);
  button.addEventListener("click", () => {
    set(bar.dataset.field, "");
    byId("search").focus();
  });
  return button;
}

function set(name, value) {
  state.delete("page");
  if (value) state.set(name, value);
  else state.delete(name);
  if (name === "search") search();
  else draw();
  history.replaceState(null, "", `#${state}`);
}

/** A chart is one stop for Tab, and the arrow keys go through its bars. */
function wireChart(chart) {
  const own = [...chart.querySelectorAll("button, a")];
  own.forEach((bar, position) => {
    const { field, match } = bar.dataset;
    bar.tabIndex = position ? -1 : 0;
    bar.addEventListener("click", () => {
      if (!field) return;
      set(field, state.get(field) === match ? "" : match);
      byId("count").scrollIntoView({ block: "nearest" });
    });
    bar.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      own[position + step]?.focus();
    });
  });
}

function readAddress() {
  state = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  for (const id of ["search", "order"]) byId(id).value = state.get(id) ?? "";
  byId("inspected").checked = state.has("inspected");
  return search();
}

async function start() {
  wireMarks();
  document.querySelectorAll(".chart").forEach(wireChart);
  for (const id of ["search", "order"]) byId(id).addEventListener("input", () => set(id, byId(id).value));
  byId("inspected").addEventListener("change", (event) => set("inspected", event.target.checked ? "1" : ""));
  // The example of a layout is a link to its row, if it has no inspector.
  addEventListener("hashchange", () => location.hash.includes("=") && readAddress().then(() => byId("search").focus()));
  await Promise.all([load("list/inspected.js"), readAddress()]);
  addRows(data.rows);
  if (data.parts.length) {
    draw();
    await new Promise((resolve) => setTimeout(resolve));
    await Promise.all(data.parts.map(load));
  }
  loading = false;
  draw();
}

start();
