// Finding a word, by a part of it or by a near spelling.

const MOST_RESULTS = 10;
const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase();
const folded = entries.map((entry) => fold(entry.word));

/** Insertions, deletions, changes and swaps of adjacent letters; Infinity if there are over `limit`. */
function editDistance(a, b, limit) {
  if (Math.abs(a.length - b.length) > limit) return Infinity;
  let older = [];
  let old = [];
  for (let j = 0; j <= b.length; j++) old.push(j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap =
        i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2] + 1 : Infinity;
      row.push(Math.min(old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] !== b[j - 1]), swap));
    }
    if (Math.min(...row) > limit) return Infinity;
    [older, old] = [old, row];
  }
  return old[b.length] > limit ? Infinity : old[b.length];
}

const Match = { EXACT: 0, FOLDED: 1, PREFIX: 2, INSIDE: 3 };

/** The best matches, closest and then commonest first. A near spelling ranks after `Match.INSIDE`. */
function findWords(text) {
  const query = fold(text);
  const limit = Math.min(Math.floor(query.length / 3), 2);
  const closeness = (entry, word) => {
    if (word === query) return entry.word === text ? Match.EXACT : Match.FOLDED;
    if (word.includes(query)) return word.startsWith(query) ? Match.PREFIX : Match.INSIDE;
    return Match.INSIDE + editDistance(query, word, limit);
  };
  return entries
    .map((entry) => ({ entry, match: closeness(entry, folded[entry.place]) }))
    .filter(({ match }) => match < Infinity)
    .sort((a, b) => a.match - b.match || b.entry.count - a.entry.count)
    .slice(0, MOST_RESULTS);
}

function startSearch() {
  const [box, popup, results] = ["search-box", "search-popup", "search-results"].map(byId);
  let chosen = 0;

  function choose(place) {
    const options = [...results.children];
    chosen = (place + options.length) % options.length;
    options.forEach((option, i) => (option.ariaSelected = i === chosen));
    box.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
    options[chosen]?.scrollIntoView({ block: "nearest" });
  }

  function setOpen(isOpen) {
    popup.hidden = !isOpen;
    box.ariaExpanded = isOpen;
  }

  function update() {
    const typed = box.value.trim();
    const key = entriesByText.has(typed) ? null : typed.match(/^(.+)#(\d*)$/); // such as bank#1
    const [text, senseNumber] = [key?.[1] ?? typed, key?.[2] || undefined];
    const found = text ? findWords(text) : [];
    const option = ({ entry }, i) =>
      html(
        "a",
        { id: `search-result-${i}`, role: "option", tabindex: -1, href: addressOf(entry, senseNumber) },
        html("bdi", {}, spelling(entry.word)),
        html("small", {}, standingOf(entry)),
        shareBar(entry),
      );
    results.replaceChildren(...found.map(option));
    const status = found.length ? "Not in this report. Near spellings:" : "Not in this report.";
    byId("search-status").textContent = !text || found[0]?.match <= Match.INSIDE ? "" : status;
    setOpen(Boolean(text));
    choose(0);
  }

  function finish() {
    box.value = "";
    box.blur();
  }

  box.addEventListener("input", update);
  box.addEventListener("focus", update);
  box.addEventListener("blur", () => setOpen(false));
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") choose(chosen + 1);
    else if (event.key === "ArrowUp") choose(chosen - 1);
    else if (event.key === "Escape") finish();
    else if (event.key === "Enter" && box.value.trim()) {
      if (results.children.length) results.children[chosen].click();
      else location.hash = addressOf({ word: box.value.trim() });
      finish();
    } else return;
    event.preventDefault();
  });
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would swallow the click
  results.addEventListener("click", finish);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.metaKey || event.ctrlKey !== event.altKey) return;
    event.preventDefault();
    box.focus();
  });
}
