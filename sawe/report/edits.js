// The reader's corrections, and the file from which `sawe correct` applies them.

// By the place of a word, and then the order of a sense. They refer to lines, and so store no corpus text.
const edits = remembered("localStorage", "edits", { words: {}, isSaved: true });
const editsOf = (entry) => (edits.words[entry.place] ??= { names: {}, merges: {}, moves: {} });
const keyOf = (entry, sense) => `${entry.word}#${sense.number}`;

/** `senses` as the corrections leave them: with new names, an `into` if merged, and lines moved. */
function corrected(entry, senses) {
  const { names, merges, moves } = editsOf(entry);
  const shown = senses.map((sense) => {
    const name = names[sense.order] === undefined ? sense.name : names[sense.order];
    const keywords = sense.keywords.slice(0, 3).map(({ word }) => word);
    return { ...sense, name, givenName: sense.name, label: name ?? keywords.join(", "), lines: [] };
  });
  for (const { order, lines } of senses) {
    shown[order].into = shown[merges[order]];
    lines.forEach((line, nth) => {
      const id = `${order}.${nth}`;
      shown[moves[id] ?? order].lines.push({ ...line, id, home: shown[order] });
    });
  }
  return shown;
}

/** Sets a correction, or drops it if `value` is what the model has. */
function note(corrections, key, value, original) {
  if (value === original) delete corrections[key];
  else corrections[key] = value;
  edits.isSaved = false;
  edits.save();
  showEditBar();
}

function senseChoice(id, label, options, chosen, onChoice) {
  const select = html(
    "select",
    { id },
    options.map(([order, text]) => html("option", { value: order }, text)),
  );
  select.value = chosen;
  select.addEventListener("change", () => onChoice(Number(select.value)));
  return html("label", {}, label, select);
}

const asOption = (sense) => [sense.order, `#${sense.number} ${sense.label}`];

/** A box for the name and a choice of the sense to join. `redraw(id)` shows the word again, with that in focus. */
function senseControls(entry, senses, sense, redraw) {
  const { names, merges } = editsOf(entry);
  const box = html("input", { id: `name-${sense.order}`, dir: "auto", maxlength: 200, autocomplete: "off" });
  const problem = html("p", { class: "problem", role: "alert" });
  box.value = sense.name ?? "";
  box.disabled = Boolean(sense.into);
  // The page is not drawn again here, since that would swallow the click that left the box.
  box.addEventListener("change", () => {
    const name = box.value.trim() || null;
    const isTaken = name && senses.some((other) => other !== sense && other.name === name);
    const isUnfit = name && /^\p{N}+$|#/u.test(name);
    problem.textContent = isTaken ? "Another sense has this name." : "";
    if (isUnfit) problem.textContent = "A name cannot be a number or hold “#”.";
    if (isTaken || isUnfit) return;
    note(names, sense.order, name, sense.givenName);
    const { label } = corrected(entry, senses.map((each) => ({ ...each, lines: [] })))[sense.order];
    Object.assign(sense, { name, label: name ?? label });
    showLabel(sense);
  });
  const id = `merge-${sense.order}`;
  const others = senses.filter((other) => other !== sense && !other.into);
  const options = [[sense.order, "no other sense"], ...others.map(asOption)];
  const merge = senseChoice(id, "Merge into", options, sense.into?.order ?? sense.order, (into) => {
    for (const order in merges) if (merges[order] === sense.order) merges[order] = into;
    note(merges, sense.order, into, sense.order);
    redraw(id);
  });
  return html("div", { class: "controls" }, html("label", {}, "Name", box), others.length > 0 && merge, problem);
}

function showLabel(sense) {
  const heading = sense.section.querySelector("h2 bdi");
  heading.textContent = sense.label;
  heading.classList.toggle("named", Boolean(sense.name));
  if (sense.item) sense.item.querySelector("bdi").textContent = sense.label;
  for (const option of byId("entry-view").querySelectorAll(`option[value="${sense.order}"]`)) {
    if (option.text.startsWith("#")) option.text = asOption(sense)[1];
  }
}

function lineControl(entry, senses, sense, line, redraw) {
  const id = `move-${line.id}`;
  const choice = senseChoice(id, "Belongs to", senses.map(asOption), sense.order, (to) => {
    note(editsOf(entry).moves, line.id, to, line.home.order);
    redraw(id);
  });
  return html("div", { class: "controls" }, choice);
}

const countOf = (kind) => Object.values(edits.words).reduce((n, own) => n + Object.keys(own[kind]).length, 0);

function showEditBar() {
  const nEdits = countOf("names") + countOf("merges") + countOf("moves");
  byId("edit-bar").hidden = !nEdits;
  byId("edit-count").textContent = `${counted(nEdits, "correction")}${edits.isSaved ? ", saved" : ""}`;
  byId("edit-command").hidden = !edits.isSaved;
  byId("edit-corpus").hidden = !countOf("moves");
}

/** Old names go before merges and new names, so that none is ever taken. */
async function correctionsFile() {
  const file = { format: "sawe corrections 1", senses: {}, edits: [] };
  for (const [place, { names, merges, moves }] of Object.entries(edits.words)) {
    if (!Object.keys({ ...names, ...merges, ...moves }).length) continue;
    const senses = await sensesOf(entries[place]);
    const key = (order) => keyOf(entries[place], senses[order]);
    for (const sense of senses) file.senses[key(sense.order)] = sense.mark;
    for (const [id, to] of Object.entries(moves)) {
      const [order, nth] = id.split(".");
      const { before: left, word, after: right } = senses[order].lines[nth];
      file.edits.push({ action: "move", to: key(to), left, word, right });
    }
    const named = (order, name) => file.edits.push({ action: "name", key: key(order), name });
    for (const order in names) if (senses[order].name) named(order, null);
    for (const order in merges) file.edits.push({ action: "merge", key: key(order), into: key(merges[order]) });
    for (const order in names) if (names[order] && !(order in merges)) named(order, names[order]);
  }
  return JSON.stringify(file, null, 1);
}

function startEdits(redraw) {
  byId("edit-save").addEventListener("click", async () => {
    const href = URL.createObjectURL(new Blob([await correctionsFile()], { type: "application/json" }));
    html("a", { href, download: "corrections.json" }).click();
    edits.isSaved = true;
    edits.save();
    showEditBar();
  });
  byId("edit-discard").addEventListener("click", () => {
    if (!confirm("Discard all corrections made on this page?")) return;
    edits.words = {};
    edits.save();
    showEditBar();
    redraw();
  });
  showEditBar();
}
