// Puts the page together.

import { Analysis } from "./analysis.js";
import { CheckersBoard } from "./checkers.js";
import { byId, showProblem } from "./dom.js";
import { Game } from "./game.js";
import { drawGraph } from "./graph.js";
import { Panels } from "./panels.js";
import { PlainBoard } from "./plain.js";
import { ask } from "./server.js";
import { Settings } from "./settings.js";
import { SquaresBoard } from "./squares.js";
import { enableDownload, enablePaste } from "./transfer.js";

const setup = await ask("setup");
const BoardKind = { checkers: CheckersBoard, squares: SquaresBoard }[setup.board?.kind] ?? PlainBoard;
const board = new BoardKind(byId("board"), setup.board, (...move) => game.play(...move));
const game = new Game(board, { onChange, onProblem });
const panels = new Panels(setup, game);
const settings = new Settings(setup, onSetting);
let analysis = null;
/** The controller of the one judgement that is under way, and its turn. */
let judging = null;
/** The turn for which a hint was asked. In a review, hints stay on from move to move. */
let hinted = null;
/** The index of the move that the pointer rests on in the list. */
let pointed = null;

function onProblem(message) {
  showProblem("problem", message);
  byId("retry").hidden = !message;
}

function onChange() {
  pointed = null;
  draw();
  keepJudging();
  try {
    const { line, cursor, original } = game;
    const kept = { server: setup.server, menus: settings.all, line, cursor, original };
    sessionStorage.setItem("game", JSON.stringify(kept));
  } catch {
    // Where storage is full or forbidden, a reload starts a new game.
  }
}

function onSetting(id) {
  if (id.startsWith("coach")) {
    newAnalysis();
    onProblem("");
  }
  game.human = settings.human;
  game.opponent = settings.player("opponent");
  if (game.line) game.resume();
}

function newAnalysis() {
  judging?.abort();
  judging = null;
  const { player, depth } = settings.player("coach");
  analysis = new Analysis(player, depth);
}

const isReviewing = () => !game.isAtEnd || Boolean(game.line.isPasted);
const wantsHint = () => hinted === game.turn || (hinted === "review" && isReviewing());

/** Judges the turn on show if a hint is wanted, and then the moves played, one after another. */
async function keepJudging() {
  const played = byId("evaluation").open ? game.line.turns.slice(0, -1) : [];
  const wanted = wantsHint() && game.turn.points === null ? [game.turn, ...played] : played;
  const turn = wanted.find((each) => !analysis.ranking(each));
  if (judging && !wanted.includes(judging.turn)) {
    judging.abort();
    judging = null;
  }
  byId("evaluation").ariaBusy = Boolean(turn);
  if (judging || !turn) return;
  const { signal } = (judging = Object.assign(new AbortController(), { turn }));
  try {
    await analysis.judge(turn, signal);
  } catch (error) {
    if (signal.aborted) return;
    judging = null;
    return onProblem(error.message);
  }
  judging = null;
  draw();
  keepJudging();
}

function annotate() {
  const { turn, cursor } = game;
  const ranking = wantsHint() ? analysis.ranking(turn) : undefined;
  const advised = turn.moves[pointed ?? ranking?.[0].index];
  board.annotate({ recent: game.moveAt(cursor - 1), played: game.moveAt(cursor), advised, ranking });
  return ranking;
}

function draw() {
  if (!game.line) return;
  const { line, cursor, turn } = game;
  const errors = byId("evaluation").open ? analysis.errors(line) : [];
  const games = byId("pasted-games");
  games.hidden = games.length < 2 || games.dataset.line !== String(line.number);
  byId("hint").ariaPressed = wantsHint();
  byId("hint").disabled = turn.points !== null;
  panels.showPlates();
  panels.showStatus();
  panels.showOptions(annotate(), (index) => {
    pointed = index;
    annotate();
  });
  panels.showErrors(errors, (ply) => {
    hinted = "review";
    game.goTo(ply);
  });
  panels.showHistory(errors);
  const onPick = (ply) => game.goTo(ply);
  drawGraph(byId("graph"), { curve: analysis.curve(line), errors, cursor, sides: setup.sides, onPick });
}

function toggleHint() {
  hinted = wantsHint() ? null : isReviewing() ? "review" : game.turn;
  draw();
  keepJudging();
}

/** The side that was chosen before a pasted game gave a person both. */
let ownSide = null;

function startAnew() {
  if (ownSide !== null && byId("side").value === "both") settings.set("side", ownSide);
  [ownSide, hinted, game.human] = [null, null, settings.human];
  game.startAnew();
}

function openPasted(line) {
  ownSide ??= byId("side").value;
  settings.set("side", "both");
  [hinted, game.human] = ["review", settings.human];
  game.open({ line, cursor: line.turns.at(-1).points === null ? line.choices.length : 0 });
}

const BUTTONS = {
  hint: toggleHint,
  undo: () => game.undo(),
  new: startAnew,
  retry: () => (game.line ? game.resume() : startAnew()),
  restore: () => game.open(game.original),
  first: () => game.goTo(0),
  back: () => game.goTo(game.cursor - 1),
  forward: () => game.goTo(game.cursor + 1),
  last: () => game.goTo(Infinity),
  help: () => byId("help-dialog").showModal(),
};
const KEYS = {
  h: "hint", u: "undo", n: "new", "?": "help", home: "first", end: "last",
  arrowleft: "back", ",": "back", arrowright: "forward", ".": "forward",
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
addEventListener("keydown", (event) => {
  const isElsewhere = event.target.closest?.("dialog[open], select, input");
  if (isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const id = KEYS[key];
  if (key === "b") document.querySelector(".mark, #options button")?.focus();
  // A stray key must not throw a game away.
  if (!id || (id === "new" && game.line?.turns.at(-1).points === null)) return;
  event.preventDefault();
  byId(id).click();
});
addEventListener("resize", draw);
byId("evaluation").ontoggle = () => game.line && onChange();
byId("position").onfocus = ({ target }) => target.select();
board.onStep = draw;
enablePaste(setup, openPasted);
enableDownload(setup, () => ({ line: game.line, names: panels.names }));

document.title = `${setup.game} · Sparring`;
byId("game").textContent = setup.game;
byId("how").textContent = board.how;
if (setup.board) {
  const { style } = document.documentElement;
  document.body.className = setup.board.kind;
  style.setProperty("--aspect", setup.board.size[0] / setup.board.size[1]);
  setup.board.colours.forEach((colour, seat) => style.setProperty(`--seat${seat}`, colour));
}

function keptGame() {
  try {
    const kept = JSON.parse(sessionStorage.getItem("game"));
    return kept?.server === setup.server ? kept : null;
  } catch {
    return null;
  }
}

const kept = keptGame();
kept?.menus.forEach(([id, value]) => settings.set(id, value));
onSetting("coach");
if (kept) game.open(kept);
else startAnew();
