/** Of the softmax that turns the moves' expected results into priors. */
const TEMPERATURE = 0.3;
/** The share of the prior that all moves get alike, so that the model can rule none out. */
const EVEN_PRIOR = 0.15;
/** Kept in hand from a time limit, since the browser may pause to collect garbage. */
const PAUSE_MS = 8;

/**
 * Monte Carlo tree search that the model guides (PUCT), with proven results backed up.
 *
 * A node is a position, and once it is expanded has `children`: the results of its moves, or with
 * dice first the same position after each roll. A node's `value`, from -1 to 1, and its `points`,
 * once those are certain, are player 1's.
 */
class Search {
  constructor(rules, past, random, deadline) {
    Object.assign(this, { rules, random, deadline });
    /** The key of each position of the game before the one at hand. */
    this.line = past;
  }

  get isLate() {
    return performance.now() > this.deadline;
  }

  occurrences(key) {
    return this.line.reduce((count, each) => count + (each === key), 0);
  }

  /** Player 1's points at a position that follows the line, if the game ends there. */
  pointsAt({ board, player, key }) {
    const isDrawn = this.line.length >= INFO.maxPlies || (INFO.repeats > 0 && this.occurrences(key) + 1 >= INFO.repeats);
    return this.rules.outcome(board, player) ?? (isDrawn ? 0 : null);
  }

  /** Gives `node`, which ends the line, its moves with their first estimates. Returns the best of those. */
  expand(node) {
    const { board, player, roll } = node;
    const { trust, scale, offset, sharpness, hasPolicy } = TUNING;
    const children = resultsOf(this.rules, board, player, roll);
    const cells = flatten(board);
    if (!children.length) children.push({ move: null, board, player: -player, cells, key: keyOf(cells, -player) });
    let best = -1;
    const logits = children.map((child) => {
      const points = this.pointsAt(child);
      const [score, logit] = estimate(this.rules, child.board, child.cells, child.player).map((x) => x * child.player * player);
      const result = points === null ? Math.tanh(scale * (score - offset)) : Math.sign(points) * player;
      Object.assign(child, { points, plies: 0, visits: 0, value: (points === null ? trust : 1) * result * player });
      best = Math.max(best, result);
      return hasPolicy ? trust * logit : sharpness ? sharpness * score : (trust * result) / TEMPERATURE;
    });
    const top = Math.max(...logits);
    const total = logits.reduce((sum, logit) => sum + Math.exp(logit - top), 0);
    children.forEach((child, n) => (child.prior = ((1 - EVEN_PRIOR) * Math.exp(logits[n] - top)) / total + EVEN_PRIOR / children.length));
    node.children = children;
    return best * player;
  }

  /** A node is certain once one of its moves wins, or all are certain. */
  prove(node) {
    const certain = node.children.filter(({ points }) => points !== null);
    const isWon = certain.some(({ points }) => points * node.player > 0);
    if (!isWon && certain.length < node.children.length) return;
    const best = certain.reduce((a, b) => (rank(b, node.player) > rank(a, node.player) ? b : a));
    Object.assign(node, { points: best.points, plies: best.plies + 1, value: Math.sign(best.points) });
  }

  /** The sign of the result of random moves. */
  playOut({ board, player, roll }) {
    const { rules, random } = this;
    board = copy(board);
    for (let ply = this.line.length; ply <= INFO.maxPlies && !this.isLate; ply++) {
      if (INFO.hasDice && roll === undefined) {
        let left = random();
        roll = rollsOf(rules, board, player).find(({ chance }, n, all) => (left -= chance) < 0 || n === all.length - 1).roll;
      }
      const moves = [...rules.moves(board, player, ...withRoll(roll))];
      player = moves.length ? playOn(rules, board, player, roll, moves[Math.floor(random() * moves.length)]) : -player;
      roll = undefined;
      const points = rules.outcome(board, player) ?? null;
      if (points !== null) return Math.sign(points);
    }
    return 0;
  }

  /** Each roll is worth its chance, however often it was tried. That takes out the luck of the dice. */
  visitRolls(node) {
    const { board, player } = node;
    const rolled = ({ roll, chance }) => ({ board, player, roll, chance, points: null, visits: 0, value: node.value });
    node.children ??= rollsOf(this.rules, board, player).map(rolled);
    const claim = ({ chance, visits }) => chance / (visits + 0.5);
    const claims = node.children.map((child) => claim(child) * (1 + 1e-6 * this.random()));
    this.visit(node.children[claims.indexOf(Math.max(...claims))], 0);
    const mean = node.children.reduce((sum, { chance, value }) => sum + chance * value, 0);
    const result = node.value + (node.visits + 1 + TUNING.trust) * (mean - node.value);
    if (node.children.length === 1 && node.children[0].points !== null) node.points = node.children[0].points;
    return result;
  }

