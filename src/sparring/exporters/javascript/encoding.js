/** The weights are whole multiples of `step`, in digits of five bits. A 0 is followed by a count of further zeros. */
function unpack({ size, step, digits }) {
  const worth = new Uint8Array(128);
  [...ENCODING.alphabet].forEach((digit, index) => (worth[digit.charCodeAt(0)] = index));
  let at = 0;
  const next = () => {
    let number = 0;
    for (let place = 1; ; place *= 32) {
      const digit = worth[digits.charCodeAt(at++)];
      number += (digit & 31) * place;
      if (digit < 32) return number;
    }
  };
  const weights = new Float32Array(size);
  for (let index = 0; index < size; index++) {
    const number = next();
    if (number) weights[index] = step * (number % 2 ? -(number + 1) / 2 : number / 2);
    else index += next();
  }
  return weights;
}

/** Whole numbers from 0: for each cell, the turn, the count of each kind of piece, and any features. */
function encode(cells, player, features) {
  const { sources, signs, lows, highs, squares, counted, tableOf } = ENCODING;
  const row = new Uint8Array(tableOf.length);
  for (let cell = 0; cell < cells.length; cell++) {
    const seen = player === 1 ? cells[sources[cell]] * signs[cell] : cells[cell];
    const within = Math.max(lows[cell], Math.min(highs[cell], seen));
    row[cell] = within < 0 ? within + highs[cell] - lows[cell] + 1 : within;
  }
  const turn = cells.length;
  row[turn] = player === 1 ? 0 : 1;
  for (const square of squares) {
    const kind = row[square];
    if (kind && kind <= counted && row[turn + kind] < 255) row[turn + kind]++;
  }
  features.forEach((feature, index) => (row[turn + counted + 1 + index] = Math.max(-127, Math.min(127, feature))));
  return row;
}

/**
 * A function from an encoded position to its inputs times a matrix, whose item `weight(input, unit)` gives.
 * The products are summed in advance for each value of each cell, and most cells are 0.
 */
function firstLayer(units, weight, bias = new Float32Array(units)) {
  const tables = ENCODING.tableOf.map((table) => ENCODING.tables[table]);
  let inputs = 0;
  const firsts = tables.map((table) => (inputs += table[0].length) - table[0].length);
  const product = (cell, amounts, sums = new Float64Array(units)) => {
    amounts.forEach((amount, input) => {
      for (let unit = 0; amount && unit < units; unit++) sums[unit] += amount * weight(firsts[cell] + input, unit);
    });
    return sums;
  };
  const empty = tables.reduce((sums, table, cell) => product(cell, table[0], sums), Float64Array.from(bias));
  const changes = tables.map(() => []);
  const sums = new Float64Array(units);
  return (row) => {
    sums.set(empty);
    for (let cell = 0; cell < row.length; cell++) {
      if (!row[cell]) continue;
      const table = tables[cell];
      const change = (changes[cell][row[cell]] ??= product(cell, table[row[cell]].map((amount, n) => amount - table[0][n])));
      for (let unit = 0; unit < units; unit++) sums[unit] += change[unit];
    }
    return sums;
  };
}

const model = buildModel({ ...MODEL, ...Object.fromEntries(Object.entries(WEIGHTS).map(([name, each]) => [name, unpack(each)])) });

/** The model's value for `player`, who is to move, and its policy's log-odds for that side if it has one. */
function estimate(rules, board, cells, player) {
  const features = INFO.features ? [...rules.features(board, player)] : [];
  if (features.length !== INFO.features) throw new RangeError(`features must give ${INFO.features} numbers, not ${features.length}`);
  const [output, logit = 0] = model(encode(cells, player, features));
  const sign = ENCODING.forWaitingSide ? -1 : player;
  return [sign * output, sign * logit];
}

/**
 * The model's estimate for `player`, who is to move. It takes no notice of a finished game.
 * @param {Board} board
 * @param {Player} player
 * @param {Pick<Rules, "features">} [rules]  Only for a model that was trained with features.
 * @returns {number}
 */
function value(board, player, rules) {
  checkTurn(board, player);
  checkFunctions(rules, INFO.features ? ["features"] : []);
  return estimate(rules, board, flatten(board), player)[0];
}
