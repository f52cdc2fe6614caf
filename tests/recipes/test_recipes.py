#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""The manual's code, run as it stands, gives files with the frameworks' own predictions."""

import re
import unittest
from pathlib import Path

import catboost
import keras
import lightgbm
import make_captures
import numpy as np
import onnx
import pandas as pd
import tensorflow as tf
import xgboost
from manual import RECIPES, ROOT, ManualTest, follow, infer, read_blocks, report, shell
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

FOREST = {"n_estimators": 5, "max_depth": 6, "random_state": 0}


def with_gaps(x, y):
    """NaN in every feature, and more often in one class, so that its route matters."""
    is_missing = np.random.default_rng(3).random(x.shape) < 0.05 + 0.15 * y[:, None]
    return np.where(is_missing, np.float32("nan"), x)


def make_lightgbm():
    return lightgbm.LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1)


def make_xgboost():
    return xgboost.XGBClassifier(n_estimators=20, n_jobs=1, enable_categorical=True)


class Page(unittest.TestCase):
    def test_every_recipe_has_a_test(self):
        tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
        for name in RECIPES:
            self.assertRegex(tests, rf'(follow|assert_loses_little)\(\s*"{name}"')
        self.assertTrue(all(re.fullmatch(r"[\w-]+", name) for name in RECIPES))


class Boosters(ManualTest):
    def setUp(self):
        super().setUp()
        self.x, self.x_test = with_gaps(self.x, self.y), with_gaps(self.x_test, self.y_test)

    def test_lightgbm(self):
        model = make_lightgbm().fit(self.x, np.array(["web", "scan"])[self.y])
        follow("lightgbm", model=model)
        self.assert_classifies_as(infer("model.txt", self.x_test), model, self.x_test)

    def test_xgboost(self):
        model = make_xgboost().fit(self.x, self.y)
        follow("xgboost", model=model)
        self.assert_classifies_as(infer("model.ubj", self.x_test), model, self.x_test)

    def test_catboost(self):
        model = catboost.CatBoostClassifier(20, thread_count=1, verbose=0).fit(self.x, self.y)
        follow("catboost", model=model)
        self.assert_classifies_as(infer("model.cbm", self.x_test), model, self.x_test)

    def make_frame(self, x, ports):
        random = np.random.default_rng(len(ports))
        frame = pd.DataFrame(x, columns=["total bytes", "packets", "gap", "syn", "udp", "skew"])
        frame.insert(1, "port", random.choice(ports, len(x)))
        frame["protocol"] = random.choice([1, 6, 17], len(x))
        frame["service"] = random.choice(["dns", "http", "ssh"], len(x))
        return frame.astype(dict.fromkeys(["port", "protocol", "service"], "category"))

    def test_categories(self):
        train = self.make_frame(self.x, [22, 53, 80, 443, 8080])
        y = self.y ^ train.port.isin([53, 443]) ^ (train.protocol == 6) ^ (train.service == "ssh")
        # This frame has other codes than that of the training. XGBoost refuses unseen categories.
        for model, file, ports in (
            (make_lightgbm(), "model.txt", [23, 80, 443, 8080]),
            (make_xgboost(), "model.ubj", [80, 443, 8080]),
        ):
            with self.subTest(file):
                frame = self.make_frame(self.x_test, ports)
                follow("lightgbm" if file == "model.txt" else "xgboost", model=model.fit(train, y))
                inputs = follow("categories", train=train, frame=frame)["inputs"]
                self.assert_classifies_as(infer(file, inputs), model, frame)
                frame[frame.columns[::-1]].assign(source="10.0.0.1").to_csv("frame.csv")
                self.assert_classifies_as(infer(file, "frame.csv"), model, frame)

    def test_raw_numbers_as_categories(self):
        ports = np.random.default_rng(4).choice([22, 53, 80, 443], (len(self.x), 1))
        x = np.hstack([ports, self.x], dtype=np.float32)
        model = make_lightgbm().fit(x, self.y ^ (ports[:, 0] == 53), categorical_feature=[0])
        follow("lightgbm", model=model)
        self.assert_classifies_as(infer("model.txt", x), model, x)


