
// Reads the index that search.py wrote. A file is loaded when a search first needs it.

const wordFiles = new Map();
const loadedWords = new Map();

/** The files in list/ call this. */
function addWords(name, [terms, counts, steps]) {
  loadedWords.set(name, { terms: terms.split(" "), counts, steps });
}

function load(file) {
  return new Promise((resolve) => {
    const script = make("script", { src: file, charset: "utf-8" });
    script.onload = script.onerror = resolve;
    // Files are read side by side, and run in order.
    script.async = false;
    document.head.append(script);
  });
}

/** Give the numbers of the pages that have a term, and whether all of the index was there. */
async function pagesWith({ term, open }) {
  const { batch, firstCharacter, firsts } = data.index;
  const fits = (other) => (open ? other.startsWith(term) : other === term);
  const found = { pages: new Set(), whole: true };
  async function read(number, position) {
    const name = `words-${number}-${position}`;
    if (!wordFiles.has(name)) wordFiles.set(name, load(`list/${name}.js`));
    await wordFiles.get(name);
    if (!loadedWords.has(name)) return void (found.whole = false);
    const { terms, counts, steps } = loadedWords.get(name);
    let [at, page] = [0, 0];
    terms.forEach((other, index) => {
      const wanted = fits(other);
      for (const end = at + counts[index]; at < end; at++) {
        page = (page + steps.charCodeAt(at) - firstCharacter) % batch;
        if (wanted) found.pages.add(number * batch + page);
      }
    });
  }
  const reads = firsts.flatMap((own, number) => {
    const start = own.findLastIndex((first) => first <= term);
    return own.map((first, position) => (position === start || fits(first)) && read(number, position));
  });
  await Promise.all(reads);
  return found;
}

/** For each word of a search, give it folded, and a test of whether the page with some number has it in its text. */
function lookUp(search) {
  return Promise.all(
    wordsOf(search).map(async (word) => {
      const found = await Promise.all(termsOf(word).map(pagesWith));
      const isIn = (number) => found.length > 0 && found.every(({ pages }) => pages.has(number));
      return { word, isIn, whole: found.every(({ whole }) => whole) };
    }),
  );
}
