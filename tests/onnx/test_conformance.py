# SPDX-License-Identifier: BSD-3-Clause
"""ONNX's own operator tests: each passes or is refused at load.

They give weights, shapes and axes as inputs, where a real model has constants. So each also runs
with all inputs but the first turned into initializers.

The tests named in passing/SOURCE.txt must pass. After adding an operator, run with --pin to add
those that pass now.

Usage: test_conformance.py debian|wheel [--pin]
"""

import shutil
import sys
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from suite import Case, judge, ports, write

DEBIAN = Path("/usr/share/libonnx-testdata/data")
SOURCES = {
    "debian": [DEBIAN / name for name in ("node", "pytorch-converted", "pytorch-operator")],
    # The pinned Python package has the current operator sets.
    "wheel": [Path(onnx.__file__).parent / "backend/test/data/node"],
}
PIN_HEADER = """\
# SPDX-License-Identifier: BSD-3-Clause
# A test, and the forms in which it passes.
"""
# In ONNX 1.17 these expect a wrapped result. Later releases and ONNX Runtime saturate.
MISTAKEN = {"1.17": "test_qlinearmatmul_?D_int8_*"}
# Its float64 input equals a threshold, and no longer does once it is offered as float32.
NEEDS_FLOAT64_PORT = "test_ai_onnx_ml_tree_ensemble_single_tree"

# ONNX's runner allows a relative 1e-3. Sums that cancel need an absolute part too.
TOLERANCE = ["scaled 1e-6", "relative 1e-3", "absolute 1e-7"]


def tensors(folder, kind):
    paths = sorted(folder.glob(f"{kind}_*.pb"), key=lambda path: int(path.stem.split("_")[1]))
    return [onnx.load_tensor(path) for path in paths]


def fed_inputs(graph):
    constants = {tensor.name for tensor in graph.initializer}
    return [port for port in graph.input if port.name not in constants]


def has_plain_ports(model, arrays):
    """Whether the signature is that of the arrays, even if the engine lacks an operator."""
    has_scales = any("Linear" in node.op_type for node in model.graph.node)
    return not has_scales and all(
        a.size > 0 and a.dtype.isbuiltin == 1 and a.dtype != object for a in arrays
    )


def as_offered(tensor):
    array = numpy_helper.to_array(tensor)
    with np.errstate(over="ignore"):
        return array.astype("float32") if array.dtype == "float64" else array


def make_case(model, inputs, outputs):
    inputs, outputs = ([as_offered(t) for t in side] for side in (inputs, outputs))
    expect = ["optional", *TOLERANCE]
    if any(node.op_type == "DynamicQuantizeLinear" for node in model.graph.node):
        # These hold ties that exist only after rounding to float32.
        expect.append("precise off")
    if has_plain_ports(model, inputs + outputs):
        expect += ports(inputs, outputs)
    return Case(model.SerializeToString(), expect, [inputs], [outputs])


def variants(folder):
    model = onnx.load(folder / "model.onnx")
    graph = model.graph
    if not all(port.type.HasField("tensor_type") for port in [*graph.input, *graph.output]):
        yield "plain", Case(model, ["optional"])
        return
    inputs, outputs = (tensors(folder / "test_data_set_0", kind) for kind in ("input", "output"))
    pairs = zip([*fed_inputs(graph), *graph.output], inputs + outputs, strict=True)
    if any(port.type.tensor_type.elem_type != tensor.data_type for port, tensor in pairs):
        # Old releases store bfloat16 as uint16, and truncate where the specification rounds.
        print(f"Skipping {folder.name}, whose data and model differ in type")
        return
    yield "plain", make_case(model, inputs, outputs)
    if len(inputs) > 1:
        for port, tensor in zip(fed_inputs(graph)[1:], inputs[1:], strict=True):
            tensor.name = port.name
            graph.initializer.append(tensor)
        yield "constants", make_case(model, inputs[:1], outputs)


def read_pins(path):
    rows = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    return {f"{test}.{variant}" for test, *forms in rows for variant in forms}


def write_pins(path, names):
    forms = {}
    for name in sorted(names):
        test, variant = name.rsplit(".", 1)
        forms.setdefault(test, []).append(variant)
    path.write_text(PIN_HEADER + "".join(f"{test} {' '.join(forms[test])}\n" for test in forms))


def main():
    source = sys.argv[1]
    tests = [path.parent for folder in SOURCES[source] for path in folder.glob("*/model.onnx")]
    if not tests:
        print(f"Skipping ONNX's operator tests: {SOURCES[source][0]} has none")
        sys.exit(77)
    release = onnx.__version__.rsplit(".", 1)[0] if source == "wheel" else None
    cases = {
        f"{test.parent.name}.{test.name}.{variant}": case
        for test in tests
        if not fnmatch(test.name, MISTAKEN.get(release, "")) and test.name != NEEDS_FLOAT64_PORT
        for variant, case in variants(test)
    }
    folders = write(source, cases)
    passed = {Path(line[5:]) for line in judge(folders) if line.startswith("PASS ")}
    # Other builds need not repeat thousands of refusals.
    for folder in set(folders) - passed:
        shutil.rmtree(folder)

    names = {path.name for path in passed}
    plain = sum(name.endswith(".plain") for name in names)
    either = len({path.stem for path in passed})
    print(f"Of {len(tests)} tests, {plain} pass as they are, and {either} either way")

    path = Path(__file__).parent / "passing" / f"{source}.txt"
    pinned = read_pins(path)
    # Another release of ONNX may lack some of the tests.
    if lost := (pinned & cases.keys()) - names:
        sys.exit("These no longer pass: " + " ".join(sorted(lost)))
    if len(pinned & names) < len(pinned) // 2:
        sys.exit(f"Most of the tests in {path} do not exist")
    if "--pin" in sys.argv:
        write_pins(path, pinned | names)
    elif names - pinned:
        print("These pass, and --pin would add them:", *sorted(names - pinned))


if __name__ == "__main__":
    main()
