/* SPDX-License-Identifier: BSD-3-Clause */

/* A packet's flow and payload, as the parser finds them. */

#ifndef EXAMPLES_PACKET_H
#define EXAMPLES_PACKET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <netinet/in.h>

/* It is hashed as bytes, so it has no padding. Both directions of a flow have the same key. */
struct flow_key {
	struct in6_addr addresses[2]; /* IPv4 ones are mapped into IPv6. */
	uint16_t ports[2];
	uint16_t vlans[2]; /* The outer and the inner one, or 0. */
	uint32_t protocol;
};

struct packet {
	struct flow_key key;
	unsigned int sender;   /* Its index in the key. */
	uint32_t payload_size; /* By the headers, so a capture's snap length does not matter. */
	const uint8_t *payload;
	uint32_t captured_size; /* How much of the payload may be read. */
	uint8_t tcp_flags;
	int64_t time_us;
};

/* What precedes the network layer. */
struct link_layer {
	unsigned int size;
	int type_offset; /* Of the EtherType, or -1 if IP always follows. */
};

enum parse_result {
	PARSED,
	NOT_IP,
	LATER_FRAGMENT, /* Only the first one has the ports. */
	BAD_HEADER,	/* Cut short, or inconsistent. */
	NB_PARSE_RESULTS,
};

/* Fills all but the time. It reads only the first size bytes of a frame of frame_size. */
enum parse_result packet_parse(const uint8_t *data, uint32_t size, uint32_t frame_size,
			       struct link_layer link, struct packet *packet);

/* Prints "tcp 10.0.0.1:1234 > 10.0.0.2:80 vlan 5", beginning with one of the key's two ends. */
void flow_key_print(FILE *file, const struct flow_key *key, unsigned int first);

#endif /* EXAMPLES_PACKET_H */
