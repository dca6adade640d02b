// The map of a word's uses.

const MAP = { width: 380, height: 330, margin: 20, mostStretch: 3, reach: 22, tapReach: 44 };
const LABEL = { height: 16, letterWidth: 7.4, mostLetters: 16 };

/** From a use to its place in the frame. The narrower axis is stretched, but not so far as to show noise. */
function fitting(uses) {
  const [across, down] = [
    [uses.map((use) => use.x), MAP.width],
    [uses.map((use) => use.y), MAP.height],
  ].map(([values, size]) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, scale: (size - 2 * MAP.margin) / (high - low || 1), size };
  });
  const mostScale = MAP.mostStretch * Math.min(across.scale, down.scale);
  const place = (value, axis) => axis.size / 2 + (value - axis.middle) * Math.min(axis.scale, mostScale);
  return (use) => ({ ...use, x: place(use.x, across), y: place(use.y, down) });
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/** The place near the middle of `own` uses where a label hides nothing; without `x` if there is none. */
function placeLabel(width, own, uses, labels) {
  const middle = { x: median(own.map((use) => use.x)), y: median(own.map((use) => use.y)) };
  const clamp = (value, room, size) => Math.min(Math.max(value, room / 2 + 4), size - room / 2 - 4);
  let best = { cost: Infinity };
  for (let dx = -96; dx <= 96; dx += 8) {
    for (let dy = -64; dy <= 64; dy += 8) {
      const x = clamp(middle.x + dx, width, MAP.width);
      const y = clamp(middle.y + dy, LABEL.height, MAP.height);
      const hides = (other, otherWidth, otherHeight) =>
        2 * Math.abs(other.x - x) < width + otherWidth &&
        2 * Math.abs(other.y - y) < LABEL.height + otherHeight;
      const cost = Math.hypot((x - middle.x) / 2, y - middle.y);
      if (cost >= best.cost || uses.some((use) => hides(use, 14, 12))) continue;
      if (labels.some((label) => hides(label, label.width, LABEL.height))) continue;
      const distance = (use) => Math.hypot(Math.max(Math.abs(use.x - x) - width / 2, 0), use.y - y);
      if (own.includes(uses.reduce((a, b) => (distance(b) < distance(a) ? b : a)))) best = { x, y, width, cost };
    }
  }
  return best;
}

function labelText(sense, isCrowded) {
  const letters = [...(sense.name ?? sense.label.split(", ")[0])];
  const word = letters.slice(0, LABEL.mostLetters).join("") + (letters.length > LABEL.mostLetters ? "…" : "");
  return isCrowded ? `#${sense.number}` : `#${sense.number} ${word}`;
}

/**
 * Draws the uses of `senses`, and gives each sense its `layer` and each line its `point`.
 * `useNear(event)` is the use under the pointer, if any; a quoted one wins when both are close. A click
 * reaches farther, and only quoted ones.
 */
function drawMap(senses) {
  const unplaced = senses.flatMap((sense) => [
    ...sense.points.map(([x, y]) => ({ x, y, sense })),
    ...sense.lines.map((line) => ({ x: line.x, y: line.y, sense, line })),
  ]);
  const uses = unplaced.map(fitting(unplaced));
  const labels = [];
  const isCrowded = senses.length > 8;
  const image = svg("svg", {
    class: "map",
    viewBox: `0 0 ${MAP.width} ${MAP.height}`,
    role: "img",
    "aria-label": `Map of ${counted(uses.length, "use")}, marked by sense`,
  });
  for (const sense of senses) {
    const own = uses.filter((use) => use.sense === sense);
    sense.layer = image.appendChild(svg("g", { class: colorOf(sense.order) }));
    for (const { x, y, line } of own) {
      const size = (line ? 5.2 : 3.4) * (isCrowded ? 0.85 : 1);
      const transform = `translate(${x} ${y}) scale(${size})`;
      const point = svg("path", { class: line ? "quoted" : "", d: shapeOf(sense.order), transform });
      sense.layer.append(point);
      if (line) line.point = point;
    }
    if (!own.length) continue;
    const text = labelText(sense, isCrowded);
    const place = placeLabel(LABEL.letterWidth * text.length, own, uses, labels);
    if (place.x === undefined) continue; // the legend has it
    labels.push(place);
    sense.layer.append(svg("text", { x: place.x, y: place.y }, text));
  }

  function useNear({ clientX, clientY }, isClick) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(image.getScreenCTM().inverse());
    const distance = (use) => Math.hypot(use.x - x, use.y - y) + (use.line ? 0 : isClick ? Infinity : MAP.reach / 2);
    const nearest = uses.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(nearest) < (isClick ? MAP.tapReach : MAP.reach) ? nearest : null;
  }

  return { image, useNear, size: uses.length };
}
