#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""The tool destroys nothing when it writes, and leaves no report of a success that it lacked."""

import json
import os
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from tool import TOOL, ToolTest

RUN = "--test=inference_ordered --filelist="


def full_disk(size=100):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class ResultFiles(ToolTest):
    def test_failed_write_keeps_the_old_file(self):
        for name in "out", "out.q", "report":
            Path(name).write_text("old")
        before = sorted(os.listdir())
        self.fails(RUN + "double,x.bin,out --json=report", "too large", preexec_fn=full_disk)
        self.assertEqual(sorted(os.listdir()), before)
        for name in "out", "out.q", "report":
            self.assertEqual(Path(name).read_text(), "old")

    def test_bad_destinations(self):
        self.fails(RUN + "double,x.bin,missing/out", "cannot write missing/out")
        self.fails(RUN + "double,x.bin,/dev/full", "No space left")
        self.fails(RUN + "double,x.bin,./y.bin,y.bin", "would destroy")
        os.rename("x.bin", "x.q")
        self.fails(RUN + "double,x.q,x", "would destroy")
        self.fails("--json=.", "it is a folder")

    def test_link_and_mode_survive(self):
        Path("target").touch(0o600)
        os.symlink("target", "out")
        self.passes(RUN + "double,x.bin,out")
        self.assertEqual(Path("target").read_bytes(), self.y.tobytes())
        self.assertEqual(Path("target").stat().st_mode & 0o777, 0o600)

    def test_hard_and_dangling_links_survive(self):
        Path("other name").write_text("old" * 1000)
        os.link("other name", "out")
        os.symlink("target", "report")
        self.passes(RUN + "double,x.bin,out --json=report")
        self.assertEqual(Path("other name").read_bytes(), self.y.tobytes())
        self.assertEqual(json.loads(Path("target").read_text())["result"], "success")

    def test_failed_write_through_a_link_keeps_the_old_file(self):
        Path("target").write_text("old")
        os.symlink("target", "out.q")
        self.fails(RUN + "double,x.bin,out", "too large", preexec_fn=full_disk)
        self.assertEqual(Path("target").read_text(), "old")

    def test_a_log_is_added_to(self):
        for mode, path in ("a", "/dev/stdout"), ("a", "log"), ("r+", "/proc/self/fd/1"):
            Path("log").write_text("earlier\n")
            with self.subTest(path), open("log", mode) as log:
                log.seek(0, os.SEEK_END)
                self.assertEqual(self.run_tool(f"--json={path}", stdout=log).returncode, 0)
                self.assertRegex(
                    Path("log").read_text(),
                    r'(?s)^earlier\nReconfigured.*"result": "success".*Result: Success\n$',
                )

    def test_samples_go_to_a_descriptor(self):
        Path("log").write_text("earlier")
        with open("log", "a") as log:
            self.passes(f"{RUN}double,x.bin,/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
        self.assertEqual(Path("log").read_bytes(), b"earlier" + self.y.tobytes())

    def test_one_path_for_two_results(self):
        os.symlink("out", "link")
        os.symlink(".", "here")
        for other in (
            "--json=out",
            "--json=./out.q",
            "--json=link",
            "--filelist=root,x.bin,here/out",
            "--filelist=root,x.bin,out.q",
        ):
            with self.subTest(other):
                self.fails(f"{RUN}double,x.bin,out {other}", "two results would be written")
        self.fails(RUN + "double,x.bin,/dev/stdout --json=-", "also standard output")
        with open("out", "w") as out:
            self.assertEqual(self.run_tool(RUN + "double,x.bin,out", stdout=out).returncode, 1)
        self.passes(RUN + "double,x.bin,/dev/null --filelist=root,x.bin,/dev/null --json=/dev/null")

    def test_debug_spares_the_input(self):
        os.rename("x.bin", "out.0")
        self.fails(RUN + "double,out.0,out,out.0 --debug")
        self.assertEqual(Path("out.0").read_bytes(), self.x.tobytes())


class Outcome(ToolTest):
    def setUp(self):
        super().setUp()
        self.passes("--json=report")
        self.success = Path("report").read_text()

    def assert_report_says(self, error):
        report = json.loads(Path("report").read_text())
        self.assertEqual(report["result"], "failure")
        self.assertIn(error, report["error"])
        Path("report").write_text(self.success)

    def test_bad_options(self):
        for option, error in {
            "--speed": "invalid option",
            "stray": "unexpected argument",
            "--burst_size=0": "--burst_size",
            "--test=speed": "no test",
            RUN + "double,x.bin,missing/out": "cannot write",
        }.items():
            with self.subTest(option):
                self.fails(option + " --json=report")
                self.assert_report_says(error)

    def test_bad_option_spares_a_file_that_is_no_report(self):
        self.fails("--filelist=double,x.bin,a,b,c --json=x.bin")
        self.assertEqual(Path("x.bin").read_bytes(), self.x.tobytes())

    def test_signals(self):
        command = [TOOL, "--test=perf", "--models=double", "--rate=1", "--duration=100"]
        for number in signal.SIGINT, signal.SIGKILL:
            with subprocess.Popen(
                [*command, "--json=report"],
                stdout=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                process.stdout.readline()
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assert_report_says("did not finish")

    def test_full_disk(self):
        self.fails("--json=report", "too large", preexec_fn=lambda: full_disk(10))
        self.assertEqual(Path("report").read_text(), "")

    def test_standard_output_fails(self):
        with open("/dev/full", "w") as full:
            for arguments in "--help", "--json=-", "--test=info --models=double --json=report":
                self.assertEqual(self.run_tool(arguments, stdout=full).returncode, 1)
        self.assert_report_says("standard output")
        self.fails("--json=report", preexec_fn=lambda: os.close(1))
        self.assert_report_says("standard output")

    def test_only_the_last_line_fails(self):
        Path("log").write_bytes(bytes(1000))
        limit = 1000 + self.passes("").index("Result")
        with open("log", "a") as log:
            result = self.run_tool("--json=report", stdout=log, preexec_fn=lambda: full_disk(limit))
        self.assertEqual(result.returncode, 1)
        self.assert_report_says("standard output")


if __name__ == "__main__":
    unittest.main()
