// The page of one word: its senses, their lines, and the map that ties them together.

const MOST_IN_ONE_COLUMN = 10;
let lineLayout = "aligned";

function relatedRow(name, words) {
  const shown = (other) => ("place" in other ? wordLink(other) : html("bdi", {}, spelling(other.word)));
  return words.length > 0 && [html("dt", {}, name), html("dd", {}, withCommas(words.map(shown)))];
}

/** A line as three cells, with the sense's keywords in bold. */
function quotation(line, sense) {
  const keywords = new Set(sense.keywords.map(({ word }) => word.toLowerCase()));
  const stress = (part) => (keywords.has(part.toLowerCase()) ? html("b", {}, part) : part);
  const partsOf = (text) =>
    text
      .replace(/[\t-\r ]+/g, " ")
      .split(/([\p{L}\p{M}\p{N}]+)/u)
      .filter(Boolean);
  const side = (name, text) => html("span", { class: name }, html("span", {}, partsOf(text).map(stress)));
  return html(
    "span",
    { class: "quotation", dir: "auto" },
    side("before", line.before),
    html("mark", {}, line.word),
    side("after", line.after),
  );
}

const citation = (source) => source && html("cite", { title: source }, html("bdi", {}, source));

function lineList(sense, hasOneSource) {
  for (const line of sense.lines) {
    line.row = html("li", { tabindex: 0 }, quotation(line, sense), !hasOneSource && citation(line.cited));
    line.row.addEventListener("keydown", ({ key }) => key === "Enter" && line.row.click());
    line.row.addEventListener("click", () => getSelection().isCollapsed && line.row.classList.toggle("open"));
  }
  return (
    sense.lines.length > 0 &&
    html(
      "ul",
      { class: "lines" },
      sense.lines.map((line) => line.row),
    )
  );
}

function senseSection(entry, sense, hasOneSource) {
  const key = [html("bdi", {}, entry.word), `#${sense.number}`];
  sense.section = html(
    "section",
    { class: `sense ${colorOf(sense.order)}`, "data-number": sense.number },
    html(
      "header",
      {},
      symbol(sense.order),
      html(
        "h2",
        {},
        html("bdi", { class: sense.name ? "named" : "" }, sense.label || `Sense ${sense.number}`),
      ),
      html("a", { class: "key", href: addressOf(entry, sense.number) }, key),
      html("span", { class: "size" }, html("b", {}, percent(sense.share)), " ", counted(sense.count, "use")),
    ),
    html("dl", {}, relatedRow("Keywords", sense.keywords), relatedRow("Neighbors", sense.neighbors)),
    lineList(sense, hasOneSource),
  );
  return sense.section;
}

function legend(entry, senses) {
  for (const sense of senses) {
    sense.item = html(
      "a",
      { href: addressOf(entry, sense.number) },
      symbol(sense.order),
      html("small", {}, `#${sense.number}`),
      html("bdi", {}, sense.label),
      html("small", {}, percent(sense.share)),
    );
  }
  const attributes = {
    class: senses.length > MOST_IN_ONE_COLUMN ? "legend crowded" : "legend",
    "aria-label": "Senses",
  };
  return html(
    "nav",
    attributes,
    senses.map((sense) => sense.item),
  );
}

/** The map, and the events by which a point, its line and its sense light up together. */
function mapFigure(senses) {
  const { image, useNear, size } = drawMap(senses);
  const hint =
    `A sample of ${counted(size, "use")}, placed by how well each fits each sense; rare senses get more than ` +
    "their share. Large marks are the quoted lines: point at one to read it.";
  const caption = html("figcaption", {}, hint);
  let lit = [];

  function light(use) {
    const { sense, line } = use ?? {};
    for (const node of lit) node.classList.remove("lit");
    lit = [sense && image, sense?.layer, sense?.item, line?.point, line?.row].filter(Boolean);
    for (const node of lit) node.classList.add("lit");
    const quoted =
      line && html("p", { class: colorOf(sense.order) }, quotation(line, sense), citation(line.cited));
    caption.replaceChildren(quoted ?? hint);
  }

  function tie(node, use) {
    for (const type of ["pointerenter", "focus"]) node.addEventListener(type, () => light(use));
    for (const type of ["mouseleave", "blur"]) node.addEventListener(type, () => light(null));
  }

  for (const sense of senses) {
    tie(sense.item, { sense });
    tie(sense.section.firstChild, { sense });
    for (const line of sense.lines) tie(line.row, { sense, line });
  }
  image.addEventListener("mousemove", (event) => light(useNear(event)));
  image.addEventListener("mouseleave", () => light(null));
  image.addEventListener("click", (event) => {
    // Where the map stands above the lines, going to one would scroll the map away.
    if (getComputedStyle(image.closest("aside")).position === "sticky") useNear(event)?.line?.row.focus();
  });
  return html("figure", {}, image, caption);
}

function entryHeader(entry, order) {
  const facts = `${standingOf(entry)} · ${counted(entry.count, "use")}`;
  const rank = `rank ${integers.format(entry.rank)} of ${integers.format(byId("entry-view").dataset.splitWords)}`;
  const ambiguity = entry.rank && [` · ambiguity ${entry.score.toFixed(3)}`, html("span", {}, `, ${rank}`)];
  const step = (rel, other) =>
    other && html("a", { rel, href: addressOf(other) }, html("bdi", {}, spelling(other.word)));
  const place = order.indexOf(entry);
  return html(
    "header",
    { class: "headword" },
    html("h1", { tabindex: -1, dir: "auto" }, spelling(entry.word)),
    html("p", {}, facts, ambiguity),
    html(
      "nav",
      { "aria-label": "Adjacent words" },
      step("prev", order[place - 1]),
      step("next", order[place + 1]),
    ),
  );
}

function layoutChoice(view) {
  const group = html(
    "div",
    { class: "choices layouts", role: "group", "aria-label": "Layout of the lines" },
    html("button", { value: "aligned" }, "Concordance"),
    html("button", { value: "full" }, "Full lines"),
  );
  return offerChoice(group, lineLayout, (layout) => (view.dataset.layout = lineLayout = layout));
}

/** Fills `view`. `order` is the list of words through which the reader steps. */
function showEntry(view, entry, senses, order) {
  const sources = [...new Set(senses.flatMap((sense) => sense.lines.map((line) => line.source)))];
  const [hasLines, hasOneSource] = [sources.length > 0, sources.length === 1];
  const isSplit = senses.length > 1;
  const sections = senses.map((sense) => senseSection(entry, sense, hasOneSource));
  const header = entryHeader(entry, order);
  if (hasLines) header.append(layoutChoice(view));
  const notes = [
    entry.note && `${entry.note[0].toUpperCase()}${entry.note.slice(1)}.`,
    !hasLines && "The model has no example lines for this word, and so no map.",
  ];
  const credit = hasOneSource && sources[0] && html("cite", {}, "Quoted from ", html("bdi", {}, sources[0]));
  const senseList = isSplit && legend(entry, senses);
  view.replaceChildren();
  filled(view, {}, [
    header,
    shareBar(entry),
    notes.map((note) => note && html("p", { class: "notice" }, note)),
    html(
      "div",
      { class: isSplit ? "columns" : "" },
      isSplit && html("aside", {}, senseList, hasLines && mapFigure(senses)),
      html("div", { class: "senses" }, sections, credit),
    ),
  ]);
}
