#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""The examples, run as the manual runs them."""

import copy
import ipaddress
import math
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import captures
import numpy as np
import onnx.parser
from captures import Traffic, frame, frames, ip_packet, write_capture

MINIMAL = os.path.abspath(os.environ["QDEV_MINIMAL"])
FLOW_WATCH = os.path.abspath(os.environ["QDEV_FLOW_WATCH"])
TRAINER = Path(__file__).resolve().parents[2] / "examples/flow-watch/train.py"
EAL = ["--no-huge", "-m", "256", "--no-pci", "--no-shconf", "--no-telemetry"]
EAL += ["-d", os.path.abspath(os.environ["QDEV_PLUGIN"])]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def train(capture):
    return run(sys.executable, TRAINER, "--pipeline", FLOW_WATCH, "-o", "model.onnx", capture)


def run_watch(*options, device="ml_qdev"):
    port = "--vdev=net_pcap0,rx_pcap=test.pcap"
    return run(FLOW_WATCH, *EAL, port, f"--vdev={device}", "--", *options)


def setUpModule():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.chdir(folder.name)
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 17]>
        g (int8[N,3] q) => (float[N,3] y) <float scale = {0.5}, int8 zero = {3}> {
        d = DequantizeLinear(q, scale, zero)  y = Mul(d, d) }""")
    Path("square.onnx").write_bytes(model.SerializeToString())


class ExampleTest(unittest.TestCase):
    def output(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_refused(self, result, message):
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)


class Minimal(ExampleTest):
    def square(self, *values):
        return run(MINIMAL, *EAL, "--vdev=ml_qdev", "--", "square.onnx", *values)

    def test_quantizes_and_runs(self):
        self.assertEqual(self.output(self.square("1.6", "-3", "999")), "2.25\n9\n3844\n")

    def test_wrong_values(self):
        self.assert_refused(self.square("1", "2"), "takes 3 values")
        self.assert_refused(self.square("1", "2", "3,5"), "Not a number: 3,5")


class Verdicts(ExampleTest):
    @classmethod
    def setUpClass(cls):
        write_capture("normal, Monday.pcap", frames(Traffic(1).normal(800)))
        train("normal, Monday.pcap").check_returncode()

    def test_flags_the_odd_flows_and_no_others(self):
        traffic = Traffic(2)
        normal, odd = traffic.normal(800), traffic.odd()
        write_capture("test.pcap", frames(normal + odd))
        for device in "ml_qdev", "ml_qdev,workers=1,latency_us=20":
            text = self.output(run_watch("--model=model.onnx", device=device))
            self.assertCountEqual(re.findall("^odd (.*) score", text, re.M), map(str, odd))
            self.assertIn("807 flows, 7 odd", text)
            self.assertRegex(text, r"\d+ packets per second")

    def test_unusable_models_and_captures(self):
        write_capture("test.pcap", frames(Traffic(2).normal(3)))
        self.assert_refused(run_watch("--model=square.onnx"), "16 features into one score")
        failing = "ml_qdev,fail_every=2"
        self.assert_refused(run_watch("--model=model.onnx", device=failing), "Inference failed")
        self.assert_refused(train("test.pcap"), "Too little traffic")
        write_capture("test.pcap", [], link=105)
        self.assert_refused(train("test.pcap"), "found 802.11")


class Features(ExampleTest):
    def watch(self, records, **options):
        write_capture("test.pcap", records, **options)
        return self.output(run_watch("--features=features.csv"))

    def features(self, records, **options):
        self.watch(records, **options)
        return Path("features.csv").read_text()

    def test_values(self):
        flow = Traffic(1).flow(captures.TCP, 80)
        flow.time = 0
        flow.send(0, True, captures.SYN)
        flow.send(0.001, False, captures.SYN | captures.ACK)
        flow.send(0.007, True, captures.ACK, 100)
        flow.send(0.004, True, captures.ACK | captures.FIN, 300)
        self.watch(frames([flow]))
        sizes = [100, np.std([0, 0, 100, 300]), 300]
        expected = [math.log2(1 + value) / 24 for value in (4, 12, 3, 7)]
        expected += [math.log2(1 + size) / 16 for size in sizes]
        expected += [0.5, 0.75, 1, 0.5, 0.25, 0, 0.75, 1, 0]
        found = np.loadtxt("features.csv", delimiter=",", skiprows=1)
        np.testing.assert_allclose(found, expected, 1e-6)

    def test_encapsulation_and_snap_length_do_not_matter(self):
        flows = Traffic(3).normal(30)
        plain = copy.deepcopy(flows)
        for number, flow in enumerate(plain):
            flow.vlans, flow.extensions = (), False
            host = ipaddress.ip_address("192.0.2.1")
            flow.client, flow.server = (host, 1024 + number), (host, 80)
        expected = self.features(frames(plain), snap_length=65535)
        self.assertGreater(expected.count("\n"), 30)
        self.assertEqual(self.features(frames(flows)), expected)
        for link in captures.OTHER_LINK_TYPES:
            self.assertEqual(self.features(frames(flows, link), link=link), expected)
        captures.write_pcapng("test.pcap", frames(flows))
        self.output(run_watch("--features=features.csv"))
        self.assertEqual(Path("features.csv").read_text(), expected)

    def test_capture_that_ends_in_mid_packet(self):
        records = frames(Traffic(3).normal(5))
        write_capture("test.pcap", records)
        os.truncate("test.pcap", os.path.getsize("test.pcap") - 9)
        result = run_watch()
        self.assertIn(f"{len(records) - 1} packets;", self.output(result))
        self.assertIn("could not read 1 packets", result.stderr)

    def test_packets_cut_at_every_length(self):
        traffic, records, whole = Traffic(4), [], 0
        for _ in range(30):
            flow = traffic.flow(captures.TCP, 80)
            data = frame(ip_packet(flow, True, captures.ACK, 20), flow.vlans)
            records += [(0, data[:length]) for length in range(len(data) + 1)]
            whole += 20 + 6 + 1  # The payload, and what follows the flags, may be missing.
        text = self.watch(records)
        self.assertIn(f"{len(records) - whole} with a cut or bad header\n30 flows", text)

    def test_packets_that_belong_to_no_flow(self):
        traffic = Traffic(5)
        flows = [traffic.flow(captures.UDP, 53) for _ in range(10)]
        fragments = [frame(ip_packet(flows[i], True, 0, 99, fragment_offset=9)) for i in (4, 9)]
        arp = bytes(12) + b"\x08\x06" + bytes(46)
        too_short = bytearray(frame(ip_packet(flows[1], True, 0, 99)))
        struct.pack_into("!H", too_short, 16, 19)
        text = self.watch([(0, data) for data in [*fragments, arp, too_short]])
        self.assertIn("1 not IP, 2 later fragments, 1 with a cut or bad header\n0 flows", text)

    def test_idle_flow_ends(self):
        flow = Traffic(6).flow(captures.UDP, 53)
        for gap in 0, 10, 10, 10, 31, -5:
            flow.send(gap, True)
        data = frames([flow])[0][1]
        self.assertIn("\n2 flows", self.watch([(time, data) for time, *_ in flow.packets]))

    def test_more_flows_than_the_table_holds(self):
        data = frame(ip_packet(Traffic(7).flow(captures.UDP, 53), True, 0, 0))
        records = [(0, data[:22] + struct.pack("!I", i) + data[26:]) for i in range(140_000)]
        write_capture("test.pcap", records)
        self.assertIn("\n140000 flows", self.output(run_watch()))


if __name__ == "__main__":
    unittest.main()
