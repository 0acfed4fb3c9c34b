/** A weight for each placement of each pattern, looked up by the cells there as digits. */
function buildModel({ weight, table_start: starts, placed, place_value: placeValues, board_cells: boardCells, phases }) {
  const perPhase = weight.length / phases.length;
  const [first, indices] = [Int32Array.from(starts), new Int32Array(starts.length)];
  // For each cell, pairs of a placement that holds it and its place value there.
  const uses = ENCODING.tableOf.map(() => []);
  placed.forEach((cells, n) => cells.forEach((cell, digit) => placeValues[n][digit] && uses[cell].push(n, placeValues[n][digit])));
  return (row) => {
    let occupied = 0;
    indices.set(first);
    for (let cell = 0; cell < row.length; cell++) {
      if (!row[cell]) continue;
      if (cell < boardCells) occupied++;
      for (let at = 0, pairs = uses[cell]; at < pairs.length; at += 2) indices[pairs[at]] += row[cell] * pairs[at + 1];
    }
    const offset = perPhase * (phases.filter((least) => least <= occupied).length - 1);
    let sum = 0;
    for (let n = 0; n < indices.length; n++) sum += weight[offset + indices[n]];
    return [sum];
  };
}
