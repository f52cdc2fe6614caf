# SPDX-License-Identifier: BSD-3-Clause
"""What a model's ports and metadata come out as, and which free axes count as a batch."""

import layers
import numpy as np
from builder import Builder, run
from handmade import ROW, parse
from onnx import helper
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException
from suite import Case, check, compared
from test_random import chain

RNG = np.random.default_rng(1)
NB_RANDOM_GRAPHS = 250
BATCH = 5


def normal(*shape):
    return RNG.normal(size=shape).astype(np.float32)


def works(model, shapes, *expect):
    samples = [[normal(*shape) for shape in shapes] for _ in range(3)]
    return compared(model, samples, run(model, samples), 2e-5, *expect)


def floats(name, *shape):
    values = ", ".join(f"{value:.3f}" for value in normal(*shape).ravel())
    return f"float[{','.join(map(str, shape))}] {name} = {{{values}}}"


def model_of(body, shape, constants="", opset=17):
    ports = f"(float[{shape}] x) => (float[] y) " + (f"<{constants}>" if constants else "")
    return parse(body, ports, opset)


def mixing_cases():
    """Each is refused by the name of its free axis, and runs once that is fixed to 6."""
    conv = "t = Transpose<perm = [1, 2, 0]>(x) y = Conv{}(t, w)"
    first = "int64[1] zero = {0}, int64[1] one = {1}"
    rnn = f"{floats('w', 1, 2, 3)}, {floats('r', 1, 2, 2)}"
    encoded = "s = Shape<end = 1>(x) p = Slice(table, zero, s) y = Add(x, p)"
    models = {
        "softmax": ("y = Softmax(x)", "T", ""),
        "padded_conv": (conv.format("<pads = [1, 1]>"), "T,1,3", floats("w", 2, 3, 3)),
        "conv": (conv.format(""), "T,1,3", floats("w", 2, 3, 5)),
        "centred": ("m = ReduceMean<axes = [0]>(x) y = Sub(x, m)", "T,4", ""),
        "share_of_total": ("m = ReduceMax(x) y = Div(x, m)", "T,4", ""),
        "pooled": ("y = ReduceMean<axes = [1]>(x)", "1,T,4", ""),
        "first_step": ("y = Slice(x, zero, one)", "T,4", first),
        "attention": ("t = Transpose(x) y = MatMul(x, t)", "T,4", ""),
        "scanned": ("y = RNN<hidden_size = 2>(x, w, r)", "T,1,3", rnn),
        "position": (encoded, "T,2", f"{first}, {floats('table', 9, 2)}"),
        "even_only": ("s = Softmax(x) y = Reshape(s, pairs)", "T", "int64[2] pairs = {-1, 2}"),
        "argmax": ("i = ArgMax(x) y = Cast<to = 1>(i)", "T", ""),
        "beside_batch": ("y = Softmax<axis = 0>(x)", "T,N,2", ""),
        "second_free": ("y = Relu(x)", "T,batch", ""),
    }
    for name, (body, shape, constants) in models.items():
        model = model_of(body, shape, constants)
        sizes = [{"T": 6, "N": 1, "batch": 1}.get(dim) or int(dim) for dim in shape.split(",")]
        yield f"{name}_named", Case(model, ["unsupported input 'x': dimension 'T' is free"])
        yield f"{name}_remedy", Case(model, ["unsupported the devarg dim=T:N"])
        yield f"{name}_fixed", works(model, [sizes], "dim T:6")
    anonymous = model_of("y = Softmax(x)", "?,?")
    yield "anonymous_remedy", Case(anonymous, ["unsupported dim=1:N"])
    yield "anonymous_fixed", works(anonymous, [(1, 6)], "dim 1:6")
    flat = model_of("f = Flatten(x) y = MatMul(f, w)", "1,T,2", floats("w", 12, 2))
    yield "misfit_remedy", Case(flat, ["invalid the devarg dim=T:N"])


def batch_cases():
    rnn = f"{floats('w', 1, 6, 3)}, {floats('r', 1, 6, 2)}"
    gru = "y = GRU<hidden_size = 2>(x, w, r)"
    merged = "r = Reshape(x, rows) y = Softmax(r)"
    yield "time_first", works(model_of(gru, "4,batch,3", rnn), [(4, 1, 3)])
    yield "time_fixed", works(model_of(gru, "T,batch,3", rnn), [(4, 1, 3)], "dim T:4")
    yield "loss", works(model_of("s = Mul(x, x) m = ReduceMean(s) y = Sqrt(m)", "N,4"), [(1, 4)])
    yield "total", works(model_of("y = ReduceSum(x)", "N,4"), [(1, 4)])
    yield "merged", works(model_of(merged, "N,2,4", "int64[2] rows = {-1, 4}"), [(1, 2, 4)])
    yield "built_for_one", works(model_of(merged, "N,4", "int64[2] rows = {1, 4}"), [(1, 4)])
    yield "unused_dim", works(model_of("y = Relu(x)", "N,4"), [(1, 4)], "dim T:6", "dim 1:9")
    own_range = model_of("q, s, z = DynamicQuantizeLinear(x) y = Mul(x, s)", "N,4")
    yield "own_range", works(own_range, [(1, 4)])


