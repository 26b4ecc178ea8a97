// Draws a confusion network: a row of nodes, with the competing words as arcs between them.

import { svg } from "../dom.js";
import { percent, text } from "../texts.js";
import { systemName } from "../warnings.js";

const [ROW, BOX_HEIGHT, MARGIN, GAP] = [44, 36, 8, 13];
const [MOST_ARCS, LEAST_SHARE] = [4, 0.04];

// The likelier arcs of a slot, and always the chosen one.
function shownArcs(slot) {
  const votes = slot.arcs.map((arc) => Object.values(arc.votes).reduce((a, b) => a + b, 0));
  const total = votes.reduce((a, b) => a + b, 0);
  return slot.arcs
    .map((arc, index) => ({ ...arc, share: votes[index] / total, chosen: index === slot.chosen }))
    .filter((arc, index) => arc.chosen || (index < MOST_ARCS && arc.share >= LEAST_SHARE));
}

function drawArc(arc, left, width, row) {
  const [top, middle] = [MARGIN + BOX_HEIGHT / 2, left + GAP + width / 2];
  const y = top + row * ROW;
  const inward = `M${left} ${top}C${left + GAP} ${top} ${left} ${y} ${left + GAP} ${y}`;
  const right = left + width + 2 * GAP;
  const outward = `H${right - GAP}C${right} ${y} ${right - GAP} ${top} ${right} ${top}`;
  const votes = Object.entries(arc.votes).map(([name, vote]) => `${systemName(name)} ${percent(vote)}`);
  return svg(
    "g",
    { class: arc.chosen ? "chosen" : "" },
    svg("title", {}, `${arc.text || text("explain.noWord")}: ${votes.join(", ")}`),
    svg("path", { d: inward + outward, "stroke-width": 1 + 2.5 * arc.share }),
    svg("rect", { x: left + GAP, y: y - BOX_HEIGHT / 2, width, height: BOX_HEIGHT, rx: 6 }),
    svg("text", { x: middle, y: y - 1 }, arc.text || "ε"),
    svg("text", { x: middle, y: y + 13, class: "share" }, percent(arc.share)),
  );
}

export function drawNetwork(network) {
  const slots = network.slots.map(shownArcs).filter((arcs) => arcs.some((arc) => arc.text));
  const node = (x) => svg("circle", { cx: x, cy: MARGIN + BOX_HEIGHT / 2, r: 3.5 });
  const [arcs, nodes] = [[], [node(MARGIN)]];
  let left = MARGIN;
  for (const slot of slots) {
    const width = Math.max(36, ...slot.map((arc) => 10 * arc.text.length + 14));
    arcs.push(slot.map((arc, row) => drawArc(arc, left, width, row)));
    left += width + 2 * GAP;
    nodes.push(node(left));
  }
  const height = MARGIN + ROW * Math.max(1, ...slots.map((slot) => slot.length));
  const size = { width: left + MARGIN, height };
  return svg("svg", { class: "network", role: "img", "data-label": "explain.network", ...size }, arcs, nodes);
}
