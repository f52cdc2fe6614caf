#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Train a small LSTM for qdev-payload-watch on the synthetic, model-labelled text of texts.py.

The model has the form of Snort's: one float for each byte, with zeros on the left.
"""

import argparse
from pathlib import Path
from random import Random

import keras
import numpy as np
import tensorflow as tf
import texts

LENGTH = 64
EMBEDDING_SIZE = 16
UNITS = 16
TRAINING_COUNT = 12_000
HELD_OUT_COUNT = 1000
BATCH_SIZE = 100


def pad(text: str) -> list[int]:
    return list(text.encode()[:LENGTH].rjust(LENGTH, b"\0"))


def make_examples(random: Random, count: int) -> tuple[np.ndarray, np.ndarray]:
    labels = [random.random() < 0.5 for _ in range(count)]
    rows = [pad(random.choice([texts.target, texts.domain])(random, label)) for label in labels]
    return np.array(rows, np.float32), np.array(labels, np.float32)


def train(random: Random) -> keras.Model:
    model = keras.Sequential(
        [
            keras.Input([LENGTH]),
            keras.layers.Embedding(256, EMBEDDING_SIZE),
            keras.layers.LSTM(UNITS),
            keras.layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile(keras.optimizers.Adam(0.02, clipnorm=1), "binary_crossentropy")
    model.fit(*make_examples(random, TRAINING_COUNT), batch_size=BATCH_SIZE, verbose=0)
    rows, labels = make_examples(random, HELD_OUT_COUNT)
    right = np.mean((np.ravel(model(rows)) > 0.5) == labels)
    print(f"Right on {right:.1%} of {HELD_OUT_COUNT} new texts from the same templates")
    return model


def export(model: keras.Model) -> bytes:
    """With a batch of 1 the loop needs only built-in operators. qdev still runs whole bursts."""
    text = keras.Input([LENGTH], batch_size=1, name="text")
    return bytes(tf.lite.TFLiteConverter.from_keras_model(keras.Model(text, model(text))).convert())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="MODEL")
    args = parser.parse_args()
    keras.utils.set_random_seed(0)
    args.output.write_bytes(export(train(Random(0))))


if __name__ == "__main__":
    main()
