# SPDX-License-Identifier: BSD-3-Clause
"""Synthetic captures. Run as a program, it writes normal.pcap and mixed.pcap for the manual."""

import ipaddress
import random
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

FIN, SYN, RST, PSH, ACK = 1, 2, 4, 8, 16
ICMP, TCP, UDP = 1, 6, 17
ETHERNET, RAW_IP, LINUX_COOKED, LINUX_COOKED_2, LOOPBACK = 1, 101, 113, 276, 0
OTHER_LINK_TYPES = RAW_IP, LINUX_COOKED, LINUX_COOKED_2, LOOPBACK
START = 1_700_000_000


@dataclass
class Flow:
    protocol: int
    client: tuple
    server: tuple
    vlans: tuple = ()
    extensions: bool = False  # IPv4 options, or IPv6 extension headers.
    time: float = 0
    packets: list = field(default_factory=list)  # Time, from the client, TCP flags, payload size.

    def send(self, gap, from_client, flags=0, size=0):
        self.time += gap
        self.packets.append((self.time, from_client, flags, size))

    def __str__(self):
        def endpoint(address, port):
            host = f"[{address}]" if address.version == 6 else str(address)
            return host if self.protocol == ICMP else f"{host}:{port}"

        name = {TCP: "tcp", UDP: "udp", ICMP: "protocol-1"}[self.protocol]
        tags = "".join(f" vlan {vlan}" for vlan in self.vlans)
        return f"{name} {endpoint(*self.client)} > {endpoint(*self.server)}{tags}"


def ip_packet(flow, from_client, flags, payload, fragment_offset=0):
    """The payload is bytes, or a number of zeros."""
    ends = (flow.client, flow.server) if from_client else (flow.server, flow.client)
    (source, source_port), (target, target_port) = ends
    body = bytes(payload)
    if flow.protocol == TCP:
        body = struct.pack("!HHIIBBHI", source_port, target_port, 0, 0, 0x50, flags, 512, 0) + body
    elif flow.protocol == UDP:
        body = struct.pack("!HHHH", source_port, target_port, 8 + len(body), 0) + body
    addresses = source.packed + target.packed
    if source.version == 4:
        options = b"\1\1\1\0" * flow.extensions
        length = 20 + len(options)
        fields = 0x40 + length // 4, 0, length + len(body), 0, fragment_offset, 64, flow.protocol, 0
        return struct.pack("!BBHHHBBH", *fields) + addresses + options + body
    following = flow.protocol
    if flow.extensions:
        hop_by_hop = bytes([44, 1]) + bytes(14)
        body = hop_by_hop + struct.pack("!BBHI", following, 0, fragment_offset << 3, 1) + body
        following = 0
    return struct.pack("!IHBB", 6 << 28, len(body), following, 64) + addresses + body


def frame(packet, vlans=(), link=ETHERNET):
    ether_type = b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"
    tag_types = [0x88A8, 0x8100][2 - len(vlans) :]
    tags = b"".join(
        struct.pack("!HH", t, 0xA000 | v) for t, v in zip(tag_types, vlans, strict=True)
    )
    return {
        ETHERNET: (bytes(12) + tags + ether_type + packet).ljust(60, b"\0"),
        RAW_IP: packet,
        LOOPBACK: b"\2\0\0\0" + packet,
        LINUX_COOKED: bytes(14) + ether_type + packet,
        LINUX_COOKED_2: ether_type + bytes(18) + packet,
    }[link]


def frames(flows, link=ETHERNET):
    """The time and bytes of each frame."""
    return sorted(
        (time, frame(ip_packet(flow, *rest), flow.vlans, link))
        for flow in flows
        for time, *rest in flow.packets
    )


def write_capture(path, records, link=ETHERNET, snap_length=128):
    with Path(path).open("wb") as file:
        file.write(struct.pack("<IHHIIII", 0xA1B2C3D4, 2, 4, 0, 0, snap_length, link))
        for time, data in records:
            seconds, microseconds = divmod(round(time * 1e6), 10**6)
            kept = data[:snap_length]
            file.write(struct.pack("<IIII", START + seconds, microseconds, len(kept), len(data)))
            file.write(kept)


def write_pcapng(path, records):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        length = struct.pack("<I", len(body) + 12)
        return struct.pack("<I", kind) + length + body + length

    with Path(path).open("wb") as file:
        file.write(block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1)))
        file.write(block(1, struct.pack("<HHI", ETHERNET, 0, 0)))
        for time, data in records:
            high, low = divmod(round(time * 1e6), 1 << 32)
            file.write(block(6, struct.pack("<5I", 0, high, low, len(data), len(data)) + data))


class Traffic:
    """A minute of flows over IPv4 and IPv6, with no, one or two VLAN tags."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def flow(self, protocol, port):
        self.count += 1
        is_ipv6 = self.count % 2 == 1 and protocol != ICMP
        network = ipaddress.ip_address("2001:db8::" if is_ipv6 else "10.0.0.0")
        return Flow(
            protocol,
            (network + 256 + self.count, self.random.randint(32768, 60999)),
            (network + self.random.choice([1, 10**6]), port),
            vlans=[(), (7,), (100, 7)][self.count % 3],
            extensions=self.count % 5 == 0,
            time=self.random.uniform(0, 60),
        )

    def connection(self, port, delay):
        flow = self.flow(TCP, port)
        flow.send(0, True, SYN)
        flow.send(delay, False, SYN | ACK)
        flow.send(1e-4, True, ACK)
        return flow

    def web(self):
        delay = self.random.uniform(0.005, 0.08)
        flow = self.connection(443, delay)
        flow.send(1e-4, True, PSH | ACK, self.random.randint(200, 700))
        for segment in range(self.random.randint(2, 40)):
            flow.send(delay if segment % 10 == 0 else 2e-4, False, ACK, 1400)
            if segment % 2 == 1:
                flow.send(1e-4, True, ACK)
        flow.send(1e-3, True, FIN | ACK)
        flow.send(delay, False, FIN | ACK)
        return flow

    def lookup(self):
        flow = self.flow(UDP, 53)
        flow.send(0, True, size=self.random.randint(28, 60))
        flow.send(self.random.uniform(0.001, 0.04), False, size=self.random.randint(60, 300))
        return flow

    def normal(self, count):
        return [self.random.choice([self.web, self.lookup])() for _ in range(count)]

    def odd(self):
        scan, syn_flood, udp_flood = self.flow(TCP, 23), self.flow(TCP, 443), self.flow(UDP, 53)
        upload, slow_request = self.connection(443, 0.02), self.connection(443, 0.02)
        tunnel, pings = self.flow(UDP, 53), self.flow(ICMP, 0)
        scan.send(0, True, SYN)
        scan.send(0.01, False, RST | ACK)
        for i in range(60):
            syn_flood.send(1e-4, True, SYN)
            udp_flood.send(1e-4, True, size=1200)
            upload.send(1e-3, i % 3 != 2, ACK, 1400 * (i % 3 != 2))
            slow_request.send(5 * (i % 2 == 0), i % 2 == 0, ACK, 1 - i % 2)
            tunnel.send(0.2, i % 2 == 0, size=240)
            pings.send(1e-3, True, size=1000)
        return [scan, syn_flood, udp_flood, upload, slow_request, tunnel, pings]


if __name__ == "__main__":
    flow_count = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    write_capture("normal.pcap", frames(Traffic(1).normal(flow_count)))
    traffic = Traffic(2)
    write_capture("mixed.pcap", frames(traffic.normal(flow_count) + traffic.odd()))
