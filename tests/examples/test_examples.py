#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""qdev-minimal, qdev-flow-state and qdev-flow-watch, run as the manual runs them."""

import copy
import ipaddress
import math
import os
import re
import signal
import struct
import subprocess
import sys
import unittest
from pathlib import Path

import captures
import numpy as np
import onnxruntime
from captures import Traffic, frame, frames, ip_packet, write_capture
from programs import EAL, PROGRAMS, ROOT, ExampleTest, enter_empty_folder, run, save_model

MINIMAL = PROGRAMS / "qdev-minimal"
FLOW_STATE = PROGRAMS / "qdev-flow-state"
FLOW_WATCH = PROGRAMS / "qdev-flow-watch"
TRAINER = ROOT / "examples/flow-watch/train.py"


def train(capture):
    return run(sys.executable, TRAINER, "--pipeline", FLOW_WATCH, "-o", "model.onnx", capture)


def run_watch(*options, device="ml_qdev"):
    port = "--vdev=net_pcap0,rx_pcap=test.pcap"
    return run(FLOW_WATCH, *EAL, port, f"--vdev={device}", "--", *options)


def setUpModule():
    enter_empty_folder()
    save_model(
        "square.onnx",
        """g (int8[N,3] q) => (float[N,3] y) <float scale = {0.5}, int8 zero = {3}> {
        d = DequantizeLinear(q, scale, zero)  y = Mul(d, d) }""",
    )
    save_model(
        "two.onnx",
        """g (float[N,2] bytes, float[N,1] byte) => (float[N,2] less, float[N,1] minus) {
        less = Sub(bytes, byte)  minus = Neg(byte) }""",
    )


def save_constant_score(path, score):
    """Like a classifier, it has a label first, and the score last among its probabilities."""
    save_model(
        path,
        f"""g (float[N,16] x) => (int64[N,1] label, float[N,2] p)
        <float[16,2] w = {{{", ".join(["0"] * 32)}}}, float[2] b = {{9, {score}}}> {{
        p = Gemm(x, w, b)  label = ArgMax<axis = 1>(p) }}""",
    )


class Minimal(ExampleTest):
    def square(self, *values, device="ml_qdev"):
        return run(MINIMAL, *EAL, f"--vdev={device}", "--", "square.onnx", *values)

    def two(self, *values):
        return run(MINIMAL, *EAL, "--vdev=ml_qdev", "--", "two.onnx", *values)

    def test_passes_on_the_board(self):
        result = self.square("1", "2", "3", device="ml_qdev,profile=cn10k")
        self.assertEqual(self.output(result), "1\n4\n9\n")

    def test_says_why_an_op_failed(self):
        result = self.square("1", "2", "3", device="ml_qdev,fail_every=1")
        self.assert_refused(result, "The op failed: injected fault")

    def test_binds_by_name(self):
        self.assertEqual(self.output(self.two("byte=1", "bytes=5,7")), "less=4,6\nminus=-1\n")
        self.assert_refused(self.two("bytes=5,7"), "No values for the input byte\n")
        self.assert_refused(self.two("byte=1", "bytes=5"), "bytes takes 2 values")
        self.assert_refused(self.two("byte=1,2", "bytes=5,7"), "byte takes 1 values")
        self.assert_refused(self.two("byte=1", "bytes=5,7", "bits=3"), "has 2 inputs")

    def test_quantizes_and_runs(self):
        self.assertEqual(self.output(self.square("1.6", "-3", "999")), "2.25\n9\n3844\n")

    def test_wrong_values(self):
        self.assert_refused(self.square("1", "2"), "takes 3 values")
        self.assert_refused(self.square("1", "2", "3,5"), "Not a number: 3,5")


class FlowState(ExampleTest):
    MODEL = ROOT / "models/sequence/packet_gru_step_onnx/model.onnx"

    def scores(self, text, device="ml_qdev", model=MODEL):
        return run(FLOW_STATE, *EAL, f"--vdev={device}", "--", model, input=text)

    def test_each_packet_meets_the_state_of_the_one_before(self):
        random = np.random.default_rng(1)
        flows = [7, 7, 7, *range(100), *random.integers(0, 20, 300)]
        packets = random.normal(size=(len(flows), 1, 4)).astype(np.float32)
        session, states, expected = onnxruntime.InferenceSession(self.MODEL), {}, []
        for flow, packet in zip(flows, packets, strict=True):
            state = states.get(flow, np.zeros((1, 32), np.float32))
            score, states[flow] = session.run(None, {"x0": packet, "x1": state})
            expected.append(score.item())
        text = "".join(
            f"{flow} {' '.join(map(str, packet[0]))}\n"
            for flow, packet in zip(flows, packets, strict=True)
        )
        for args in "layout=packed", "layout=split,workers=2", "layout=split,profile=cn10k":
            found = self.output(self.scores(text, "ml_qdev," + args)).split()
            np.testing.assert_allclose(np.float64(found), expected, atol=1e-5)

    def test_wrong_lines_and_models(self):
        self.assert_refused(self.scores("1 0 0 0\n"), "takes 4 features")
        self.assert_refused(self.scores("1 0 0 0 0 0\n"), "takes 4 features")
        self.assert_refused(self.scores("65536 0 0 0 0\n"), "below 65536")
        self.assert_refused(self.scores("", model="square.onnx"), "a score and a state")


class Reload(ExampleTest):
    def test_threshold_applies_to_the_last_value(self):
        write_capture("test.pcap", frames(Traffic(2).normal(3)))
        save_constant_score("live.onnx", 0.75)
        self.assertIn("3 flows, 0 odd", self.output(run_watch("--model=live.onnx")))
        self.assertIn(
            "3 flows, 3 odd", self.output(run_watch("--model=live.onnx", "--threshold=0.5"))
        )

    def test_sighup_swaps_the_model_under_traffic(self):
        write_capture("test.pcap", frames(Traffic(2).normal(3)))
        save_constant_score("live.onnx", 0)
        devices = "--vdev=net_pcap0,rx_pcap=test.pcap,infinite_rx=1", "--vdev=ml_qdev"
        command = [FLOW_WATCH, *EAL, *devices, "--", "--model=live.onnx"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
            try:
                self.assertEqual(watch.stdout.readline(), "watching\n")
                os.remove("live.onnx")
                watch.send_signal(signal.SIGHUP)
                self.assertRegex(watch.stdout.readline(), "^kept the old model.*No such file")
                Path("live.onnx").write_bytes(Path("square.onnx").read_bytes())
                watch.send_signal(signal.SIGHUP)
                self.assertRegex(watch.stdout.readline(), "^kept the old model.*differs")
                save_constant_score("live.onnx", 2)
                watch.send_signal(signal.SIGHUP)
                self.assertIn("reloaded live.onnx\n", watch.stdout)
                watch.send_signal(signal.SIGINT)
                rest = watch.stdout.read()
                watch.wait(60)
            finally:
                watch.kill()
        self.assertEqual(watch.returncode, 0)
        self.assertIn("3 flows, 3 odd", rest)


class Verdicts(ExampleTest):
    @classmethod
    def setUpClass(cls):
        write_capture("normal, Monday.pcap", frames(Traffic(1).normal(800)))
        train("normal, Monday.pcap").check_returncode()

    def test_flags_the_odd_flows_and_no_others(self):
        traffic = Traffic(2)
        normal, odd = traffic.normal(800), traffic.odd()
        write_capture("test.pcap", frames(normal + odd))
        for device in "ml_qdev", "ml_qdev,workers=1,latency_us=20", "ml_qdev,profile=cn10k":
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
