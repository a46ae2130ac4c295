
// The marks of all of a folder's pages, by URL: {title, digest, marks, example}. `marks` says "right" or "wrong"
// of some blocks, and `example` is the page's line for teach. The browser keeps them for all files of a report.

let unstored = null;

function readMarks() {
  try {
    return unstored ?? JSON.parse(localStorage.getItem(`sitemill marks ${data.commands.folder}`)) ?? {};
  } catch {
    return (unstored = {});
  }
}

function writeMarks(url, page) {
  const pages = { ...readMarks(), [url]: page };
  if (!page) delete pages[url];
  try {
    localStorage.setItem(`sitemill marks ${data.commands.folder}`, JSON.stringify(pages));
    unstored = null;
  } catch {
    unstored = pages;
  }
  dispatchEvent(new Event("marks"));
}

/** The file is named for what it holds. A browser would not overwrite the last one, and a command would read that. */
function examplesFile() {
  const text = Object.values(readMarks()).map(({ example }) => `${JSON.stringify(example)}\n`).join("");
  const digest = [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619) >>> 0, 2166136261);
  return { text, name: `examples-${digest.toString(16).padStart(8, "0")}.jsonl` };
}

function saveExamples() {
  const { text, name } = examplesFile();
  make("a", { href: URL.createObjectURL(new Blob([text])), download: name }).click();
}

function drawMarks() {
  const pages = Object.entries(readMarks());
  byId("open-marks").textContent = `Marked pages: ${pages.length}`;
  byId("save-marks").disabled = !pages.length;
  byId("teach").replaceChildren(snippet(`${data.commands.teach} ${examplesFile().name}`));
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
    return make("li", {}, make("div", {}, make("b", {}, page.title || "No title"), make("p", { class: "soft" }, `${url} · ${state}`)), forget);
  });
  byId("marked-pages").replaceChildren(...items);
}

function wireMarks() {
  byId("open-marks").addEventListener("click", () => byId("marks").showModal());
  byId("close-marks").addEventListener("click", () => byId("marks").close());
  byId("save-marks").addEventListener("click", saveExamples);
  // Another tab may have marked a page, or this one before Back was pressed.
  for (const name of ["storage", "pageshow"]) addEventListener(name, () => dispatchEvent(new Event("marks")));
  addEventListener("marks", drawMarks);
  drawMarks();
}
