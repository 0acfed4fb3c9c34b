"""Networks and linear models as ONNX graphs, which start from an encoding's inputs."""

import json
from typing import Any

import numpy as np

from sparring.errors import InputError, SparringError
from sparring.models.kinds.linear import Linear
from sparring.models.kinds.mlp import Network
from sparring.models.model import Model
from sparring.version import VERSION

SUFFIX = ".onnx"
# Old enough for any runtime in use, and new enough for a softmax along one axis.
_OPSET, _IR_VERSION = 13, 7
_OPERATORS = {"logistic": "Sigmoid", "tanh": "Tanh", "relu": "Relu"}
_Node = tuple[str, list[str], str]
"""An operator, its inputs and its output."""


def _dense(source: str, layer: str, tensors: dict[str, Any], target: str) -> list[_Node]:
    if f"{layer}bias" not in tensors:
        return [("MatMul", [source, f"{layer}weight"], target)]
    product = f"{layer}product"
    return [
        ("MatMul", [source, f"{layer}weight"], product),
        ("Add", [product, f"{layer}bias"], target),
    ]


def _network_nodes(network: Network, tensors: dict[str, Any]) -> list[_Node]:
    nodes, source = [], "inputs"
    for layer in (f"hidden{number}." for number in range(len(network.hidden))):
        nodes += _dense(source, layer, tensors, f"{layer}sums")
        nodes.append((_OPERATORS[network.activation], [f"{layer}sums"], source := f"{layer}units"))
    if network.policy:
        for name in {"output.weight", "output.bias"} & tensors.keys():
            value, policy = np.moveaxis(tensors[name], -1, 0)
            tensors[name], tensors[name.replace("output", "policy")] = (
                np.array(value),
                np.array(policy),
            )
        nodes += _dense(source, "policy.", tensors, "policy")
    if not network.outcomes:
        return nodes + _dense(source, "output.", tensors, "value")
    return [
        *nodes,
        *_dense(source, "output.", tensors, "logits"),
        ("Softmax", ["logits"], "probabilities"),
        ("MatMul", ["probabilities", "outcomes"], "value"),
    ]


def format_onnx(model: Model) -> bytes:
    """A graph from `inputs` (positions, n_inputs) to `value` (positions,), as `Model.predict`.

    A network with an output for each result also gives `probabilities` (positions, results),
    and one with a policy gives its logits as `policy` (positions).
    """
    architecture = model.architecture
    if not isinstance(architecture, Linear | Network):
        raise InputError(
            f"ONNX export is for networks and linear models, and this one is {architecture.kind}"
        )
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ModuleNotFoundError:
        raise SparringError(
            "ONNX needs the extra onnx: pip install '.[onnx]' in Sparring's folder"
        ) from None

    def port(name: str, *shape: int) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["positions", *shape])

    tensors, encoding = architecture.tensors(model.weights), architecture.encoding
    outputs = [port("value")]
    facts = {
        "game": json.dumps(model.game.identity),
        "encoding": encoding.name,
        "viewpoint": encoding.viewpoint.name.lower(),
        "weights_sha256": model.weights_sha256,
    }
    if isinstance(architecture, Linear):
        nodes = _dense("inputs", "", tensors, "value")
    else:
        nodes = _network_nodes(architecture, tensors)
        if architecture.policy:
            outputs.append(port("policy"))
        if architecture.outcomes:
            tensors["outcomes"] = np.array(architecture.outcomes, np.float32)
            outputs.append(port("probabilities", architecture.n_outputs))
            facts["outcomes"] = json.dumps(architecture.outcomes)
    graph = helper.make_graph(
        [helper.make_node(operator, sources, [target]) for operator, sources, target in nodes],
        architecture.kind,
        [port("inputs", encoding.n_inputs)],
        outputs,
        [numpy_helper.from_array(tensor, name) for name, tensor in tensors.items()],
    )
    exported = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="sparring",
        producer_version=VERSION,
    )
    helper.set_model_props(exported, facts)
    return bytes(exported.SerializeToString())