def run_batch(model, batch, is_free):
    """The first output for the free inputs of all samples joined, or None if that cannot run."""
    columns = zip(zip(*batch, strict=True), is_free, strict=True)
    inputs = [np.concatenate(column) if free else column[0] for column, free in columns]
    try:
        return run(model, [inputs])[0][0]
    except (Fail, InvalidArgument, RuntimeException):
        return None


def random_case(seed):
    """ONNX Runtime on a real batch tells whether the samples stay apart, or are mixed."""
    b = Builder(np.random.default_rng([seed]), nb_samples=BATCH + 1)
    b.frees_batch = True
    model = b.model(chain(b, layers.LAYERS, b.between(1, 3))[-1])
    is_free = [
        any(dim.dim_param for dim in port.type.tensor_type.shape.dim) for port in model.graph.input
    ]
    *batch, spare = [
        [own if free else first for own, first, free in zip(s, b.samples[0], is_free, strict=True)]
        for s in b.samples
    ]
    whole = run_batch(model, batch, is_free)
    if not any(is_free) or whole is None:
        return None
    alone = run(model, batch)
    for axis in np.flatnonzero(np.array(whole.shape) % BATCH == 0):
        joined = np.concatenate(
            [np.atleast_1d(y) for [y] in alone], axis % max(alone[0][0].ndim, 1)
        )
        if joined.shape == whole.shape and np.allclose(joined, whole, atol=1e-5):
            return compared(model, batch, alone, 2e-5 * max(np.abs(whole).max(), 1))
    changes = [
        ~np.isclose(run_batch(model, [*batch[:s], spare, *batch[s + 1 :]], is_free), whole)
        for s in range(BATCH)
    ]
    if whole.size > 1 and np.sum(changes, axis=0).max() > 1:
        return Case(model, ["unsupported dim=N:N"])
    return None


def name_cases():
    long = "n" * 127
    for case, given, reported in (
        ("long", [long, "y"], [long, "y"]),
        ("cut", [long + "a", long + "b"], [long, long[:-2] + "#2"]),
        ("unprintable", ["\u00e9", "\u00e8"], ["??", "??#2"]),
    ):
        model = parse("y = Relu(x)", ROW)
        node = model.graph.node[0]
        model.graph.input[0].name, model.graph.output[0].name = given
        node.input[0], node.output[0] = given
        yield f"name_{case}", works(model, [(1, 4)], "names " + " ".join(reported))


def metadata_case():
    model = parse("y = Relu(x)", ROW)
    model.producer_name, model.producer_version, model.model_version = "trainer", "2.1", 7
    model.doc_string = "Finds scans"
    helper.set_model_props(model, {"trained": "on Monday", "features": '["a", "b"]'})
    pairs = ["trained on Monday", 'features ["a", "b"]', "producer trainer 2.1", "version 7"]
    pairs += ["description Finds scans", "classes"]
    return works(model, [(1, 4)], *[f"metadata {pair}" for pair in pairs])


def float64_case():
    model = parse("y = Mul(x, x)", "(double[N,4] x) => (double[N,4] y)")
    x = normal(1, 4)
    return compared(model, [[x]], [[x * x]], 1e-6)


def version_cases():
    newer = parse("y = Relu(x)", ROW, opset=28)
    yield "newer_set", Case(newer, ["unsupported operator set 28 of ai.onnx is newer"])
    scaler = parse("y = ai.onnx.ml.Scaler<offset = [1.0], scale = [2.0]>(x)", ROW)
    unused = parse("y = Relu(x)", ROW)
    x = normal(1, 4)
    scaler.opset_import[1].version = unused.opset_import[1].version = 6
    yield "newer_ml_set", Case(scaler, ["unsupported operator set 6 of ai.onnx.ml"])
    yield "newer_unused_set", compared(unused, [[x]], [[np.maximum(x, 0)]], 0)
    option = parse("y = Softmax<axis = 1, temperature = 2.0>(x)", ROW)
    yield "newer_attribute", Case(option, ["unsupported attribute 'temperature'"])


def main():
    random = {f"random_{seed}": random_case(seed) for seed in range(NB_RANDOM_GRAPHS)}
    random = {name: case for name, case in random.items() if case is not None}
    nb_mixed = sum(not case.inputs for case in random.values())
    assert min(nb_mixed, len(random) - nb_mixed) >= 5, (nb_mixed, len(random))
    named = [*mixing_cases(), *batch_cases(), *name_cases(), *version_cases()]
    check("signature", dict(named, metadata=metadata_case(), float64=float64_case(), **random))


if __name__ == "__main__":
    main()
