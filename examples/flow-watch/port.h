/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef FLOW_WATCH_PORT_H
#define FLOW_WATCH_PORT_H

/* The first Ethernet device: a NIC, or net_pcap reading a capture. */

#include <rte_mbuf.h>

#include "packet.h"

struct port {
	uint16_t id;
	struct rte_mempool *pool;
	struct link_layer link;
	bool ends;		 /* It replays a capture once, so an empty burst is the end. */
	uint64_t timestamp_flag; /* Marks mbufs that carry a capture's time. */
	int timestamp_offset;
};

void port_open(struct port *port);

/* Returns how many packets the port has missed or could not read. */
uint64_t port_close(struct port *port);

/* When the packet was captured; for other ports, now_us. */
int64_t port_packet_time(const struct port *port, const struct rte_mbuf *mbuf, int64_t now_us);

#endif /* FLOW_WATCH_PORT_H */
