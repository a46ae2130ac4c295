
// Does as core/folding.py and search.py do, so that a search has the same terms as the index.

const folds = new Map();

function foldCharacter(character) {
  if (!folds.has(character)) {
    const parts = Array.from(character.normalize("NFKD").toLowerCase().normalize("NFKD"));
    folds.set(character, parts.map((part) => data.folding.changed[part] ?? part).join(""));
  }
  return folds.get(character);
}

/** Drop quotes, case and accents. */
const fold = (text) => text.toLowerCase().replace(/[^\s -~]|["'`]/gu, foldCharacter);

/** A lone "&" or "," is in no index, so among words it is passed over. */
function wordsOf(search) {
  const all = fold(search).split(/\s+/).filter(Boolean);
  const words = all.filter((word) => termsOf(word).length);
  return words.length ? words : all;
}

/** Give the terms that a page must have for a folded word. Where `open`, it is enough that one starts so. */
function termsOf(word) {
  const { unspaced, termLength } = data.folding;
  const runs = word.replace(/[^\p{L}\p{M}\p{N}]/gu, " ").matchAll(new RegExp(`([${unspaced}]+)|[^ ${unspaced}]+`, "gu"));
  return [...runs].flatMap(([run, isUnspaced]) => {
    const letters = Array.from(run);
    // Too many words start with one or two letters.
    if (!isUnspaced) return [{ term: letters.slice(0, termLength).join(""), open: letters.length > 2 }];
    if (letters.length === 1) return [{ term: run, open: true }];
    return letters.slice(1).map((letter, at) => ({ term: letters[at] + letter, open: false }));
  });
}
