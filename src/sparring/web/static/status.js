// Who plays, whose turn it is, and which buttons apply.

import { points as inPoints } from "./analysis.js";
import { byId, chip, html, setText, span } from "./dom.js";
import { YOU } from "./table.js";

export class Status {
  constructor(setup, table) {
    Object.assign(this, { table, sides: setup.sides, hasGammons: setup.hasGammons, digitADie: setup.board?.digitADie });
  }

  #dice({ dice }) {
    return this.digitADie ? [...dice].join("-") : dice;
  }

  /** With its side, where both players have one name. */
  #name(seat, name = this.table.players[seat]) {
    const [first, second] = this.table.players;
    return first === second ? `${name} (${this.sides[seat]})` : name;
  }

  #showPlates() {
    const { turn, near, players, ending } = this.table;
    for (const [id, seat] of [["near", near], ["far", 1 - near]]) {
      const isActive = turn.points === null && !ending && turn.seat === seat;
      const hasWon = (ending ?? turn).points * (seat ? -1 : 1) > 0;
      const badge = hasWon ? "winner" : isActive && (turn.dice ? `to play ${this.#dice(turn)}` : "to move");
      byId(id).classList.toggle("active", isActive || hasWon);
      byId(id).replaceChildren(
        chip(seat),
        html("b", {}, players[seat]),
        players[seat] === this.sides[seat] ? "" : span("side", this.sides[seat]),
        badge ? span("badge", badge) : "",
        span("tally", turn.tallies[seat]),
      );
    }
  }

  #wins(points) {
    const name = this.#name(Number(points < 0));
    return name === YOU ? "You win" : `${name} wins`;
  }

  /** Why the game is over, if there is more to say than the score. */
  #reason({ position, ending, isStuck, seat }) {
    const { line, cursor } = this.table.tree;
    if (ending === "cut off") return `The game reached its limit of ${cursor} turns.`;
    const times = line.slice(0, cursor + 1).filter(({ turn }) => turn.position === position).length;
    if (ending === "repetition") return `The same position has come up ${times} times.`;
    const stuck = isStuck ? ` That leaves ${this.sides[seat]} with no legal move.` : "";
    return `${cursor ? this.#account(cursor - 1) : ""}${stuck}`.trim();
  }

  #score({ points, tallies }) {
    const [winner, size] = [Number(points < 0), Math.abs(points)];
    if (this.hasGammons) return `${inPoints(size)}.`;
    if (tallies[0]) return points ? `${tallies[winner]} to ${tallies[1 - winner]}.` : `${tallies[0]} each.`;
    return size && size !== 1 ? `By ${inPoints(size)}.` : "";
  }

  #result(turn) {
    const { points, ending } = turn;
    const kind = this.hasGammons ? ["", " a gammon", " a backgammon"][Math.abs(points) - 1] : "";
    const words = [ending ? "" : this.#score(turn), this.#reason(turn)];
    return [points ? this.#wins(points) + kind : "A draw", words.filter(Boolean).join(" ")];
  }

  #ending({ reason, points }) {
    const loser = points ? this.#name(Number(points > 0)) : "A player";
    const how = { "dropped cube": `${loser} dropped the cube.`, resignation: `${loser} resigned.` }[reason];
    return [points ? `${this.#wins(points)} ${inPoints(points)}` : "The game ended here", how ?? "The game was stopped."];
  }

  #account(ply) {
    const { line } = this.table.tree;
    const [{ turn }, { by }] = [line[ply], line[ply + 1]];
    const deed = turn.passes ? "could not move" : `played ${this.table.moveAt(ply).name}`;
    return `${this.#name(turn.seat, by)} ${turn.dice ? `rolled ${this.#dice(turn)} and ` : ""}${deed}.`;
  }

  #words() {
    const { table } = this;
    const { turn, tree, isLive, ending, board } = table;
    const { cursor, tip } = tree;
    const name = this.#name(turn.seat);
    if (ending) return this.#ending(ending);
    if (turn.points !== null) return this.#result(turn);
    if (!isLive && cursor < tip.ply) return [`Move ${cursor + 1} of ${tip.ply}`, this.#account(cursor)];
    const before = cursor ? this.#account(cursor - 1) : "";
    const roll = turn.dice ? `${this.digitADie ? ":" : ", with a roll of"} ${this.#dice(turn)}` : "";
    if (turn.passes) return [`${name} cannot move`, before];
    if (table.isPerson(turn.seat)) return [(name === YOU ? "Your move" : `${name} to move`) + roll, before || board.how];
    if (isLive) return [`${name} is thinking…`, before];
    const waiting = `Try a move, or let ${table.seats[turn.seat].name} play from here.`;
    return [`${this.sides[turn.seat]} to move${roll}`, `${before} ${waiting}`.trim()];
  }

  show() {
    const { table } = this;
    const { turn, tree, mayUndo, isLive } = table;
    const [status, detail] = this.#words();
    setText("status", status);
    setText("detail", detail);
    this.#showPlates();
    byId("position").value = turn.dice ? `${turn.text} ${turn.dice}` : turn.text;
    byId("undo").disabled = !mayUndo;
    byId("first").disabled = byId("back").disabled = tree.cursor === 0;
    byId("last").disabled = byId("forward").disabled = tree.node === tree.tip;
    setText("go", isLive ? "Pause" : "Play from here");
    byId("go").disabled = turn.points !== null || (isLive && table.isPerson(turn.seat));
    byId("restore").hidden = tree.tip === tree.main;
    setText("restore", tree.isRecord ? "Back to the pasted game" : "Back to the game");
    byId("new").classList.toggle("primary", turn.points !== null);
  }
}
