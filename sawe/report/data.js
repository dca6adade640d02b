// The words of the report, their details, and their addresses.

const byId = (id) => document.getElementById(id);

const pageIsRead = new Promise((resolve) =>
  document.readyState === "loading" ? document.addEventListener("DOMContentLoaded", resolve) : resolve(),
);

async function unpack(holder) {
  const packed = atob(holder.textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

const entries = await unpack(byId("packed-index"));
const wordsPerBlock = Number(byId("packed-index").dataset.wordsPerBlock);
const packedBlocks = document.getElementsByClassName("packed-block");
const blocks = [];

// Two words can read the same, as the number 7 and the string "7" do; `nth` tells them apart.
const entriesByText = new Map();
entries.forEach((entry, place) => {
  const text = entry.word.toWellFormed();
  if (!entriesByText.has(text)) entriesByText.set(text, []);
  entry.senses.forEach((sense, order) => (sense.order = order));
  Object.assign(entry, { place, nth: entriesByText.get(text).push(entry) });
});

/** All that the report knows of each sense of a word. */
async function sensesOf(entry) {
  const number = Math.floor(entry.place / wordsPerBlock);
  if (number + 1 >= packedBlocks.length) await pageIsRead; // a block is whole once the next has begun
  const block = await (blocks[number] ??= unpack(packedBlocks[number]));
  const related = (word) => (typeof word === "number" ? entries[word] : { word });
  return block[entry.place % wordsPerBlock].map((details, order) => ({
    ...entry.senses[order],
    ...details,
    keywords: details.keywords.map(related),
    neighbors: details.neighbors.map(related),
    lines: details.lines.map(([before, word, after, source, line, x, y]) => ({
      before,
      word,
      after,
      source,
      line,
      cited: line ? `${source}:${line}` : source,
      x,
      y,
    })),
  }));
}

/** "#/bank" for a word, and "#/bank/1" for its sense bank#1. */
function addressOf({ word, nth }, senseNumber) {
  const name = encodeURIComponent(word.toWellFormed()) + (nth > 1 || !word ? `;${nth}` : "");
  return senseNumber === undefined ? `#/${name}` : `#/${name}/${senseNumber}`;
}

/** The inverse of `addressOf`; null for the overview. There is no `entry` for a word outside the report. */
function readAddress(fragment) {
  const [, name, nth, senseNumber] = fragment.match(/^#?\/?(.*?)(?:;(\d+))?(?:\/(\d+))?$/s);
  if (!name && !nth) return null;
  let text = name;
  try {
    text = decodeURIComponent(name);
  } catch {
    // A percent sign typed by hand stands for itself.
  }
  const alike = entriesByText.get(text) ?? entriesByText.get(text.toLowerCase());
  return { text, entry: alike?.[(nth ?? 1) - 1], senseNumber };
}
