// Puts the page together.

import { Analysis, areAlike } from "./analysis.js";
import { CheckersBoard } from "./checkers.js";
import { byId, setText, showProblem } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Lists } from "./lists.js";
import { PlainBoard } from "./plain.js";
import { ask } from "./server.js";
import { Settings } from "./settings.js";
import { Shelf } from "./shelf.js";
import { SquaresBoard } from "./squares.js";
import { Status } from "./status.js";
import { Table } from "./table.js";
import { enableDownload, enablePaste, mayReplace } from "./transfer.js";

const setup = await ask("setup");
const BoardKind = { checkers: CheckersBoard, squares: SquaresBoard }[setup.board?.kind] ?? PlainBoard;
const board = new BoardKind(byId("board"), setup.board, (...move) => table.play(...move));
const table = new Table(board, { onChange, onProblem });
const [status, lists, shelf] = [Status, Lists, Shelf].map((Part) => new Part(setup, table));
const settings = new Settings(setup, onSetting);
let analysis = null;
/** The controller of the one judgement that is under way, and its node. */
let judging = null;
/** The turn for which a hint was asked during play. */
let hinted = null;
/** Whether the moves are ranked while the game is at rest. */
let ranksAtRest = true;
/** The index of the move that the pointer rests on in the list. */
let pointed = null;

function onProblem(message) {
  showProblem("problem", message);
  byId("retry").hidden = !message;
}

const reporting = (promise) => promise.catch((error) => onProblem(error.message));

function onChange() {
  pointed = null;
  draw();
  keepJudging();
  byId("unsaved").hidden = shelf.save({ ...settings.all, isEvaluated: byId("evaluation").open, ranksAtRest });
}

function onSetting(role) {
  if (role === "coach") {
    judging?.abort();
    judging = null;
    analysis = new Analysis(settings.coach);
  }
  table.varied = settings.varied;
  table.seat(settings.seats);
}

function wantsHint() {
  if (!table.turn.moves.length) return false;
  return table.isLive ? hinted === table.turn : ranksAtRest && (byId("evaluation").open || hinted === table.turn);
}

function toggleHint() {
  const wanted = !wantsHint();
  hinted = wanted ? table.turn : null;
  if (!table.isLive) ranksAtRest = wanted;
  onChange();
}

