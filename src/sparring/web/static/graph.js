// The evaluation through the game. The first seat leads above the axis.

import { svg } from "./dom.js";

const MARGIN = 7;
const LEAST_PLIES = 20;

/** The first seat's prospects after each move, or null where it is not judged yet. */
function curveOf(played, win) {
  // Without dice, a clear win is as high as a proven one.
  const height = ({ worth, hasDice }) => (hasDice ? worth : Math.max(-win, Math.min(win, worth)));
  const values = played.map((move) => (move ? (move.seat ? -1 : 1) * height(move) : null));
  // Without dice, many evaluators flatter whoever has just moved.
  const isRough = (move) => move && !move.hasDice && !move.exact && !move.proven;
  return values.map((value, ply) => (isRough(played[ply]) ? (value + (values[ply - 1] ?? value)) / 2 : value));
}

export function drawGraph(node, { played, win = 1, cursor, sides, onPick }) {
  const { width, height } = node.getBoundingClientRect();
  if (!width) return;
  const curve = curveOf(played, win);
  const scale = Math.max(win / 2, ...curve.map(Math.abs));
  const [middle, stride] = [height / 2, (width - 2 * MARGIN) / Math.max(curve.length, LEAST_PLIES)];
  const x = (ply) => MARGIN + ply * stride;
  const y = (value) => middle - (value / scale) * (middle - MARGIN);
  const known = curve.flatMap((value, ply) => (value === null ? [] : [[x(ply + 1), y(value)]]));
  const path = `M${x(0)} ${middle}${known.map((point) => `L${point}`).join("")}`;
  const half = (seat) => [
    svg("clipPath", { id: `half${seat}` }, svg("rect", { y: seat * middle, width, height: middle })),
    svg("path", { class: `ahead${seat}`, d: `${path}V${middle}z`, "clip-path": `url(#half${seat})` }),
  ];
  const caption = (seat) =>
    svg("text", { x: MARGIN + 4, y: seat ? height - 6 : 14 }, `${seat ? "↓" : "↑"} Better for ${sides[seat]}`);
  const dot = ({ ply, verdict }) => svg("circle", { class: verdict, cx: x(ply), cy: y(curve[ply - 1] ?? 0), r: 4 });
  node.replaceChildren(
    ...half(0),
    ...half(1),
    svg("path", { class: "axis", d: `M0 ${middle}H${width}` }),
    svg("path", { class: "curve", d: path }),
    svg("path", { class: "cursor", d: `M${x(cursor)} 0V${height}` }),
    ...played.filter((move) => move?.verdict && move.verdict !== "inaccuracy").map(dot),
    caption(0),
    caption(1),
  );
  node.onclick = ({ clientX }) =>
    onPick(Math.round((clientX - node.getBoundingClientRect().left - MARGIN) / stride));
}
