/** A weighted sum of the inputs. */
function buildModel({ weight, bias }) {
  const layer = firstLayer(1, (input) => weight[input], bias);
  return (row) => [layer(row)[0]];
}
