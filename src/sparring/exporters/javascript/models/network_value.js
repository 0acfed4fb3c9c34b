/** A fully connected network. Its outputs are the value and any policy, or else the log-odds of each result. */
function buildModel({ activation, layers, outcomes, ...tensors }) {
  const activate = { relu: (x) => (x > 0 ? x : 0), tanh: Math.tanh, logistic: (x) => 1 / (1 + Math.exp(-x)) }[activation];
  const names = [...Array.from({ length: layers }, (_, n) => `hidden${n}`), "output"];
  const [first, ...later] = names.map((name) => ({ weight: tensors[`${name}.weight`], bias: tensors[`${name}.bias`] }));
  const layer = firstLayer(first.bias.length, (input, unit) => first.weight[input * first.bias.length + unit], first.bias);
  let width = first.bias.length;
  for (const each of later) each.sums = new Float64Array((width = each.weight.length / width));
  return (row) => {
    let before = layer(row);
    for (const { weight, bias, sums } of later) {
      if (bias) sums.set(bias);
      else sums.fill(0);
      for (let input = 0, count = sums.length; input < before.length; input++) {
        const amount = activate(before[input]);
        if (amount) for (let unit = 0, at = input * count; unit < count; unit++) sums[unit] += amount * weight[at + unit];
      }
      before = sums;
    }
    if (!outcomes.length) return [...before];
    const odds = before.map((logit) => Math.exp(logit - Math.max(...before)));
    return [odds.reduce((sum, each, n) => sum + each * outcomes[n], 0) / odds.reduce((sum, each) => sum + each)];
  };
}