  visitMoves(node) {
    const { trust, exploration } = TUNING;
    let result;
    if (node.children) {
      const reach = exploration * Math.sqrt(node.visits + 1);
      const bound = (child) => Math.min(child.value * node.player, child.ceiling ?? 1) + (reach * child.prior) / (child.visits + 1);
      const isLost = ({ points }) => points * node.player < 0;
      const open = node.children.filter((child) => !isLost(child) && !(node === this.root && child.points === 0));
      const child = open.reduce((a, b) => (bound(b) > bound(a) ? b : a));
      this.line.push(child.key);
      result = this.visit(child, trust);
      this.line.pop();
    } else {
      result = this.expand(node);
      if (trust < 1 && node !== this.root) result = trust * result + (1 - trust) * this.playOut(node);
    }
    this.prove(node);
    return result;
  }

  /** One simulation through `node`, whose first estimate counts as `firstWeight` visits. Returns its result. */
  visit(node, firstWeight) {
    const isBeforeRoll = INFO.hasDice && node.roll === undefined;
    const found = node.points !== null ? 0 : isBeforeRoll ? this.visitRolls(node) : this.visitMoves(node);
    const result = node.points === null ? found : Math.sign(node.points);
    node.visits++;
    node.value = node.points === null ? node.value + (result - node.value) / (node.visits + firstWeight) : result;
    return result;
  }

  /** The moves from `root`, each with its `worth` to the mover. */
  run(root, simulations) {
    this.root = root;
    this.visit(root, 0);
    // A side that leads makes no progress by going back to a position.
    for (const child of INFO.hasDice ? [] : root.children) if (this.line.includes(child.key)) child.ceiling = 1e-6;
    let longest = 0;
    for (let count = 1; count < simulations && root.points === null && root.children.length > 1; count++) {
      const started = performance.now();
      if (started + longest > this.deadline) break;
      this.visit(root, 0);
      longest = Math.max(0.9 * longest, performance.now() - started);
    }
    // The most visited move is the best, so no other that is still open gets a higher value.
    let ceiling = 1;
    const byStanding = [...root.children].sort((a, b) => b.visits - a.visits || (b.value - a.value) * root.player);
    for (const child of byStanding) {
      if (child.points === null) ceiling = Math.min(ceiling - 1e-9, child.value * root.player, child.ceiling ?? 1);
      child.worth = child.points === null ? ceiling : rank(child, root.player);
    }
    return byStanding;
  }
}

/** A certain win outranks every estimate, and is better if it is larger, and then if it is quicker. */
function rank({ points, plies }, player) {
  return points * player + Math.sign(points * player) * (1e6 - plies / 1e4);
}

/**
 * The move for `player`, as `rules.moves` gives it; null for a forced pass, or in a finished game.
 * @param {Rules} rules
 * @param {Board} board  It is left as it is.
 * @param {Player} player
 * @param {object} [options]
 * @param {Level} [options.level]  By default "expert".
 * @param {number} [options.milliseconds]  The longest that it may think, by default 1,000.
 * @param {number} [options.simulations]  In place of the level's number. `Infinity` uses all the time.
 * @param {number} [options.roll]  In a game with dice.
 * @param {[Board, Player][]} [options.past]  The game's earlier positions, for repetitions and the limit on turns.
 * @param {() => number} [options.random]  By default `Math.random`.
 * @returns {any}
 */
function bestMove(rules, board, player, options = {}) {
  const started = performance.now();
  const { level = "expert", milliseconds = 1000, simulations, roll, past = [], random = Math.random, ...unknown } = options;
  if (Object.keys(unknown).length) throw new TypeError(`bestMove has no option ${Object.keys(unknown)}`);
  if (!Object.hasOwn(LEVELS, level)) throw new RangeError(`the level is one of ${Object.keys(LEVELS).join(", ")}, not ${level}`);
  if (!(milliseconds > 0) || (milliseconds === Infinity && simulations === Infinity)) {
    throw new RangeError(`milliseconds must be above 0, and finite if simulations is not, but it is ${milliseconds}`);
  }
  checkFunctions(rules, SEARCH_NEEDS);
  checkTurn(board, player);
  if ((rules.outcome(board, player) ?? null) !== null) return null;
  if (INFO.hasDice && !rollsOf(rules, board, player).some((each) => each.roll === roll)) {
    throw new RangeError(`this game has dice, so give a roll that can happen here, not ${roll}`);
  }
  const line = [...past, [board, player]].map(([each, mover]) => keyOf(flatten(each), mover));
  // Some of the time is kept back, since the garbage collector may pause the last simulation.
  const search = new Search(rules, line, random, started + Math.max(0.85 * milliseconds - PAUSE_MS, milliseconds / 4));
  const root = { board: copy(board), player, roll, points: null, visits: 0, value: 0 };
  const moves = search.run(root, simulations ?? LEVELS[level].simulations);
  const blurred = moves.map(({ worth, points }) => worth + (points ? 0 : LEVELS[level].blur * random()));
  return moves[blurred.indexOf(Math.max(...blurred))].move;
}
