// The table of all words, in the order that the reader chooses.

const ROWS_AT_ONCE = 100;
const SENSES_IN_ROW = 4;
const collator = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  given: (a, b) => a.place - b.place,
  ambiguity: (a, b) => (a.rank ?? Number.MAX_VALUE) - (b.rank ?? Number.MAX_VALUE),
  count: (a, b) => b.count - a.count,
  alphabet: (a, b) => collator.compare(a.word, b.word),
};

let orderedEntries = entries;

function overviewRow(entry) {
  const isSplit = entry.senses.length > 1;
  const labels = entry.senses
    .toSorted((a, b) => b.share - a.share)
    .slice(0, SENSES_IN_ROW)
    .map(({ order, label }) => html("span", {}, isSplit && symbol(order), html("bdi", {}, label)));
  const remark = !entry.examined && html("small", {}, standingOf(entry));
  return html(
    "tr",
    {},
    html("th", { class: "word", scope: "row" }, wordLink(entry)),
    html("td", { class: "shares" }, shareBar(entry)),
    html("td", { class: "labels" }, html("div", {}, labels, remark)),
    html("td", { class: "figure" }, entry.examined ? `${entry.senses.length}` : "?"),
    html("td", { class: "figure" }, integers.format(entry.count)),
    html("td", { class: "figure" }, isSplit && entry.score.toFixed(3)),
  );
}

function startOverview() {
  const [rows, more, orders] = ["overview-rows", "overview-more", "overview-orders"].map(byId);

  function showRows(nRows) {
    rows.append(...orderedEntries.slice(rows.children.length, nRows).map(overviewRow));
    viewState.nRows = nRows;
    const nLeft = entries.length - rows.children.length;
    more.hidden = !nLeft;
    more.textContent = `Show ${Math.min(nLeft, ROWS_AT_ONCE)} more of the other ${integers.format(nLeft)}`;
  }

  more.addEventListener("click", () => {
    const nShown = rows.children.length;
    showRows(nShown + ROWS_AT_ONCE);
    rows.children[nShown].querySelector("a").focus({ preventScroll: true });
  });
  offerChoice(orders, viewState.order ?? orders.firstElementChild.value, (order) => {
    const nRows = order === viewState.order ? viewState.nRows : ROWS_AT_ONCE;
    viewState.order = order;
    orderedEntries = entries.toSorted(ORDERS[order]);
    rows.replaceChildren();
    showRows(nRows);
  });
}
