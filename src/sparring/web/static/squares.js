// A board on which a move is a click on a square.

import { worth } from "./analysis.js";
import { Board } from "./board.js";
import { svg } from "./dom.js";

export class SquaresBoard extends Board {
  how = "Click or tap a marked square.";

  /** The moves that a square tells apart from all others. */
  #clickable({ moves }) {
    const isAlone = (square) => moves.filter(({ gesture }) => gesture === square).length === 1;
    return [...moves.keys()].filter((index) => moves[index].gesture && isAlone(moves[index].gesture));
  }

  needsList(turn) {
    return this.#clickable(turn).length < turn.moves.length;
  }

  async show({ turn, mayMove }) {
    this.turn = turn;
    this.arrange(turn.stacks, false);
    this.offer(
      (mayMove ? this.#clickable(turn) : []).map((index) => {
        const { gesture: place, name: label } = turn.moves[index];
        const act = () => this.onMove(index);
        return { place, label, act, kind: "square", centre: this.slot(place), radius: 10 };
      }),
    );
  }

  annotate({ recent, played, advised, ranking = [] }) {
    const on = (move, kind, radius) =>
      move?.gesture ? [this.circle(kind, this.slot(move.gesture), radius)] : [];
    const clickable = this.#clickable(this.turn);
    const values = ranking
      .filter(({ index }) => clickable.includes(index))
      .map((move) => {
        const [x, y] = this.slot(this.turn.moves[move.index].gesture);
        return svg(
          "g",
          { class: move === ranking[0] ? "worth top" : "worth" },
          svg("rect", { x: x - 35, y: y - 14, width: 70, height: 28, rx: 8 }),
          svg("text", { x, y }, worth(move)),
        );
      });
    this.layers.notes.replaceChildren(
      ...on(recent, "recent", 7),
      ...on(played, "ring played", 34),
      ...on(advised, "ring advised", played === advised ? 28 : 34),
      ...values,
    );
  }
}
