// Shows what the address names, and gives each step of the history its scroll position and focus back.

const reportTitle = document.title;
const views = ["overview-view", "entry-view", "missing-view", "damaged-view"].map(byId);
const [overviewView, entryView, missingView, damagedView] = views;
let currentStep = null;
let shownEntry = null;
let redrawEntry = () => {};

function showMissing(text) {
  const near = findWords(text).map(({ entry }) => wordLink(entry));
  missingView.querySelector("h1").textContent = text;
  byId("missing-near").replaceChildren(
    html("span", {}, near.length > 0 && ["Similar words: ", withCommas(near)]),
  );
}

const visibleLinks = () => [...document.querySelectorAll("main > :not([hidden]) a")];

function rememberStep(position) {
  if (currentStep) viewState.steps[currentStep] = [position, visibleLinks().indexOf(document.activeElement)];
  viewState.save();
}

async function route() {
  rememberStep(scrollY);
  if (!history.state) history.replaceState(`${performance.timeOrigin + performance.now()}`, "");
  const step = history.state;
  const address = readAddress(location.hash);
  const entry = address?.entry;
  const senses = entry && (await sensesOf(entry).catch(() => null));
  if (step !== history.state) return; // the reader has moved on

  const view = senses ? entryView : entry ? damagedView : address ? missingView : overviewView;
  if (view === entryView) {
    redrawEntry = (focusId) => {
      showEntry(entryView, entry, senses, orderedEntries, (id) => redrawEntry(id));
      markChosen(address);
      byId(focusId)?.focus();
    };
    if (entry === shownEntry) markChosen(address);
    else redrawEntry();
  }
  if (view === missingView) showMissing(address.text);
  [currentStep, shownEntry] = [step, senses && entry];
  for (const each of views) each.hidden = each !== view;
  byId("start-notice")?.remove();
  document.title = address ? `${address.text} · ${reportTitle}` : reportTitle;

  const [position, link] = viewState.steps[step] ?? [];
  const start = visibleLinks()[link] ?? view.querySelector(".chosen h2") ?? view.querySelector("h1");
  if (document.activeElement !== byId("search-box")) start.focus({ preventScroll: true });
  if (position === undefined) scrollToStart();
  else scrollTo(0, position);
}

function markChosen({ entry, senseNumber }) {
  for (const section of entryView.querySelectorAll(".sense")) {
    section.classList.toggle("chosen", section.dataset.number === senseNumber);
  }
  byId("no-such-sense")?.remove();
  if (senseNumber === undefined || entryView.querySelector(".chosen")) return;
  const keys = entry.senses.map((sense) => keyOf(entry, sense)).join(", ");
  const text = `There is no sense ${entry.word}#${senseNumber}. This word has ${keys}.`;
  entryView.firstChild.after(html("p", { id: "no-such-sense", class: "notice", role: "alert" }, text));
}

function scrollToStart() {
  const chosen = !entryView.hidden && entryView.querySelector(".chosen");
  if (chosen) chosen.scrollIntoView();
  else scrollTo(0, 0);
}

/** A link to the present address changes nothing, so the browser would not report it. */
function followAgain(event) {
  if (event.target.closest("a")?.hash !== location.hash || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  scrollToStart();
}

function stepByArrow(event) {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (rel && isPlain && shownEntry && !isTyping(event)) {
    entryView.querySelector(`[rel=${rel}]`)?.click();
  }
}

history.scrollRestoration = "manual";
startSearch();
startOverview();
startEdits(() => redrawEntry());
let lastScroll = 0; // as a page is left, the browser may already have shifted it
addEventListener("scroll", () => (lastScroll = scrollY));
addEventListener("pagehide", () => rememberStep(lastScroll));
addEventListener("click", followAgain);
addEventListener("keydown", stepByArrow);
addEventListener("hashchange", route);
await route();
