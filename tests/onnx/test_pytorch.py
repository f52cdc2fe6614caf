# SPDX-License-Identifier: BSD-3-Clause
"""Seeded recurrent and attention models from both of PyTorch's exporters, against PyTorch.

Usage: test_pytorch.py [ROUNDS]
"""

import logging
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from suite import Case, check, compared
from torch import nn

VOCABULARY = 29
NB_SAMPLES = 5
TOLERANCE = 2e-5


class Recurrent(nn.Module):
    """Symbols in; the outputs of all steps and a verdict from the last states out."""

    def __init__(self, rng, kind, batch_first):
        super().__init__()
        width, size = (int(n) for n in rng.integers(1, 27, 2))
        settings = {"num_layers": int(rng.integers(1, 3)), "bidirectional": rng.random() < 0.5}
        self.embedding = nn.Embedding(VOCABULARY, width)
        self.layer = kind(width, size, batch_first=batch_first, **settings)
        self.head = nn.Linear(size, 3)

    def forward(self, symbols):
        outputs, states = self.layer(self.embedding(symbols))
        last = states[0] + states[1] if isinstance(states, tuple) else states
        return outputs, self.head(last[-1])


class Packed(nn.Module):
    """Each sequence has a length of its own."""

    def __init__(self, kind, is_sorted):
        super().__init__()
        self.is_sorted = is_sorted
        self.layer = kind(3, 7, batch_first=True, bidirectional=True)

    def forward(self, x, lengths):
        packed = nn.utils.rnn.pack_padded_sequence(x, lengths, True, self.is_sorted)
        outputs, states = self.layer(packed)
        outputs = nn.utils.rnn.pad_packed_sequence(outputs, batch_first=True)[0]
        return outputs.sum(1), (states[0] if isinstance(states, tuple) else states).transpose(0, 1)


class Step(nn.Module):
    """One packet, with the flow's state as an input and an output."""

    def __init__(self):
        super().__init__()
        self.cell = nn.LSTMCell(3, 7)

    def forward(self, x, output, memory):
        return self.cell(x, (output, memory))


class Causal(nn.Module):
    """Attention on the past, read at each sequence's own last step."""

    def __init__(self, rng):
        super().__init__()
        self.nb_heads = int(rng.integers(1, 4))
        self.projection = nn.Linear(3, 3 * 5 * self.nb_heads)

    def forward(self, x, lengths):
        parts = self.projection(x).unflatten(-1, (3, self.nb_heads, -1))
        queries, keys, values = torch.einsum("btphd->pbhtd", parts)
        y = nn.functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
        return (y.transpose(1, 2)[torch.arange(x.shape[0]), lengths - 1],)


def export(model, example, free_axes, is_dynamo, opset=None):
    """The free axes are a dictionary for each input, from the axis to its name."""
    names = [f"x{i}" for i in range(len(example))]
    if is_dynamo:
        free = {"dynamic_shapes": free_axes, "external_data": False, "verbose": False}
    else:
        free = {"dynamic_axes": dict(zip(names, free_axes, strict=True))}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        torch.onnx.export(
            model, example, path, input_names=names, dynamo=is_dynamo, opset_version=opset, **free
        )
        return path.read_bytes()


def case(model, file, draw, *expect):
    samples = [draw(1) for _ in range(NB_SAMPLES)]
    with torch.no_grad():
        outputs = [[y.numpy() for y in model(*sample)] for sample in samples]
    inputs = [[x.numpy() for x in sample] for sample in samples]
    return compared(file, inputs, outputs, TOLERANCE, *expect)


def recurrent_cases(rng, number, is_dynamo):
    kind, batch_first = (nn.LSTM, nn.GRU, nn.RNN)[number % 3], rng.random() < 0.5
    model, length = Recurrent(rng, kind, batch_first).eval(), int(rng.integers(2, 12))

    def draw(batch):
        return (torch.randint(VOCABULARY, (batch, length) if batch_first else (length, batch)),)

    # The newer exporter fixes the length of a recurrent layer, whatever it is told.
    has_free_length = not is_dynamo and number % 2 == 0
    axes = {int(not batch_first): "batch"} | ({int(batch_first): "T"} if has_free_length else {})
    file = export(model, draw(2), [axes], is_dynamo)
    yield "recurrent", case(model, file, draw, f"dim T:{length}")
    if has_free_length:
        yield "unfixed", Case(file, ["unsupported the devarg dim=T:N"])


def other_cases(rng, is_dynamo):
    def with_lengths(batch):
        return torch.randn(batch, 6, 3), torch.randint(1, 7, (batch,)).sort(descending=True)[0]

    def with_state(batch):
        return torch.randn(batch, 3), torch.randn(batch, 7), torch.randn(batch, 7)

    models = [("step", Step(), with_state, None), ("causal", Causal(rng), with_lengths, None)]
    if is_dynamo:
        models.append(("attention_operator", Causal(rng), with_lengths, 23))
    else:
        models.append(("packed", Packed(nn.LSTM, True), with_lengths, None))
        models.append(("unsorted", Packed(nn.GRU, False), with_lengths, None))
    for name, model, draw, opset in models:
        example = draw(2)
        file = export(model.eval(), example, [{0: "batch"} for _ in example], is_dynamo, opset)
        # Sorting mixes the batch, so its length has to be stated.
        yield name, case(model, file, draw, *["dim batch:1"] * (name == "unsorted"))


def main():
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    torch.manual_seed(1)
    rng = np.random.default_rng(1)
    cases = {}
    for exporter, count in (("older", 12), ("dynamo", 3)):
        is_dynamo = exporter == "dynamo"
        for number in range(count * rounds):
            for name, made in recurrent_cases(rng, number, is_dynamo):
                cases[f"{exporter}_{name}_{number}"] = made
        cases |= {f"{exporter}_{name}": made for name, made in other_cases(rng, is_dynamo)}
    check("pytorch", cases)


if __name__ == "__main__":
    main()
