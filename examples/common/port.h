/* SPDX-License-Identifier: BSD-3-Clause */

/* The first Ethernet device: a NIC, or net_pcap reading a capture. */

#ifndef EXAMPLES_PORT_H
#define EXAMPLES_PORT_H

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

/* Also reports the packets that the port has missed or could not read. */
void port_close(struct port *port);

/* Parses a received packet, with now_us as its time unless the capture has one. */
enum parse_result port_parse(const struct port *port, const struct rte_mbuf *mbuf, int64_t now_us,
			     struct packet *packet);

#endif /* EXAMPLES_PORT_H */
