// Small pieces of the page. Text only ever enters it as text nodes.

const integers = new Intl.NumberFormat("en");
const counted = (n, noun) => `${integers.format(n)} ${noun}${n === 1 ? "" : "s"}`;

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Seven colors and six shapes: a pair comes round again only after 42 senses.
const N_COLORS = 7;
const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0z",
  "M-.88-.88H.88V.88H-.88z",
  "M0-1.2L1.15.85H-1.15z",
  "M0-1.25L1.15 0 0 1.25-1.15 0z",
  "M0 1.2L1.15-.85H-1.15z",
  "M-.42-1.15H.42V-.42H1.15V.42H.42V1.15H-.42V.42H-1.15V-.42H-.42z",
];
const colorOf = (order) => `color-${order % N_COLORS}`;
const shapeOf = (order) => SHAPES[order % SHAPES.length];

const symbol = (order) =>
  svg(
    "svg",
    { class: `symbol ${colorOf(order)}`, viewBox: "-1.3 -1.3 2.6 2.6", "aria-hidden": true },
    svg("path", { d: shapeOf(order) }),
  );

/** A word that would be invisible is shown in quotation marks. */
const spelling = (word) => (word.trim() ? word : JSON.stringify(word));
const wordLink = (entry) => html("a", { href: addressOf(entry), dir: "auto" }, spelling(entry.word));
const withCommas = (nodes) => nodes.map((node, i) => [i > 0 && ", ", node]);

function shareBar(entry) {
  if (!entry.examined) return html("span", { class: "bar unknown", role: "img", "aria-label": "Not examined" });
  const parts = entry.senses.map(({ share, order }) => {
    const part = html("span", { class: colorOf(order) });
    part.style.flexGrow = 1000 * share;
    return part;
  });
  const label = `Shares of the senses: ${entry.senses.map(({ share }) => percent(share)).join(", ")}`;
  return html("span", { class: "bar", role: "img", "aria-label": label }, parts);
}

const standingOf = (entry) => (entry.examined ? counted(entry.senses.length, "sense") : "not examined");

const isTyping = (event) => event.target.matches("input, select");

/** Makes a group of buttons act as one choice, and starts it at `value`. */
function offerChoice(group, value, onChoice) {
  const choose = (chosen) => {
    for (const button of group.children) button.ariaPressed = button.value === chosen;
    onChoice(chosen);
  };
  for (const button of group.children) button.addEventListener("click", () => choose(button.value));
  choose(value);
  return group;
}
