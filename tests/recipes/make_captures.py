#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Writes the synthetic captures that doc/deploying.rst trains on and watches."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples"))
from captures import Traffic, frames, write_capture

LIVE_SEED = 3

if __name__ == "__main__":
    write_capture("normal.pcap", frames(Traffic(1).normal(400)))
    attacks = Traffic(2)
    write_capture("attacks.pcap", frames([flow for _ in range(20) for flow in attacks.odd()]))
    live = Traffic(LIVE_SEED)
    write_capture("live.pcap", frames(live.odd() + live.normal(60)))
