// The lists beside the board: the moves on offer, each side's errors, and the moves so far.

import { areAlike, percent, signed, SIGNS, sized, worth } from "./analysis.js";
import { byId, chip, html, refill, refillIfChanged, setText, span } from "./dom.js";

const WORST = 3;

function row(key, onclick, attributes, ...children) {
  return html("li", {}, html("button", { "data-key": key, onclick, ...attributes }, ...children));
}

const words = ({ verdict, remark }) => [verdict, remark].filter(Boolean).join(": ");

export class Lists {
  constructor(setup, table) {
    Object.assign(this, { table, sides: setup.sides, hasGammons: setup.hasGammons });
    new ResizeObserver(() => this.#scroll()).observe(byId("history"));
  }

  #chances({ win, gammon, backgammon, lose_gammon, lose_backgammon }) {
    if (!this.hasGammons) return `wins ${percent(win)}%`;
    const larger = (two, three) => `(gammon ${percent(two)}%, backgammon ${percent(three)}%)`;
    return `wins ${percent(win)}% ${larger(gammon, backgammon)}, loses ${percent(1 - win)}% ${larger(lose_gammon, lose_backgammon)}`;
  }

  /** The heading and the content of each column of chances. */
  #chanceColumns(ranking) {
    const all = [["Win %", "win"], ["Gam. %", "gammon"]];
    return ranking[0].chances ? all.slice(0, this.hasGammons ? 2 : 1) : [];
  }

  /** The moves on offer: ranked if a `review` is given, and otherwise those that the board needs listed. */
  showOptions(review, analysis, onPoint) {
    const { turn, mayMove, board, tree } = this.table;
    const [list, played] = [byId("options"), tree.line[tree.cursor + 1]?.choice];
    const listed = mayMove ? board.listed(turn) : [];
    const shown = [turn, mayMove, review, played, listed.join()];
    if (this.options?.every((part, index) => part === shown[index])) return;
    this.options = shown;
    const option = (index, title, ...children) => {
      const [point, leave] = [() => onPoint(index), () => onPoint(null)];
      const events = { onpointerenter: point, onfocus: point, onpointerleave: leave, onblur: leave };
      const play = () => ((this.keepsFocus = listed.length > 0), this.table.play(index));
      return row(index, play, { title, ...events }, ...children);
    };
    const name = (index) => span("name", turn.moves[index].name);
    const columns = review ? this.#chanceColumns(review.moves) : [];
    const ranked = review?.moves.map((move, rank) => {
      const item = option(
        move.index,
        words(move) || null,
        span("number", `${rank + 1}.`),
        name(move.index),
        move.index === played && span("tag", "played"),
        ...columns.map(([, key]) => span("chance", percent(move.chances[key]))),
        span("value", move.proven && move.exact ? `${worth(move)} by ${sized(move.value)}` : worth(move)),
        span(`gap ${move.verdict ?? ""}`, move.loss ? analysis.loss(move) : ""),
      );
      item.classList.toggle("played", move.index === played);
      return item;
    });
    const headings = [span("number"), span("name", "Move"), ...columns.map(([text]) => span("chance", text))];
    byId("columns").replaceChildren(...(review ? [...headings, span("value", "Value"), span("gap", "Loss")] : []));
    list.classList.toggle("ranked", Boolean(review));
    list.classList.toggle("alike", Boolean(review) && areAlike(review.moves));
    refill(list, ranked ?? listed.map((index) => option(index, null, name(index))));
    list.scrollTop = 0;
    if (this.keepsFocus && listed.length && document.activeElement === document.body) {
      list.querySelector("button").focus({ preventScroll: true });
    }
  }

  /** In sentences: the verdict on the move that was played, and the chances of the one pointed at. */
  showComment(review, analysis, pointed) {
    const { turn, tree } = this.table;
    const find = (index) => review?.moves.find((move) => move.index === index);
    const name = (move) => turn.moves[move.index].name;
    const played = find(tree.line[tree.cursor + 1]?.choice);
    const best = played ? find(played.better) : review?.moves[0];
    let verdict = "";
    if (played?.loss) {
      const size = played.solved || analysis.inPoints ? `${sized(played.loss)} ${played.loss === 1 ? "point" : "points"}` : sized(played.loss);
      verdict = `${name(best)} is better by ${size}.`;
    } else if (played?.remark) verdict = `${name(best)} wins by force, and ${name(played)} may win too.`;
    else if (review && !played && areAlike(review.moves)) verdict = `${analysis.name} values all these moves alike.`;
    const label = played?.loss && words(played);
    byId("verdict").replaceChildren(label ? span(played.verdict ?? "", `${label[0].toUpperCase()}${label.slice(1)}. `) : "", verdict);
    const [move, before] = [find(pointed) ?? played ?? best, review?.before];
    setText("chances", move?.chances ? `${name(move)} ${this.#chances(move.chances)}.` : "");
    const outlook = before?.chances ? `, ${percent(before.chances.win)}% wins` : "";
    setText("luck", before ? `Before the roll: ${signed(before.value)}${outlook}. Luck: ${signed(review.luck)}.` : "");
  }

  /** `played` has the verdict on each move of the line, where it is known. */
  showErrors(played, analysis, onPick) {
    const { table } = this;
    const { line, names } = table.tree;
    const item = (move) =>
      row(
        move.ply,
        () => onPick(move.ply),
        { title: `Move ${move.ply + 1}: ${table.moveAt(move.ply).name}. ${words(move) || "no error"}, loss ${analysis.loss(move)}` },
        span("number", `${move.ply + 1}.`),
        span(move.verdict ?? "", [move.verdict, analysis.loss(move)].filter(Boolean).join(" ")),
      );
    const side = (seat) => {
      const plies = [...played.keys()].filter((ply) => line[ply].turn.seat === seat && !line[ply].turn.passes);
      const own = plies.map((ply) => played[ply]).filter(Boolean);
      const alike = own.filter((move) => analysis.inPoints || !(move.solved && move.loss));
      const mean = alike.reduce((sum, { loss }) => sum + loss, 0) / alike.length;
      const lost = own.filter(({ loss }) => loss).sort((a, b) => b.severity - a.severity || b.loss - a.loss);
      // To win or lose by another margin is listed only if there is nothing worse.
      const worst = lost.filter(({ severity }) => severity > 0 || !(lost[0].severity > 0)).slice(0, WORST);
      const state = own.length < plies.length ? "still judging" : !own.some(({ verdict }) => verdict) && "no errors seen";
      const summary = [alike.length && `mean ${mean.toFixed(3)}`, state].filter(Boolean).join(", ");
      const heading = html("p", { title: names[seat] }, chip(seat), span("mean", summary));
      return plies.length ? [html("div", { "data-seat": seat }, heading, html("ol", {}, ...worst.map(item)))] : [];
    };
    const caveat = analysis.rechecks ? "Errors are rechecked at two plies. " : "";
    refillIfChanged("errors", [0, 1].flatMap(side));
    setText("units", played.some(Boolean) ? `${caveat}Each side's loss a move, in ${analysis.unit}, and its worst moves:` : "");
  }

  showHistory(played, analysis) {
    const { table } = this;
    const { line, cursor } = table.tree;
    const fork = table.tree.fork();
    const rows = line.slice(0, -1).map(({ turn, children }, ply) => {
      const move = played[ply];
      const item = row(
        ply,
        () => table.goTo(ply),
        { "aria-current": ply === cursor && "step", title: (move && words(move)) || null },
        span("number", `${ply + 1}.`),
        turn.dice && span("roll", turn.dice),
        span("name", table.moveAt(ply).name),
        children.length > 1 && html("span", { class: "branch", title: "Other moves were tried here" }, `+${children.length - 1}`),
        Boolean(move?.loss) && span(`gap ${move.verdict ?? ""}`, `${analysis.loss(move)}${SIGNS[move.verdict] ?? ""}`),
      );
      item.className = `seat${turn.seat}${ply >= fork ? " variation" : ""}`;
      return item;
    });
    const hasLosses = played.some(Boolean);
    const heading = (seat) => html("span", {}, chip(seat), span("name", this.sides[seat]), hasLosses && span("gap", "Loss"));
    refillIfChanged("seats", rows.length ? [0, 1].map(heading) : []);
    if (refillIfChanged("history", rows)) this.#scroll();
  }

  /** The menu of the game and its variations. */
  showLines() {
    const { table } = this;
    const { tree } = table;
    const { tips } = tree;
    const title = (tip) => {
      if (tip === tree.main) return tree.isRecord ? "The pasted game" : "The game";
      let first = tip;
      for (const fork = tree.fork(tip); first.ply > fork + 1; ) first = first.parent;
      if (first.ply === tree.fork(tip)) return `From move ${tip.ply + 1}`;
      return `Variation ${first.ply}. ${first.parent.turn.moves[first.choice].name}, to move ${tip.ply}`;
    };
    const menu = byId("lines");
    refillIfChanged("lines", tips.map((tip) => html("option", {}, title(tip))));
    Object.assign(menu, { hidden: tips.length < 2, selectedIndex: tips.indexOf(tree.tip) });
    menu.onchange = () => table.follow(tips[menu.selectedIndex]);
  }

  showGames({ titles, index }) {
    const title = ({ number, names }) => html("option", {}, `Game ${number}${names.some(Boolean) ? `: ${names.join(" – ")}` : ""}`);
    if (this.titles !== titles) byId("pasted-games").replaceChildren(...titles.map(title));
    this.titles = titles;
    Object.assign(byId("pasted-games"), { hidden: titles.length < 2, selectedIndex: index });
  }

  /** Keeps the move on show in view. */
  #scroll() {
    const list = byId("history");
    const current = list.querySelector("[aria-current]") ?? list.lastChild;
    if (current) list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
  }
}
