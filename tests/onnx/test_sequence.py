# SPDX-License-Identifier: BSD-3-Clause
"""Recurrent layers, loops and the operators of attention, against ONNX Runtime."""

import numpy as np
from builder import MICROSOFT, Builder, run
from handmade import parse
from suite import Case, check, compared
from test_random import float_case

NB_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
NB_FUNCTIONS = {"RNN": 1, "GRU": 2, "LSTM": 3}
# With how many of alpha and beta each takes. Those of the gates must be bounded.
BOUNDED = {"Sigmoid": 0, "Tanh": 0, "Softsign": 0, "HardSigmoid": 2, "ScaledTanh": 2}
FUNCTIONS = BOUNDED | {"Relu": 0, "Softplus": 0, "LeakyRelu": 1, "Elu": 1, "Affine": 2}


def activations(b, op, nb_directions):
    count = NB_FUNCTIONS[op]
    names = [b.pick(*(FUNCTIONS if i % count else BOUNDED)) for i in range(count * nb_directions)]
    lists = [[b.rng.uniform(0.2, 0.8) for name in names if FUNCTIONS[name] > k] for k in (0, 1)]
    return {
        "activations": names,
        "activation_alpha": lists[0] or None,
        "activation_beta": lists[1] or None,
    }


def recurrent_layer(rng):
    b = Builder(rng)
    op = b.pick("RNN", "GRU", "GRU", "LSTM", "LSTM")
    direction = b.pick("forward", "reverse", "bidirectional")
    sides, steps, batch = 1 + (direction == "bidirectional"), b.between(1, 9), b.pick(1, 1, 2, 3)
    width, size = b.between(1, 11), b.between(1, 21)
    rows = NB_GATES[op] * size

    def state():
        return b.pick(lambda: None, lambda: b.float_input((sides, batch, size)))()

    def lengths():
        return b.input([rng.integers(0, steps + 1, batch, np.int32) for _ in b.samples])

    operands = [
        b.float_input((steps, batch, width)),
        b.normal((sides, rows, width), width**-0.5),
        b.normal((sides, rows, size), 0.5 * size**-0.5),
        b.pick(None, b.normal((sides, 2 * rows), 0.3)),
        lengths() if b.chance(0.4) else None,
        state(),
    ]
    attributes = {"hidden_size": size, "direction": direction, "clip": b.pick(None, None, 0.8)}
    if b.chance(0.3):
        attributes |= activations(b, op, sides)
    if op == "GRU":
        attributes["linear_before_reset"] = b.pick(0, 1)
    if op == "LSTM":
        operands += [state(), b.pick(None, None, b.normal((sides, 3 * size), 0.3))]
        attributes["input_forget"] = b.pick(0, 0, 0, 1)
    return float_case(b, b.node(op, operands, 2 + (op == "LSTM"), **attributes))


def quantized_lstm(rng):
    """The reference is the float layer, since ONNX Runtime also rounds each step's operands."""
    shapes = (2, 3, 20), (2, 5, 20)
    stored = [rng.integers(-127, 128, shape, np.int8) for shape in shapes]
    scales = [np.float32(rng.uniform(0.002, 0.005, shape)) for shape in ((2,), (2, 20))]
    real = [(w * s.reshape(2, 1, -1)).swapaxes(1, 2) for w, s in zip(stored, scales, strict=True)]
    parameters = [p for s in scales for p in (s, np.zeros(s.shape, np.int8))]
    attributes = {"hidden_size": 5, "direction": "bidirectional"}
    b = Builder(rng)
    x = b.float_input((6, 1, 3))
    case = float_case(b, [b.add("LSTM", x, *real, **attributes)])
    b.nodes.clear()
    operands = x, *stored, *[None] * 5, *parameters
    case.model = b.model(b.add("DynamicQuantizeLSTM", *operands, domain=MICROSOFT, **attributes))
    return case


