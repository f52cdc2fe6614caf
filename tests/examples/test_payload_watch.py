#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""qdev-payload-watch: what it finds in packets, how it pads it, and the manual's commands."""

import random
import re
import struct
import sys
import unittest

import numpy as np
from captures import TCP, UDP
from payloads import query, request, write_mixture, write_payloads
from programs import EAL, PROGRAMS, ROOT, ExampleTest, enter_empty_folder, run, save_model

ALERT = re.compile(r'^alert .* score (\S+) (http|dns) "(.*)"$', re.M)


def setUpModule():
    enter_empty_folder()
    # Its score shows each symbol in two decimal digits.
    save_model(
        "digits.onnx",
        """g (float[N,3] x) => (float[N,1] y) <float[3,1] w = {10000, 100, 1}> {
        y = MatMul(x, w) }""",
    )
    save_model(
        "lookup.onnx",
        """g (int32[N,1] x) => (float[N,1] y) <float[3] t = {1, 1, 1}> {
        y = Gather(t, x) }""",
    )


class PayloadTest(ExampleTest):
    def watch(self, *options, model="digits.onnx", device="ml_qdev"):
        devices = "--vdev=net_pcap0,rx_pcap=test.pcap", f"--vdev={device}"
        program = PROGRAMS / "qdev-payload-watch"
        return self.output(run(program, *EAL, *devices, "--", f"--model={model}", *options))

    def texts(self, payloads, *options):
        write_payloads("test.pcap", payloads)
        return [text for _, _, text in ALERT.findall(self.watch("--threshold=-1", *options))]


class Texts(PayloadTest):
    def test_targets(self):
        lines = {
            b"GET /a?b=1 HTTP/1.1\r\nHost: c\r\n": "/a?b=1",
            b"POST /%27%3c%zz%4 HTTP/1.0\n": "/'<%zz%4",
            b"GET /a b' or 1 HTTP/1.1\r\n": "/a b' or 1",
            b"PUT /goes-on-in-the-next": "/goes-on-in-the-next",
            b'GET /\x1b[2J%0a%00"\\\xff%25s HTTP/1.1\r\n': r"/\x1b[2J\x0a\x00\x22\x5c\xff%s",
        }
        others = b"", b"GET ", b"GETS /a", b"HTTP/1.1 200 OK\r\n", b"GET \r\n"
        payloads = [(TCP, 8080, data) for data in (*lines, *others)] + [(UDP, 80, b"GET /a")]
        self.assertEqual(self.texts(payloads), list(lines.values()))

    def test_names(self):
        longest, data = ".".join(["a" * 63] * 3 + ["b" * 61]), query("tcp.example")
        good = [(UDP, 53, query(name)) for name in ("WwW.Example.com", "a\nb.c", longest)]
        good.append((TCP, 53, struct.pack("!H", len(data)) + data))
        bad = [query("answer.example", flags=0x8180), query(longest + "b"), query("a" * 64)]
        bad += [data[:12] + b"\xc0\x0c", *(data[:size] for size in range(len(data) - 4))]
        found = self.texts([*good, *((UDP, 53, each) for each in bad), (UDP, 54, data)])
        self.assertEqual(found, ["www.example.com", r"a\x0ab.c", longest, "tcp.example"])

    def test_only_one_kind(self):
        both = [(TCP, 80, request("/a")), (UDP, 53, query("b"))]
        self.assertEqual(self.texts(both, "--only=http"), ["/a"])
        self.assertEqual(self.texts(both, "--only=dns"), ["b"])

    def test_damaged_packets_print_only_text(self):
        generator, payloads = random.Random(1), []
        for _ in range(5000):
            whole = generator.choice([request("/a?b='c' d"), query("www.example.com")])
            data = bytearray(whole[: generator.randint(1, len(whole))])
            for _ in range(generator.randint(0, 3)):
                data[generator.randrange(len(data))] = generator.randrange(256)
            payloads.append((generator.choice([TCP, UDP]), 53, data))
        write_payloads("test.pcap", payloads)
        text = self.watch("--threshold=-1")
        self.assertRegex(text, r"\A[ -~\n]*\Z")
        self.assertGreater(len(ALERT.findall(text)), 500)
        self.assertEqual(len(ALERT.findall(text)), text.count("\n") - 3)


class Scores(PayloadTest):
    def scores(self, *options, **settings):
        return [float(score) for score, _, _ in ALERT.findall(self.watch(*options, **settings))]

    def test_padding_and_alphabet(self):
        write_payloads("test.pcap", [(TCP, 80, request(text)) for text in ("AB", "ABCD")])
        self.assertEqual(self.scores(), [6566, 656667])
        self.assertEqual(self.scores("--pad=right"), [656600, 656667])
        self.assertEqual(self.scores("--alphabet=CA", "--threshold=200"), [20001])

    def test_a_rejected_symbol_ends_nothing(self):
        write_payloads("test.pcap", [(TCP, 80, request(text)) for text in ("\1", "A", "\2")])
        self.assertIn("2 alerts\n1 texts got no score", self.watch(model="lookup.onnx"))

    def test_a_model_like_snorts_gives_tflites_scores(self):
        folder = ROOT / "models/sequence/url_lstm"
        rows = np.fromfile(folder / "input.bin", np.float32).reshape(-1, 256).astype(np.uint8)
        targets = ["".join(f"%{byte:02x}" for byte in bytes(row).lstrip(b"\0")) for row in rows]
        write_payloads("test.pcap", [(TCP, 80, f"GET {target}\r\n".encode()) for target in targets])
        expected = np.fromfile(folder / "output.bin", np.float32)
        for device in "ml_qdev", "ml_qdev,profile=cn10k":
            found = self.scores("--threshold=-1", model=folder / "model.tflite", device=device)
            # Scores are printed to four places.
            np.testing.assert_allclose(found, expected, atol=6e-5)

    def test_the_trained_model_finds_the_attacks(self):
        self.output(run(sys.executable, ROOT / "examples/payload-watch/train.py", "-o", "m.tflite"))
        attacks = set(write_mixture("test.pcap", 2000, attack_every=10))
        text = self.watch(model="m.tflite")
        found = {text for _, _, text in ALERT.findall(text)}
        self.assertGreater(len(found & attacks), 0.95 * len(attacks))
        self.assertLess(len(found - attacks), 0.01 * 2000)
        self.assertRegex(text, r"\d+ texts per second")


if __name__ == "__main__":
    unittest.main()
