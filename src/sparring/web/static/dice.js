// Draws dice on the board.

import { animate, svg } from "./dom.js";

const SIZE = 54;
const SPREAD = 14;
/** Each of these stands for two opposite pips. An odd face also has the middle one. */
const PAIRS = [[1, -1], [1, 1], [1, 0]];

function face(value, body, ink) {
  const pairs = PAIRS.slice(0, value >> 1).flatMap(([x, y]) => [[x, y], [-x, -y]]);
  const pips = value % 2 ? [...pairs, [0, 0]] : pairs;
  const square = { x: -SIZE / 2, y: -SIZE / 2, width: SIZE, height: SIZE, rx: 11 };
  return svg(
    "g",
    {},
    svg("rect", { ...square, fill: body, stroke: "#fff6", "stroke-width": 1.5 }),
    ...pips.map(([x, y]) => svg("circle", { cx: x * SPREAD, cy: y * SPREAD, r: 5.2, fill: ink })),
  );
}

/** A die for each of `values`, in a row about `centre`; those in `used` are dimmed. */
export function drawDice({ values, used, centre: [x, y], body, ink, thrown }) {
  const left = [...used];
  return values.map((value, index) => {
    const isUsed = left.includes(value) && Boolean(left.splice(left.indexOf(value), 1));
    const drawing = face(value, body, ink);
    if (thrown) animate(drawing, { transform: ["rotate(-200deg) scale(.3)", "none"] }, 420);
    const across = x + (index - (values.length - 1) / 2) * (SIZE + 14);
    const transform = `translate(${across} ${y}) rotate(${index % 2 ? 5 : -4})`;
    const kind = isUsed ? "die used" : "die";
    return svg("g", { class: kind, transform, role: "img", "aria-label": `die ${value}` }, drawing);
  });
}