/** Judges the turn on show if a hint is wanted, and then the moves played, one after another. */
async function keepJudging() {
  const played = byId("evaluation").open ? table.tree.line.slice(0, -1) : [];
  const wanted = wantsHint() ? [table.tree.node, ...played] : played;
  const node = wanted.find(({ turn }) => !analysis.review(turn));
  if (judging && !wanted.includes(judging.node)) {
    judging.abort();
    judging = null;
  }
  const done = played.filter(({ turn }) => analysis.review(turn)).length;
  byId("evaluation").ariaBusy = Boolean(node);
  byId("progress").hidden = played.length - done < 2;
  Object.assign(byId("progress").firstElementChild, { max: played.length || 1, value: done });
  setText("judged", `Judged ${done} of ${played.length} moves`);
  if (judging || !node) return;
  const { signal } = (judging = Object.assign(new AbortController(), { node }));
  try {
    await analysis.judge(table.tree, node, signal);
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
  const { turn, tree, isLive } = table;
  const review = wantsHint() ? analysis.review(turn) : undefined;
  const [recent, played] = [table.moveAt(tree.cursor - 1), isLive ? undefined : table.moveAt(tree.cursor)];
  const made = review?.moves.find(({ index }) => turn.moves[index] === played);
  const best = review && !areAlike(review.moves) ? (made?.better ?? review.moves[0].index) : null;
  const advised = turn.moves[pointed ?? best];
  board.annotate({ recent, played, advised, pointed: turn.moves[pointed], ranking: review?.moves });
  lists.showComment(review, analysis, pointed);
  return review;
}

function draw() {
  if (!table.tree) return;
  const { line, cursor } = table.tree;
  const played = byId("evaluation").open ? analysis.played(line) : [];
  byId("hint").ariaPressed = wantsHint();
  byId("hint").disabled = !table.turn.moves.length;
  status.show();
  lists.showOptions(annotate(), analysis, (index) => {
    pointed = index;
    annotate();
  });
  lists.showErrors(played, analysis, (ply) => {
    ranksAtRest = true;
    table.goTo(ply);
  });
  lists.showHistory(played, analysis);
  lists.showLines();
  lists.showGames(shelf);
  drawGraph(byId("graph"), { played, win: analysis.win, cursor, sides: setup.sides, onPick: (ply) => table.goTo(ply) });
}

async function startAnew() {
  if (await mayReplace(shelf)) await reporting(shelf.startAnew());
}

const BUTTONS = {
  hint: toggleHint,
  undo: () => table.undo(),
  new: startAnew,
  go: () => (table.isLive ? table.pause() : table.playFromHere()),
  retry: () => (table.tree ? table.resume() : location.reload()),
  restore: () => table.follow(table.tree.main),
  first: () => table.goTo(0),
  back: () => table.goTo(table.tree.cursor - 1),
  forward: () => table.goTo(table.tree.cursor + 1),
  last: () => table.goTo(Infinity),
  help: () => byId("help-dialog").showModal(),
};
const KEYS = {
  h: "hint", u: "undo", n: "new", p: "go", "?": "help", home: "first", end: "last",
  arrowleft: "back", ",": "back", arrowright: "forward", ".": "forward",
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).onclick = action;
addEventListener("keydown", (event) => {
  const isElsewhere = event.target.closest?.("dialog[open], input");
  const key = event.key.toLowerCase();
  if (isElsewhere || event.ctrlKey || event.metaKey || event.altKey || !(key in KEYS || key === "b")) return;
  event.preventDefault(); // else a menu that has the focus would take the key too
  if (key === "b") document.querySelector(".prompt button, .mark, .choices button:enabled, #options button")?.focus();
  else byId(KEYS[key]).click();
});
addEventListener("resize", draw);
// On a phone the lists lie below the board, and what is picked in them has to be seen on it.
const showBoard = () => document.querySelector(".table").scrollIntoView({ block: "nearest" });
for (const id of ["errors", "history", "options", "graph", "restore"]) {
  byId(id).addEventListener("click", ({ target }) => target.closest("button, svg") && showBoard(), true);
}
for (const id of ["lines", "pasted-games"]) byId(id).addEventListener("change", showBoard);
byId("evaluation").ontoggle = () => table.tree && onChange();
byId("position").onfocus = ({ target }) => target.select();
byId("pasted-games").onchange = ({ target }) => reporting(shelf.turnTo(target.selectedIndex));
board.onStep = draw;
enablePaste(setup, shelf, () => (ranksAtRest = true));
enableDownload(setup, table);

document.title = `${setup.game} · Sparring`;
byId("game").textContent = setup.game;
byId("how").textContent = board.how;
byId("variety").parentNode.hidden = setup.hasDice;
if (setup.board) {
  const { style } = document.documentElement;
  document.body.className = setup.board.kind;
  style.setProperty("--aspect", setup.board.size[0] / setup.board.size[1]);
  style.setProperty("--buttons", setup.board.buttons.length ? "3.2rem" : "0rem");
  setup.board.colours.forEach((colour, seat) => style.setProperty(`--seat${seat}`, colour));
}

async function begin() {
  const kept = await shelf.restore();
  const missing = kept ? [...new Set(settings.restore(kept.menus))] : [];
  onSetting("coach");
  if (!kept) return shelf.startAnew();
  [byId("evaluation").open, ranksAtRest] = [kept.menus.isEvaluated, kept.menus.ranksAtRest];
  if (kept.isRestarted) kept.tree.live = null;
  table.open(kept.tree);
  const gone = missing.length ? ` It no longer offers ${missing.join(" or ")}: pick the players again.` : "";
  if (kept.isRestarted) showProblem("problem", `The server was restarted, and the game is paused.${gone}`);
}

reporting(begin());
