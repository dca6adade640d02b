// Shows what the address names, and gives each step of the history its scroll position back.

const reportTitle = document.title;
const views = ["overview-view", "entry-view", "missing-view", "damaged-view"].map(byId);
const [overviewView, entryView, missingView, damagedView] = views;
const scrollPositions = new Map();
let currentStep = null;
let shownEntry = null;

function showMissing(text) {
  const near = findWords(text).map(({ entry }) => wordLink(entry));
  missingView.querySelector("h1").textContent = text;
  byId("missing-near").replaceChildren(
    html("span", {}, near.length > 0 && ["Near spellings: ", withCommas(near)]),
  );
}

async function route() {
  scrollPositions.set(currentStep, scrollY);
  if (!history.state) history.replaceState(`${performance.timeOrigin + performance.now()}`, "");
  const step = history.state;
  const address = readAddress(location.hash);
  const entry = address?.entry;
  const senses = entry && (await sensesOf(entry).catch(() => null));
  if (step !== history.state) return; // the reader has moved on

  const view = senses ? entryView : entry ? damagedView : address ? missingView : overviewView;
  if (view === entryView && entry !== shownEntry) showEntry(entryView, entry, senses, orderedEntries);
  if (view === missingView) showMissing(address.text);
  [currentStep, shownEntry] = [step, senses && entry];
  for (const each of views) each.hidden = each !== view;
  document.title = address ? `${address.text} · ${reportTitle}` : reportTitle;
  if (document.activeElement !== byId("search-box")) view.querySelector("h1").focus({ preventScroll: true });

  for (const section of entryView.querySelectorAll(".sense")) {
    section.classList.toggle("chosen", section.dataset.number === address?.senseNumber);
  }
  if (scrollPositions.has(step)) scrollTo(0, scrollPositions.get(step));
  else scrollToStart();
}

function scrollToStart() {
  const chosen = entryView.querySelector(".chosen");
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
  if (rel && isPlain && shownEntry && event.target !== byId("search-box")) {
    entryView.querySelector(`[rel=${rel}]`)?.click();
  }
}

history.scrollRestoration = "manual";
startSearch();
startOverview();
addEventListener("click", followAgain);
addEventListener("keydown", stepByArrow);
addEventListener("hashchange", route);
await route();
byId("start-notice").remove();
