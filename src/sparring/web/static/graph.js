// The evaluation through the game. The first seat leads above the axis.

import { signed } from "./analysis.js";
import { svg } from "./dom.js";

const MARGIN = 7;
const LEAST_PLIES = 20;

export function drawGraph(node, { curve, errors, cursor, sides, onPick }) {
  const { width, height } = node.getBoundingClientRect();
  if (!width) return;
  const scale = Math.max(0, ...curve.filter(Number.isFinite).map(Math.abs));
  const [middle, stride] = [height / 2, (width - 2 * MARGIN) / Math.max(curve.length, LEAST_PLIES)];
  const x = (ply) => MARGIN + ply * stride;
  const y = (value) => middle - Math.max(-1, Math.min(1, value / (scale || 1))) * (middle - MARGIN);
  const known = curve.flatMap((value, ply) => (value === null ? [] : [[x(ply + 1), y(value)]]));
  const path = `M${x(0)} ${middle}${known.map((point) => `L${point}`).join("")}`;
  const half = (seat) => [
    svg("clipPath", { id: `half${seat}` }, svg("rect", { y: seat * middle, width, height: middle })),
    svg("path", { class: `ahead${seat}`, d: `${path}V${middle}z`, "clip-path": `url(#half${seat})` }),
  ];
  const caption = (seat) =>
    svg(
      "text",
      { x: MARGIN + 4, y: seat ? height - 6 : 14 },
      `${sides[seat]} ${scale ? signed(scale) : "leads"}`,
    );
  node.replaceChildren(
    ...half(0),
    ...half(1),
    svg("path", { class: "axis", d: `M0 ${middle}H${width}` }),
    svg("path", { class: "curve", d: path }),
    svg("path", { class: "cursor", d: `M${x(cursor)} 0V${height}` }),
    ...errors.map(({ ply }) => svg("circle", { cx: x(ply), cy: y(curve[ply - 1] ?? 0), r: 4.5 })),
    caption(0),
    caption(1),
  );
  node.onclick = ({ clientX }) =>
    onPick(Math.round((clientX - node.getBoundingClientRect().left - MARGIN) / stride));
}
