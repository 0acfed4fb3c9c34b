// Everything around the board: who plays, whose turn it is, and the lists of moves.

import { shortfall, worth } from "./analysis.js";
import { byId, html, refill, span } from "./dom.js";

const chip = (seat) => span(`chip seat${seat}`);
const spoken = (dice, isPair) => (isPair ? [...dice].join("-") : dice);

function row(key, onclick, attributes, ...children) {
  return html("li", {}, html("button", { "data-key": key, onclick, ...attributes }, ...children));
}

export class Panels {
  constructor(setup, game) {
    Object.assign(this, { setup, game, sides: setup.sides });
    new ResizeObserver(() => this.#scroll()).observe(byId("history"));
  }

  /** Who sits in each seat. A pasted game keeps its players' names while one person has both. */
  get names() {
    const { human, line, opponent } = this.game;
    const { name, depth } = this.setup.players[opponent.player];
    const computer = depth === opponent.depth ? name : `${name.replace(/@\d+$/, "")}@${opponent.depth}`;
    if (human[0] && human[1]) return this.sides.map((side, seat) => line.names?.[seat] || side);
    return human.map((isHuman) => (isHuman ? "You" : computer));
  }

  #dice({ dice }) {
    return spoken(dice, this.setup.board?.kind === "checkers");
  }

  showPlates() {
    const { turn, near } = this.game;
    for (const [id, seat] of [["near", near], ["far", 1 - near]]) {
      const isActive = turn.points === null && turn.seat === seat;
      const hasWon = turn.points * (seat ? -1 : 1) > 0;
      const badge = hasWon ? "winner" : isActive && (turn.dice ? `to play ${this.#dice(turn)}` : "to move");
      byId(id).classList.toggle("active", isActive || hasWon);
      byId(id).replaceChildren(
        chip(seat),
        html("b", {}, this.names[seat]),
        badge ? span("badge", badge) : "",
        span("tally", turn.tallies[seat]),
      );
    }
  }

  #result({ points, tallies }) {
    if (!points) return ["A draw", tallies[0] && `${tallies[0]} each.`];
    const winner = Number(points < 0);
    const verdict = this.names[winner] === "You" ? "You win" : `${this.names[winner]} wins`;
    const size = Math.abs(points);
    if (this.setup.board?.kind === "checkers") {
      return [verdict + ["", " a gammon", " a backgammon"][size - 1], size > 1 ? `${size} points.` : "1 point."];
    }
    if (tallies[0]) return [verdict, `${tallies[winner]} to ${tallies[1 - winner]}.`];
    return [verdict, size === 1 ? "" : `By ${size} points.`];
  }

  #account(ply) {
    const turn = this.game.line.turns[ply];
    if (!turn) return "";
    const deed = turn.passes ? "could not move" : `played ${this.game.moveAt(ply).name}`;
    return `${this.names[turn.seat]} ${turn.dice ? `rolled ${this.#dice(turn)} and ` : ""}${deed}.`;
  }

  #status() {
    const { turn, cursor, human, isAtEnd, line, board } = this.game;
    const name = this.names[turn.seat];
    if (turn.points !== null) return this.#result(turn);
    if (!isAtEnd) return [`Move ${cursor + 1} of ${line.choices.length}`, this.#account(cursor)];
    const before = cursor ? this.#account(cursor - 1) : board.how;
    if (turn.passes) return [`${name} cannot move`, before];
    if (!human[turn.seat]) return [`${name} is thinking…`, cursor ? before : ""];
    const roll = turn.dice ? `: ${this.#dice(turn)}` : "";
    return [(name === "You" ? "Your move" : `${name} to move`) + roll, before];
  }

  showStatus() {
    const { turn, cursor, isAtEnd, mayUndo, original } = this.game;
    this.#status().forEach((text, index) => {
      const node = byId(index ? "detail" : "status");
      if (node.textContent !== text) node.textContent = text; // else a screen reader repeats it
    });
    byId("position").value = turn.dice ? `${turn.text} ${turn.dice}` : turn.text;
    byId("undo").disabled = !mayUndo;
    byId("first").disabled = byId("back").disabled = cursor === 0;
    byId("last").disabled = byId("forward").disabled = isAtEnd;
    byId("restore").hidden = !original;
    byId("new").classList.toggle("primary", turn.points !== null);
  }

  /** The moves on offer: ranked if `ranking` is given, and otherwise only if the board needs it. */
  showOptions(ranking, onPoint) {
    const { turn, mayMove, board, line, cursor } = this.game;
    const list = byId("options");
    const shown = [turn, mayMove, ranking, line.choices[cursor]];
    if (this.options?.every((part, index) => part === shown[index])) return;
    this.options = shown;
    const option = (index, ...children) => {
      const [point, leave] = [() => onPoint(index), () => onPoint(null)];
      const events = { onpointerenter: point, onfocus: point, onpointerleave: leave, onblur: leave };
      const play = () => ((this.keepsFocus = board.needsList(turn)), this.game.play(index));
      return row(index, play, events, ...children);
    };
    const name = (index) => span("name", turn.moves[index].name);
    const ranked = ranking?.map((move, rank) =>
      option(
        move.index,
        span("number", String(rank + 1)),
        name(move.index),
        move.index === line.choices[cursor] && span("tag", "played"),
        span("value", move.proven && move.exact ? `${move.proven} by ${+Math.abs(move.value).toFixed(2)}` : worth(move)),
        span("gap", move.proven === ranking[0].proven ? shortfall(ranking[0], move).text : ""),
      ),
    );
    const isListed = mayMove && board.needsList(turn);
    list.classList.toggle("ranked", Boolean(ranking));
    refill(list, ranked ?? (isListed ? turn.moves.map((_, index) => option(index, name(index))) : []));
    list.scrollTop = 0;
    if (this.keepsFocus && isListed && document.activeElement === document.body) {
      list.querySelector("button").focus({ preventScroll: true });
    }
  }

  showErrors(errors, onPick) {
    const rows = errors.map(({ ply, text }) =>
      row(
        ply,
        () => onPick(ply),
        { title: `Move ${ply + 1}: ${this.game.moveAt(ply).name}` },
        chip(this.game.line.turns[ply].seat),
        span("name", String(ply + 1)),
        span("flaw", text),
      ),
    );
    this.#update("errors", [this.game.line.number, ...rows.map((item) => item.textContent)], rows);
  }

  /** Refills a list only if it has changed, so that a click on it is not lost. */
  #update(id, facts, rows) {
    const summary = JSON.stringify(facts);
    if (byId(id).summary === summary) return false;
    byId(id).summary = summary;
    refill(byId(id), rows);
    return true;
  }

  showHistory(errors) {
    const { line, cursor } = this.game;
    const flawed = errors.map(({ ply }) => ply).sort();
    const rows = line.choices.map((_, ply) => {
      const turn = line.turns[ply];
      const item = row(
        ply,
        () => this.game.goTo(ply),
        { "aria-current": ply === cursor && "step" },
        span("number", String(ply + 1)),
        turn.dice && span("roll", turn.dice),
        span(flawed.includes(ply) ? "name flaw" : "name", this.game.moveAt(ply).name),
      );
      item.className = `seat${turn.seat}`;
      return item;
    });
    if (this.#update("history", [line.number, line.choices, cursor, flawed], rows)) this.#scroll();
  }

  /** Keeps the move on show in view. */
  #scroll() {
    const list = byId("history");
    const current = list.querySelector("[aria-current]") ?? list.lastChild;
    if (current) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
  }
}
