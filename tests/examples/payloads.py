# SPDX-License-Identifier: BSD-3-Clause
"""Captures of requests and queries. Run as a program, it writes payloads.pcap for the manual."""

import struct
import sys
from pathlib import Path
from urllib.parse import quote

from captures import ACK, TCP, UDP, Traffic, frame, ip_packet, write_capture

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/payload-watch"))
import texts


def request(target):
    return f"GET {quote(target, safe='/?=&')} HTTP/1.1\r\nHost: example.com\r\n\r\n".encode()


def query(name, flags=0x0100):
    labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
    return struct.pack("!6H", 1, flags, 1, 0, 0, 0) + labels + b"\0\0\1\0\1"


def write_payloads(path, payloads):
    """Each payload is a protocol, a server's port and bytes."""
    traffic, records = Traffic(1), []
    for protocol, port, data in payloads:
        flow = traffic.flow(protocol, port)
        records.append((0, frame(ip_packet(flow, True, ACK, data), flow.vlans)))
    write_capture(path, records, snap_length=65535)


def write_mixture(path, count, attack_every):
    """Returns the texts of the attacks."""
    random, payloads, attacks = Traffic(9).random, [], []
    for number in range(1, count + 1):
        is_http, is_attack = random.random() < 0.5, number % attack_every == 0
        text = (texts.target if is_http else texts.domain)(random, is_attack)
        payloads.append((TCP, 80, request(text)) if is_http else (UDP, 53, query(text)))
        attacks += [text] * is_attack
    write_payloads(path, payloads)
    return attacks


if __name__ == "__main__":
    write_mixture("payloads.pcap", int(sys.argv[1]) if len(sys.argv) > 1 else 2000, 500)