def einsum(rng):
    b = Builder(rng)
    equation = b.pick(
        *["bqd,bkd->bqk", "bhqk,bhkd->bqhd", "abc,cde->abde", "abcd,cde->abe", "...d,dk->...k"],
        *["ab,bc,cd->da", "aab->ab", "abab", "ab,ab->b", "a,b", "ba", "a...b,...b->a...", "ab,b->"],
    )
    sizes = {letter: b.between(1, 5) for letter in "abcdehkq"} | {".": 2}
    terms = equation.split("->")[0].replace("...", ".").split(",")
    shapes = [tuple(sizes[letter] for letter in term) for term in terms]
    operands = [b.float_input(shapes[0])]
    operands += [b.float_input(shape) if b.chance() else b.normal(shape) for shape in shapes[1:]]
    return float_case(b, [b.add("Einsum", *operands, equation=equation)])


def picked(rng):
    b = Builder(rng)
    shape = [b.between(1, 5) for _ in range(3)]
    x = b.float_input(tuple(shape))

    def integers(low, high, size):
        values = [rng.integers(low, high, size) for _ in b.samples]
        return b.input(values) if b.chance(0.7) else values[0]

    axis, first = b.between(0, 2), b.pick(0, 1)
    fewer = [b.between(1, size) for size in shape]
    ends = np.array(shape[first : first + 2])
    y = b.pick(
        lambda: b.add("GatherElements", x, integers(-shape[axis], shape[axis], fewer), axis=axis),
        lambda: b.add("GatherND", x, integers(-ends, ends, (shape[0], 3, 2)), batch_dims=first),
        lambda: b.add(
            "ScatterElements",
            x,
            integers(-shape[0], shape[0], (2, *shape[1:])),
            b.float_input((2, *shape[1:])),
        ),
        lambda: b.add("Trilu", x, integers(-3, 4, ()), upper=first),
        lambda: b.add(
            "ReverseSequence",
            x,
            integers(1, shape[first] + 1, shape[1 - first]),
            time_axis=first,
            batch_axis=1 - first,
        ),
    )()
    return float_case(b, [y])


