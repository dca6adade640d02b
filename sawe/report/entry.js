// The page of one word: its senses, their lines, and the map that ties them together.

const MOST_IN_ONE_COLUMN = 10;
const WORDS_IN_EXCERPT = 12; // to each side, unless the passage ends sooner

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
  const isCut = (text) => text.match(/[\p{L}\p{M}\p{N}]+/gu)?.length >= WORDS_IN_EXCERPT;
  const side = (name, text) =>
    html("span", { class: name }, html("span", { class: isCut(text) ? "cut" : "" }, partsOf(text).map(stress)));
  return html(
    "span",
    { class: "quotation", dir: "auto" },
    side("before", line.before),
    html("mark", {}, line.word),
    side("after", line.after),
  );
}

const citation = (source) => source && html("cite", { title: source }, html("bdi", {}, source));

function lineList(sense, hasOneSource, controlOf) {
  const rows = sense.lines.map((line) => {
    const place = hasOneSource ? line.line && `line ${line.line}` : line.cited;
    const origin = line.home !== sense && html("small", { class: "moved" }, `moved from #${line.home.number}`);
    line.row = html("li", { tabindex: 0 }, quotation(line, sense), citation(place), origin, controlOf(line));
    line.row.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target === line.row) line.row.click();
    });
    line.row.addEventListener("click", ({ target }) => {
      if (getSelection().isCollapsed && !target.closest("label, button")) line.row.classList.toggle("open");
    });
    return line.row;
  });
  return rows.length > 0 && html("ul", { class: "lines" }, rows);
}

function senseSection(entry, senses, sense, hasOneSource, redraw) {
  const key = [html("bdi", {}, entry.word), `#${sense.number}`];
  const label = entry.examined ? sense.label || `Sense ${sense.number}` : (sense.name ?? "All uses, in any sense");
  const share = entry.examined && [html("b", {}, percent(sense.share)), " "];
  const canMove = viewState.isEditing && senses.length > 1;
  sense.section = html(
    "section",
    { class: `sense ${entry.examined ? colorOf(sense.order) : ""}`, "data-number": sense.number },
    html(
      "header",
      {},
      entry.examined && symbol(sense.order),
      html("h2", { tabindex: -1 }, html("bdi", { class: sense.name ? "named" : "" }, label)),
      html("a", { class: "key", href: addressOf(entry, sense.number) }, key),
      html("span", { class: "size" }, share, counted(sense.count, "use")),
    ),
    sense.into && html("p", { class: "notice" }, `To be merged into ${keyOf(entry, sense.into)}.`),
    viewState.isEditing && senseControls(entry, senses, sense, redraw),
    html("dl", {}, relatedRow("Keywords", sense.keywords), relatedRow("Neighbors", sense.neighbors)),
    lineList(sense, hasOneSource, (line) => canMove && lineControl(entry, senses, sense, line, redraw)),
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
    "their share. Large marks are the quoted lines: choose one to read it.";
  const caption = html("figcaption", {}, hint);
  const figure = html("figure", { tabindex: -1 }, image, caption);
  let lit = [];
  let litUse = null;
  let held = null; // a use that was clicked or tapped stays lit when the pointer leaves

  function light(pointed) {
    const use = pointed ?? held;
    const { sense, line } = use ?? {};
    if (sense === litUse?.sense && line === litUse?.line) return;
    for (const node of lit) node.classList.remove("lit");
    lit = [sense && image, sense?.layer, sense?.item, line?.point, line?.row].filter(Boolean);
    for (const node of lit) node.classList.add("lit");
    const quoted =
      line && html("p", { class: colorOf(sense.order) }, quotation(line, sense), citation(line.cited));
    caption.replaceChildren(...(quoted ? [quoted, jump("Go to this line", line.row)] : [hint]));
    litUse = use;
  }

  function jump(text, target) {
    const button = html("button", { class: "jump" }, text);
    button.addEventListener("click", () => {
      target.scrollIntoView({ block: "center" });
      target.focus({ preventScroll: true });
    });
    return button;
  }

  function tie(node, use) {
    node.addEventListener("pointermove", ({ pointerType }) => pointerType === "mouse" && light(use));
    node.addEventListener("focus", () => light(use));
    for (const type of ["pointerleave", "blur"]) node.addEventListener(type, () => light(null));
  }

  for (const sense of senses) {
    tie(sense.item, { sense });
    tie(sense.section.firstChild, { sense });
    for (const line of sense.lines) {
      tie(line.row, { sense, line });
      line.row.addEventListener("click", () => light((held = { sense, line })));
      line.row.append(jump("Show on the map", figure));
    }
  }
  image.addEventListener("pointermove", (event) => event.pointerType === "mouse" && light(useNear(event)));
  image.addEventListener("pointerleave", () => light(null));
  image.addEventListener("click", (event) => {
    light((held = useNear(event, true)));
    // Where the map stands above the lines, going to one would scroll the map away.
    if (getComputedStyle(image.closest("aside")).position === "sticky") held?.line.row.focus();
  });
  return figure;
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
    html("button", { value: "full" }, "Excerpts"),
  );
  return offerChoice(group, viewState.layout, (layout) => (view.dataset.layout = viewState.layout = layout));
}

function editSwitch(redraw) {
  const button = html("button", { id: "edit-switch", "aria-pressed": Boolean(viewState.isEditing) }, "Correct");
  button.addEventListener("click", () => {
    viewState.isEditing = !viewState.isEditing;
    redraw(button.id);
  });
  return button;
}

/** Fills `view`. `order` is the list of words through which the reader steps. */
function showEntry(view, entry, asFound, order, redraw) {
  const senses = corrected(entry, asFound);
  const sources = [...new Set(senses.flatMap((sense) => sense.lines.map((line) => line.source)))];
  const [hasLines, hasOneSource] = [sources.length > 0, sources.length === 1];
  const isSplit = senses.length > 1;
  const sections = senses.map((sense) => senseSection(entry, senses, sense, hasOneSource, redraw));
  const header = entryHeader(entry, order);
  if (hasLines) header.append(layoutChoice(view));
  header.append(editSwitch(redraw));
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
      isSplit && html("aside", {}, hasLines && mapFigure(senses), senseList),
      html("div", { class: "senses" }, sections, credit),
    ),
  ]);
}
