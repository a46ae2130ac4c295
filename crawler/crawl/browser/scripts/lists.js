// Gathers the rows of a list that holds only those in sight, and leaves blank room for the rest.

const LEAST_ROWS = 3;
// The blank room is in the list itself or so many levels above it, and makes that box so much higher than the rows.
const BOX_LEVELS = 3, ROOMY = 1.5;
// Between two rows there may be this many times the highest one's height. More is rows that were never seen.
const GAP = 2;

// By list: its box, its text when it was last looked at, and its rows from the top.
const lists = new Map();

function rowsOf(list, box) {
  const origin = box.getBoundingClientRect().top - box.scrollTop;
  return [...list.children].flatMap((node) => {
    const { top, left, height } = node.getBoundingClientRect(), text = node.textContent;
    return height && text.trim() ? [{ node, text, left, top: top - origin, bottom: top - origin + height }] : [];
  }).sort((a, b) => a.top - b.top);
}

function findLists(candidates) {
  const lengths = new Map();
  const lengthOf = (node) => lengths.get(node) ?? lengths.set(node, node.textContent.length).get(node);
  for (const list of candidates) {
    const rows = list.childElementCount < LEAST_ROWS || lists.has(list) ? [] : rowsOf(list, list);
    let box = rows.length < LEAST_ROWS ? null : list;
    for (let level = 0; box && box !== document.documentElement && level <= BOX_LEVELS; level++, box = box.parentElement) {
      if (lengthOf(box) > ROOMY * lengthOf(list)) break;
      if (box.scrollHeight > ROOMY * (rows.at(-1).bottom - rows[0].top)) {
        lists.set(list, { box, text: null, rows: [] });
        break;
      }
    }
  }
}

// Note the rows that each list has now, and tell whether any has moved on.
function gatherRows() {
  let hasMoved = false;
  for (const [list, known] of lists) {
    if (!list.isConnected || known.text === list.textContent) continue;
    hasMoved ||= known.text !== null;
    known.text = list.textContent;
    const now = rowsOf(list, known.box), texts = new Set(now.map((row) => row.text));
    // A row that is measured anew has shifted a little, and a placeholder has become its row.
    const isOutside = ({ top, bottom, text }) => !now.length
      || (((top + bottom) / 2 < now[0].top || (top + bottom) / 2 > now.at(-1).bottom) && !texts.has(text));
    const gone = known.rows.filter(isOutside);
    for (const row of now) {
      const holder = inert.createElement("div");
      copy(row.node, holder, false);
      row.twin = holder.firstChild;
    }
    for (const row of gone) row.node = row.twin;
    known.rows = [...gone, ...now].sort((a, b) => a.top - b.top || a.left - b.left);
    if (gone.length) gathered.set(list, known.rows.map((row) => row.node));
    else gathered.delete(list);
  }
  return hasMoved;
}

function lacksRows() {
  return [...gathered.keys()].some((list) => {
    const { rows, box } = lists.get(list);
    const most = GAP * Math.max(...rows.map((row) => row.bottom - row.top));
    return rows.some((row, index) => index && row.top - rows[index - 1].bottom > most)
      || box.scrollHeight - rows.at(-1).bottom > most + innerHeight;
  });
}
