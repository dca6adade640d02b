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
  let chosen = null; // another word than the one typed is opened only if the reader chooses it
  let wanted = "";

  function choose(place) {
    const options = [...results.children];
    chosen = place === null || !options.length ? null : (place + options.length) % options.length;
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
    const same = found.findIndex(({ entry }) => entry.word.toLowerCase() === text.toLowerCase());
    const status = `“${text}” is not in this report.${found.length ? " Similar words:" : ""}`;
    byId("search-status").textContent = text && same < 0 ? status : "";
    wanted = text;
    setOpen(Boolean(text));
    choose(same < 0 ? null : same);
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
    if (event.key === "ArrowDown") choose((chosen ?? -1) + 1);
    else if (event.key === "ArrowUp") choose((chosen ?? 0) - 1);
    else if (event.key === "Escape") finish();
    else if (event.key === "Enter" && box.value.trim()) {
      if (chosen !== null) results.children[chosen].click();
      else location.hash = addressOf({ word: wanted });
      finish();
    } else return;
    event.preventDefault();
  });
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would swallow the click
  results.addEventListener("click", finish);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event) || event.metaKey || event.ctrlKey !== event.altKey) return;
    event.preventDefault();
    box.focus();
  });
}
