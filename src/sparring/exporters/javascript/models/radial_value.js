/** A weighted sum of Gaussian bumps. */
function buildModel({ centres, coefficients, bias, gamma }) {
  const inputs = centres.length / coefficients.length;
  const squared = (numbers) => numbers.reduce((sum, each) => sum + each * each, 0);
  const sizes = Array.from(coefficients, (_, n) => squared(centres.subarray(n * inputs, (n + 1) * inputs)));
  const layer = firstLayer(sizes.length, (input, n) => -2 * centres[n * inputs + input], sizes);
  const tables = ENCODING.tables.map((table) => table.map(squared));
  return (row) => {
    const own = row.reduce((sum, value, cell) => sum + tables[ENCODING.tableOf[cell]][value], 0);
    return [layer(row).reduce((sum, rest, n) => sum + coefficients[n] * Math.exp(-gamma * (own + rest)), bias[0])];
  };
}