class Keras(ManualTest):
    def train(self, x, *first_layers):
        keras.utils.set_random_seed(0)
        dense = [keras.layers.Dense(16, "relu"), keras.layers.Dense(1, "sigmoid")]
        model = keras.Sequential([keras.Input(x.shape[1:]), *first_layers, *dense])
        model.compile(keras.optimizers.Adam(0.03), "binary_crossentropy")
        model.fit(x, self.y, batch_size=100, epochs=2, verbose=0)
        return model

    def test_float32_takes_raw_features(self):
        normalization = keras.layers.Normalization(mean=self.x.mean(0), variance=self.x.var(0))
        model = self.train(self.x, normalization)
        follow("keras", model=model)
        scores = infer("model.tflite", self.x_test)
        self.assert_close(scores, model(self.x_test))
        self.assertGreater(np.mean((scores[:, 0] > 0.5) == self.y_test), 0.85)

    def reference_int8(self, x):
        interpreter = tf.lite.Interpreter(
            "model_int8.tflite",
            experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
        )
        source, result = interpreter.get_input_details()[0], interpreter.get_output_details()[0]
        interpreter.resize_tensor_input(source["index"], x.shape)
        interpreter.allocate_tensors()
        scale, zero_point = source["quantization"]
        levels = np.clip(np.round(x / np.float32(scale)) + zero_point, -128, 127)
        interpreter.set_tensor(source["index"], levels.astype(np.int8))
        interpreter.invoke()
        scale, zero_point = result["quantization"]
        return (interpreter.get_tensor(result["index"]).astype(float) - zero_point) * scale

    def test_int8_takes_scaled_features(self):
        scaling = follow("scale", x=self.x)
        x_test = scaling["scale"](self.x_test)
        np.save("test.npy", x_test)
        model = self.train(scaling["x"])
        follow("keras", model=model)
        follow("keras-int8", model=model, x=scaling["x"][np.argsort(self.y)])
        scores = infer("model_int8.tflite", x_test)
        np.testing.assert_array_equal(scores, self.reference_int8(x_test))
        self.assert_loses_little(
            "keras-loss", model(x_test).numpy()[:, 0] > 0.5, scores[:, 0] > 0.5
        )

    def test_ports_bind_by_name(self):
        keras.utils.set_random_seed(0)
        inputs = {"sizes": self.x[:1, :2] / 1e9, "gaps": self.x[:1, 2:3], "flags": self.x[:1, 3:]}
        ports = [keras.Input(value.shape[1:], name=name) for name, value in inputs.items()]
        joined = keras.layers.Concatenate()(ports)
        heads = {"risk": keras.layers.Dense(1)(joined), "kind": keras.layers.Dense(3)(joined)}
        model = keras.Model(ports, heads)
        follow("keras", model=model)
        info = report("qdev-test-mldev --test=info --models=model.tflite")

        def place(side, name, count):
            ports = " ".join(f"{port['name']} {port['bytes']}" for port in info[side])
            offset = int(shell(f"port-offset {name} {ports}"))
            self.assertGreaterEqual(offset, 0, f"{name} is not among {ports}")
            return slice(offset // 4, offset // 4 + count)

        sample = np.zeros(6, np.float32)
        for name, value in inputs.items():
            sample[place("inputs", name, value.size)] = value[0]
        outputs = infer("model.tflite", sample)
        for name, expected in model(list(inputs.values())).items():
            self.assert_close(outputs[:, place("outputs", name, expected.shape[1])], expected)


class ScikitLearn(ManualTest):
    def test_estimators_and_pipelines(self):
        for model in (
            RandomForestClassifier(**FOREST),
            make_pipeline(StandardScaler(), LogisticRegression()),
        ):
            with self.subTest(model):
                follow(
                    "sklearn", model=model.fit(self.x, np.array(["web", "scan"])[self.y]), x=self.x
                )
                self.assert_classifies_as(infer("model.onnx", self.x_test), model, self.x_test)

    def test_nan_routes(self):
        x, x_test = with_gaps(self.x, self.y), with_gaps(self.x_test, self.y_test)
        for model in (
            DecisionTreeClassifier(max_depth=6, random_state=0),
            make_pipeline(StandardScaler(), RandomForestClassifier(**FOREST)),
            make_pipeline(StandardScaler(), make_pipeline(ExtraTreesClassifier(**FOREST))),
            make_pipeline(StandardScaler(), RandomForestRegressor(**FOREST)),
        ):
            with self.subTest(model):
                follow("sklearn", model=model.fit(x, self.y), x=x)
                follow("sklearn-nan", model=model)
                if hasattr(model, "predict_proba"):
                    self.assert_classifies_as(infer("model.onnx", x_test), model, x_test)
                else:
                    self.assert_close(infer("model.onnx", x_test)[:, 0], model.predict(x_test))


class Onnx(ManualTest):
    def setUp(self):
        super().setUp()
        scaling = follow("scale", x=self.x)
        self.x, self.x_test = scaling["x"], scaling["scale"](self.x_test)
        self.model = MLPClassifier(16, learning_rate_init=0.03, tol=0.01, random_state=0)
        follow("sklearn", model=self.model.fit(self.x, self.y), x=self.x)

    def test_int8(self):
        np.save("test.npy", self.x_test)
        follow("onnx-int8", x=self.x[np.argsort(self.y)])
        weights = onnx.load("model_int8.onnx").graph.initializer
        self.assertIn(onnx.TensorProto.INT8, [each.data_type for each in weights if each.dims])
        labels = infer("model_int8.onnx", self.x_test)[:, 0]
        self.assert_loses_little("onnx-loss", self.model.predict(self.x_test), labels)

    def test_external_data(self):
        split = onnx.load("model.onnx")
        for weights in split.graph.initializer:
            weights.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights), weights.name)
            )
        onnx.save(split, "model.onnx", save_as_external_data=True, size_threshold=100)
        self.assertIn("external file", shell("! qdev-test-mldev --test=info --models=model.onnx"))
        follow("external-data")
        self.assert_classifies_as(infer("whole.onnx", self.x_test), self.model, self.x_test)


class Deploying(ManualTest):
    def test_from_training_to_swap(self):
        Path("tests").symlink_to(ROOT / "tests")
        variables, printed = {}, {}
        for block in read_blocks("deploying.rst"):
            printed[block.name.removeprefix("deploying-")] = block.run(variables)

        self.assertEqual(printed["check"].count("all matching"), 2)
        self.assertRegex(printed["info"], r'features: \["packets", "duration"')
        self.assertEqual(len(re.findall(r"\d steps?, [\d.]+ ns an op", printed["profile"])), 2)
        self.assertEqual(len(re.findall(r"\d+ of \d+ verdicts changed", printed["compare"])), 2)

        live = make_captures.Traffic(make_captures.LIVE_SEED)
        attacks = {f"odd {flow}" for flow in live.odd()}
        for model in "flows.txt", "flows.tflite":
            with self.subTest(model):
                flagged = re.findall(r"(odd .*) score", Path(f"{model}.verdicts").read_text())
                self.assertEqual(set(flagged), attacks)
                self.assertIn(f"reloaded {model}\n", Path(f"{model}.log").read_text())
                self.assertFalse(Path(f"new-{model}").exists())


if __name__ == "__main__":
    unittest.main()
