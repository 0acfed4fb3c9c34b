const shown = (thing) => JSON.stringify(thing) ?? String(thing);

/** The place of cell number `cell`, as in `board[5][3]`. */
function placeOf(cell) {
  const indices = INFO.shape.map((_, axis) => Math.floor(cell / INFO.shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % INFO.shape[axis]);
  return `board[${indices.join("][")}]`;
}

/** How a position of the page's rules differs from the Python's. */
function contrast(found, wanted) {
  const cells = wanted.cells.flatMap((cell, n) => (found.cells[n] === cell ? [] : `${placeOf(n)} should be ${cell}, not ${found.cells[n]}`));
  if (found.cells.length !== wanted.cells.length) cells.unshift(`the board should have ${wanted.cells.length} cells, not ${found.cells.length}`);
  return found.player === wanted.player ? cells : [...cells, `player ${wanted.player} should move next`];
}

/** The first difference in one recorded turn, if there is one. */
function differenceAt(rules, { cells, player, roll, chances, features, moves }) {
  const board = nest(cells);
  const isAlike = (a, b) => (a === null || b === null ? a === b : Math.abs(a - b) <= 1e-6 * Math.max(1, Math.abs(b)));
  const points = rules.outcome(board, player) ?? null;
  if (points !== null) return `outcome should be null, since the game goes on, not ${shown(points)}`;
  const rolls = chances ? rollsOf(rules, board, player) : [];
  if (chances && (rolls.length !== Object.keys(chances).length || !rolls.every(({ roll, chance }) => isAlike(chance, chances[roll])))) {
    return `dice should give ${shown(chances)}, not ${shown(Object.fromEntries(rolls.map(({ roll, chance }) => [roll, chance])))}`;
  }
  const own = features && [...rules.features(board, player)].map((each) => Math.max(-127, Math.min(127, each)));
  if (shown(own) !== shown(features)) return `features should give ${shown(features)}, not ${shown(own)}`;

  const found = resultsOf(rules, board, player, roll);
  if (shown(flatten(board)) !== shown(cells)) return "only play may change the board";
  const wanted = moves.map(([name, next, points, changes]) => {
    const after = Object.assign([...cells], changes);
    return { name, points, cells: after, player: next, key: keyOf(after, next) };
  });
  const without = (these, those) => these.filter(({ key }) => !those.some((other) => other.key === key));
  const [missing, extra] = [without(wanted, found), without(found, wanted)];
  if (missing.length && extra.length) {
    const pairs = extra.flatMap((ours) => missing.map((theirs) => ({ ours, theirs, words: contrast(ours, theirs) })));
    const { ours, theirs, words } = pairs.reduce((a, b) => (b.words.length < a.words.length ? b : a));
    return `play: if your move ${shown(ours.move)} is the Python's ${theirs.name}, then after it ${words.slice(0, 4).join("; ")}`;
  }
  if (missing.length) return `moves lacks the Python's ${missing.map(({ name }) => name).join(" and ")}`;
  if (extra.length) return `moves should not give ${extra.map(({ move }) => shown(move)).join(" or ")}`;
  for (const after of found) {
    const { points } = wanted.find(({ key }) => key === after.key);
    const ours = rules.outcome(after.board, after.player) ?? null;
    if (typeof ours === "boolean" || !isAlike(ours, points)) return `outcome should be ${points} after the move ${shown(after.move)}, not ${shown(ours)}`;
  }
}

/**
 * Compares `rules` with the game file's, on recorded turns and on every move from them.
 * @param {Rules} rules
 * @returns {string[]} Up to ten differences, from the earliest turn on; none if the rules agree.
 */
function checkRules(rules) {
  checkFunctions(rules, ["start", ...SEARCH_NEEDS]);
  const start = shown(nest(RECORDED[0].cells));
  const differences = shown(rules.start()) === start ? [] : [`start should give ${start}, not ${shown(rules.start())}`];
  for (const turn of RECORDED) {
    let difference;
    try {
      difference = differenceAt(rules, turn);
    } catch (error) {
      difference = `the rules threw ${error}`;
    }
    const rolled = INFO.hasDice ? ` with a roll of ${turn.roll}` : "";
    if (difference) differences.push(`${difference}. Player ${turn.player} is to move${rolled} on ${shown(nest(turn.cells))}`);
    if (differences.length === 10) break;
  }
  return differences;
}
