/**
 * @typedef {number[] | number[][] | number[][][]} Board  Nested arrays, in the shape that the game file's `start` gives.
 * @typedef {1 | -1} Player  1 starts.
 * @typedef {"beginner" | "easy" | "medium" | "hard" | "expert"} Level
 *
 * @typedef {object} Rules  The game file's functions. With `dice`, `moves` and `play` take the roll after the player.
 * @property {() => Board} start
 * @property {(board: any, player: Player, roll?: any) => Iterable<any>} moves  None is a pass. A move is any value.
 * @property {(board: any, player: Player, ...rollAndMove: any[]) => Player | void} play
 *   Changes `board`, and may return who moves next.
 * @property {(board: any, player: Player) => number | null | undefined} outcome  Player 1's points, once the game is over.
 * @property {(board: any, player: Player) => number[] | Record<number, number>} [dice]  The probability of each roll.
 * @property {(board: any, player: Player) => Iterable<number | boolean>} [features]  If the model was trained with them.
 */

const copy = (board) => (Array.isArray(board[0]) ? board.map(copy) : Array.from(board));

function flatten(board, cells = []) {
  if (Array.isArray(board[0])) for (const part of board) flatten(part, cells);
  else for (let index = 0; index < board.length; index++) cells.push(board[index]);
  return cells;
}

/** The reverse of `flatten`. */
function nest(cells, [count, ...inner] = INFO.shape) {
  const size = cells.length / count;
  return inner.length ? Array.from({ length: count }, (_, n) => nest(cells.slice(n * size, (n + 1) * size), inner)) : [...cells];
}

const keyOf = (cells, player) => `${player}:${cells}`;

function checkTurn(board, player) {
  const [low, high] = INFO.values;
  const fits = (part, [count, ...inner]) =>
    count === undefined
      ? Number.isInteger(part) && low <= part && part <= high
      : Array.isArray(part) && part.length === count && [...part].every((each) => fits(each, inner));
  if (!fits(board, INFO.shape)) {
    throw new RangeError(`a board is ${INFO.shape.join(" × ")} whole numbers from ${low} to ${high}, not ${JSON.stringify(board)}`);
  }
  if (player !== 1 && player !== -1) throw new RangeError(`the player is 1 or -1, not ${player}`);
}

function checkFunctions(rules, names) {
  const missing = names.filter((name) => typeof rules?.[name] !== "function");
  if (missing.length) throw new TypeError(`the rules need the game file's ${missing.join(", ")}`);
}

const SEARCH_NEEDS = ["moves", "play", "outcome", ...(INFO.hasDice ? ["dice"] : []), ...(INFO.features ? ["features"] : [])];

const withRoll = (roll) => (INFO.hasDice ? [roll] : []);

/** Each roll that can happen, with its probability. */
function rollsOf(rules, board, player) {
  const chances = rules.dice(board, player);
  const pairs = chances instanceof Map ? [...chances] : Object.entries(chances);
  return pairs.map(([roll, chance]) => ({ roll: Number(roll), chance })).filter(({ chance }) => chance > 0);
}

/** Makes a move on `board` itself, and returns who is next. */
function playOn(rules, board, player, roll, move) {
  const next = rules.play(board, player, ...withRoll(roll), move);
  return next === 1 || next === -1 ? next : -player;
}

/** The first move to each distinct position, with that position; none if the player must pass. */
function resultsOf(rules, board, player, roll) {
  const results = new Map();
  for (const move of [...rules.moves(board, player, ...withRoll(roll))]) {
    const after = copy(board);
    const next = playOn(rules, after, player, roll, move);
    const cells = flatten(after);
    const key = keyOf(cells, next);
    if (!results.has(key)) results.set(key, { move, board: after, player: next, cells, key });
  }
  return [...results.values()];
}