PORTS = "(float[5,3] x, int64 n) => (float[] y, float[] z)"
CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64 four = {4}, int64 five = {5},
    int64 many = {100000}, bool yes = {1}, bool no = {0}, float half = {0.5}, float level = {2.0},
    float[3] start = {0.1, 0.2, 0.3}, int64[1] flat = {3}, int64[1] axis = {0},
    int64[1] two = {2}>"""
STEP = "r = Gather(x, i) p = Mul(h, half) next = Add(p, r)"


def loop(head, body, inputs="float[3] h", outputs="bool go, float[3] next"):
    return f"{head} <body = b (int64 i, bool c, {inputs}) => ({outputs}) {{ {body} }}>"


def carrying(limit, condition, body):
    return loop(f"y = Loop({limit}, {condition}, start)", body) + " z = Neg(y)"


def collecting(limit, condition, body):
    outputs = "bool go, float[3] next, float[3] shown"
    head = f"y, z = Loop({limit}, {condition}, start)"
    return loop(head, f"{body} shown = Tanh(next)", outputs=outputs)


def loop_graphs():
    same = "go = Identity(c)"
    small = "top = ReduceMax<keepdims = 0>(next) go = Less(top, half)"
    inner = """next = Loop(four, yes, h) <body = inner (int64 j, bool d, float[3] g)
        => (bool on, float[3] sum) { on = Identity(d) k = Max(i, j) r = Gather(x, k)
        t = Tanh(g) sum = Add(t, r) }>"""
    scan = """s, z = Scan<num_scan_inputs = 2, scan_input_axes = [0, 1],
        scan_input_directions = [0, 1], scan_output_axes = [-1], scan_output_directions = [1],
        body = b (float[3] h, float[3] u, float[3] v) => (float[3] next, float[3] shown)
        { p = Mul(h, u) next = Add(p, v) shown = Mul(next, outside) }>(start, x, t)"""
    counted = "later = Add(f, half) go = Less(later, level) next = Mul(h, later)"
    shaped = (
        "go = Identity(c) kept = Identity(s) r = Gather(x, i) u = Add(h, r) next = Reshape(u, s)"
    )
    return {
        "counted": collecting("five", "yes", f"{STEP} {same}"),
        "without_condition": collecting("four", '""', f"{STEP} {same}"),
        "by_condition": collecting('""', "yes", f"{STEP} k = Add(i, one) go = Less(k, four)"),
        "backwards": collecting(
            "five", "yes", f"k = Sub(four, i) r = Gather(x, k) next = Sub(r, h) {same}"
        ),
        "counter_as_value": collecting(
            "five",
            "yes",
            f"f = Cast<to = 1>(i) r = Gather(x, n) p = Mul(r, f) next = Add(h, p) {same}",
        ),
        "window": collecting(
            "four",
            "yes",
            "a = Unsqueeze(i, axis) e = Add(a, two) w = Slice(x, a, e) "
            f"r = ReduceMax<axes = [0], keepdims = 0>(w) next = Add(h, r) {same}",
        ),
        "no_trip": carrying("five", "no", f"{STEP} {same}"),
        "ends_early": carrying("five", "yes", f"{STEP} {small}"),
        "may_not_start": "go0 = Less(one, n) " + carrying("five", "go0", f"{STEP} {same}"),
        "bounded_count": "m = Min(n, five) " + carrying("m", "yes", f"{STEP} {same}"),
        "nested": collecting("five", "yes", f"{inner} {same}"),
        "float_counter": loop(
            'w, z = Loop("", yes, start, half)',
            counted,
            "float[3] h, float f",
            "bool go, float[3] next, float later",
        )
        + " y = Add(w, x)",
        "constant_stays": loop(
            "y, w = Loop(five, yes, start, flat)",
            shaped,
            "float[3] h, int64[1] s",
            "bool go, float[3] next, int64[1] kept",
        )
        + " z = Cast<to = 1>(w)",
        "scan": f"t = Transpose(x) outside = Gather(x, n) {scan} y = Neg(s)",
    }, {
        "unbounded": (carrying("n", "yes", f"{STEP} {same}"), "has no bound at load"),
        "endless": (carrying('""', "yes", f"next = Neg(h) {same}"), "more trips than the limit"),
        "too_long": (carrying("many", "yes", f"next = Neg(h) {same}"), "limit of 65536"),
        "ragged": (collecting("five", "yes", f"{STEP} {small}"), "how much the loop collects"),
        "growing": (
            carrying("five", "yes", f"next = Concat<axis = 0>(h, h) {same}"),
            "changes the type or shape",
        ),
    }


def loop_cases():
    rng = np.random.default_rng(1)
    samples = [[np.float32(rng.normal(size=(5, 3))), np.array(n % 5)] for n in range(10)]
    running, refused = loop_graphs()
    for name, body in running.items():
        model = parse(body, f"{PORTS} {CONSTANTS}", 17)
        yield f"loop_{name}", compared(model, samples, run(model, samples), 1e-5)
    for name, (body, text) in refused.items():
        yield f"loop_{name}", Case(parse(body, f"{PORTS} {CONSTANTS}", 17), [f"unsupported {text}"])


def bad_lengths(op):
    """A length outside the sequence fails that sample alone."""
    b = Builder(np.random.default_rng(1))
    x = b.float_input((4, 1, 2))
    dtype = np.int32 if op == "GRU" else np.int64
    lengths = b.input([np.array([n], dtype) for n in (4, 1, 2, 1, 3)])
    weights = [b.normal((1, 6, 2)), b.normal((1, 6, 2)), None] if op == "GRU" else []
    case = float_case(b, [b.add(op, x, *weights, lengths, hidden_size=2 if weights else None)])
    case.inputs[1][1][0], case.inputs[3][1][0] = 5, -1
    case.expect += ["fails 1", "fails 3"]
    return case


def main():
    counts = {recurrent_layer: 150, quantized_lstm: 1, einsum: 60, picked: 60}
    cases = {
        f"{make.__name__}_{seed}": make(np.random.default_rng([kind, seed]))
        for kind, (make, count) in enumerate(counts.items())
        for seed in range(count)
    }
    cases |= {f"bad_lengths_{op}": bad_lengths(op) for op in ("GRU", "ReverseSequence")}
    check("sequence", cases | dict(loop_cases()))


if __name__ == "__main__":
    main()
