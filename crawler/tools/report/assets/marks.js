
// The marks of all of a folder's pages, by URL: {title, digest, marks, text}. `marks` says "right" or "wrong"
// of some blocks, and `text` is what the page's text should then be. The browser keeps them for all files of a report.

let unstored = null;

function readMarks() {
  try {
    return unstored ?? JSON.parse(localStorage.getItem(`sitemill ${data.commands.folder}`)) ?? {};
  } catch {
    return (unstored = {});
  }
}

function writeMarks(url, page) {
  const pages = { ...readMarks(), [url]: page };
  if (!page) delete pages[url];
  try {
    localStorage.setItem(`sitemill ${data.commands.folder}`, JSON.stringify(pages));
    unstored = null;
  } catch {
    unstored = pages;
  }
  dispatchEvent(new Event("marks"));
}

// teach takes no example without a word.
const hasWords = (page) => /[\p{L}\p{N}]/u.test(page.text);

function saveExamples() {
  const pages = Object.entries(readMarks()).filter(([, page]) => hasWords(page));
  const lines = pages.map(([url, { text }]) => `${JSON.stringify({ url, text })}\n`);
  make("a", { href: URL.createObjectURL(new Blob(lines)), download: "examples.jsonl" }).click();
}

function drawMarks() {
  const pages = Object.entries(readMarks());
  byId("open-marks").textContent = `Marked pages: ${pages.length}`;
  byId("save-marks").disabled = !pages.some(([, page]) => hasWords(page));
  byId("no-marks").hidden = pages.length > 0;
  byId("unstored").hidden = !unstored;
  const items = pages.map(([url, page]) => {
    const wrong = Object.values(page.marks).filter((mark) => mark === "wrong").length;
    const state = wrong ? `${counted(wrong, "block")} wrong` : "right as it is";
    const forget = make("button", { class: "plain", "aria-label": `Forget the marks of ${url}` }, "Forget");
    forget.addEventListener("click", () => {
      writeMarks(url, null);
      byId("close-marks").focus();
    });
    const note = hasWords(page) ? state : "no text is left, so it cannot be an example";
    return make("li", {}, make("div", {}, make("b", {}, page.title || "No title"), make("p", { class: "soft" }, `${url} · ${note}`)), forget);
  });
  byId("marked-pages").replaceChildren(...items);
}

function wireMarks() {
  byId("teach").replaceChildren(snippet(data.commands.teach));
  byId("open-marks").addEventListener("click", () => byId("marks").showModal());
  byId("close-marks").addEventListener("click", () => byId("marks").close());
  byId("save-marks").addEventListener("click", saveExamples);
  // Another tab may have marked a page, or this one before Back was pressed.
  for (const name of ["storage", "pageshow"]) addEventListener(name, () => dispatchEvent(new Event("marks")));
  addEventListener("marks", drawMarks);
  drawMarks();
}
