/* SPDX-License-Identifier: BSD-3-Clause */

/* Walks the headers of a frame, and never reads past what was captured. */

#include <arpa/inet.h>
#include <stddef.h>
#include <string.h>

#include <rte_ether.h>
#include <rte_ip.h>
#include <rte_tcp.h>
#include <rte_udp.h>

#include "packet.h"

#define VLAN_ID_MASK 0xfff
#define MIN_IPV6_EXTENSION_SIZE 8

struct cursor {
	const uint8_t *data;
	uint32_t captured; /* Bytes that may be read at data. */
	uint32_t length;   /* Bytes from data to the end of the original packet. */
};

static uint16_t
read_be16(const uint8_t *data)
{
	return data[0] << 8 | data[1];
}

static bool
has(const struct cursor *cursor, uint32_t size)
{
	return size <= cursor->captured && size <= cursor->length;
}

static bool
skip(struct cursor *cursor, uint32_t size)
{
	if (!has(cursor, size))
		return false;
	cursor->data += size;
	cursor->captured -= size;
	cursor->length -= size;
	return true;
}

static enum parse_result
parse_link(struct cursor *cursor, struct link_layer link, struct flow_key *key)
{
	const uint8_t *header = cursor->data;
	uint16_t type;

	if (!skip(cursor, link.size))
		return BAD_HEADER;
	if (link.type_offset < 0)
		return PARSED;
	type = read_be16(header + link.type_offset);
	for (unsigned int tags = 0; type == RTE_ETHER_TYPE_VLAN || type == RTE_ETHER_TYPE_QINQ ||
				    type == RTE_ETHER_TYPE_QINQ1;
	     tags++) {
		header = cursor->data;
		if (!skip(cursor, sizeof(struct rte_vlan_hdr)))
			return BAD_HEADER;
		key->vlans[tags > 0] = read_be16(header) & VLAN_ID_MASK;
		type = read_be16(header + offsetof(struct rte_vlan_hdr, eth_proto));
	}
	return type == RTE_ETHER_TYPE_IPV4 || type == RTE_ETHER_TYPE_IPV6 ? PARSED : NOT_IP;
}

static void
map_ipv4_address(struct in6_addr *mapped, rte_be32_t address)
{
	mapped->s6_addr16[5] = UINT16_MAX;
	mapped->s6_addr32[3] = address;
}

static enum parse_result
parse_ipv4(struct cursor *cursor, struct flow_key *key)
{
	struct rte_ipv4_hdr ip;

	if (!has(cursor, sizeof(ip)))
		return BAD_HEADER;
	memcpy(&ip, cursor->data, sizeof(ip));
	/* Captured before segmentation offload, a packet may state no length. */
	if (ip.total_length != 0)
		cursor->length = rte_be_to_cpu_16(ip.total_length);
	if (rte_ipv4_hdr_len(&ip) < sizeof(ip) || !skip(cursor, rte_ipv4_hdr_len(&ip)))
		return BAD_HEADER;
	map_ipv4_address(&key->addresses[0], ip.src_addr);
	map_ipv4_address(&key->addresses[1], ip.dst_addr);
	key->protocol = ip.next_proto_id;
	return ip.fragment_offset & RTE_BE16(RTE_IPV4_HDR_OFFSET_MASK) ? LATER_FRAGMENT : PARSED;
}

static enum parse_result
parse_ipv6(struct cursor *cursor, struct flow_key *key)
{
	struct rte_ipv6_hdr ip;

	if (!has(cursor, sizeof(ip)))
		return BAD_HEADER;
	memcpy(&ip, cursor->data, sizeof(ip));
	skip(cursor, sizeof(ip));
	if (ip.payload_len != 0)
		cursor->length = rte_be_to_cpu_16(ip.payload_len);
	memcpy(&key->addresses[0], &ip.src_addr, sizeof(ip.src_addr));
	memcpy(&key->addresses[1], &ip.dst_addr, sizeof(ip.dst_addr));

	for (key->protocol = ip.proto;;) {
		uint8_t extension[MIN_IPV6_EXTENSION_SIZE] = {0};
		size_t size = 0;
		int next;

		memcpy(extension, cursor->data, RTE_MIN(cursor->captured, sizeof(extension)));
		next = rte_ipv6_get_next_ext(extension, (int)key->protocol, &size);
		if (next < 0)
			return PARSED;
		if (!skip(cursor, size))
			return BAD_HEADER;
		if (key->protocol == IPPROTO_FRAGMENT &&
		    (read_be16(extension + 2) & RTE_IPV6_EHDR_FO_MASK) != 0)
			return LATER_FRAGMENT;
		key->protocol = next;
	}
}

static enum parse_result
parse_transport(const struct cursor *cursor, struct packet *packet)
{
	const uint8_t *header = cursor->data;
	uint32_t header_size = 0;

	if (packet->key.protocol == IPPROTO_TCP) {
		if (!has(cursor, offsetof(struct rte_tcp_hdr, rx_win)))
			return BAD_HEADER;
		header_size = (header[offsetof(struct rte_tcp_hdr, data_off)] >> 4) * 4;
		packet->tcp_flags = header[offsetof(struct rte_tcp_hdr, tcp_flags)];
		if (header_size < sizeof(struct rte_tcp_hdr))
			return BAD_HEADER;
	} else if (packet->key.protocol == IPPROTO_UDP) {
		if (!has(cursor, offsetof(struct rte_udp_hdr, dgram_len)))
			return BAD_HEADER;
		header_size = sizeof(struct rte_udp_hdr);
	}
	if (header_size > cursor->length)
		return BAD_HEADER;
	if (header_size > 0) {
		packet->key.ports[0] = read_be16(header);
		packet->key.ports[1] = read_be16(header + sizeof(uint16_t));
	}
	packet->payload_size = cursor->length - header_size;
	if (cursor->captured > header_size) {
		packet->payload = header + header_size;
		packet->captured_size =
			RTE_MIN(cursor->captured - header_size, packet->payload_size);
	}
	return PARSED;
}

/* Puts the lesser endpoint first. */
static void
order_endpoints(struct packet *packet)
{
	struct flow_key *key = &packet->key;
	int order = memcmp(&key->addresses[0], &key->addresses[1], sizeof(key->addresses[0]));

	packet->sender = order > 0 || (order == 0 && key->ports[0] > key->ports[1]);
	if (packet->sender == 1) {
		RTE_SWAP(key->addresses[0], key->addresses[1]);
		RTE_SWAP(key->ports[0], key->ports[1]);
	}
}

enum parse_result
packet_parse(const uint8_t *data, uint32_t size, uint32_t frame_size, struct link_layer link,
	     struct packet *packet)
{
	struct cursor cursor = {data, size, frame_size};
	enum parse_result result;

	*packet = (struct packet){0};
	result = parse_link(&cursor, link, &packet->key);
	if (result != PARSED)
		return result;
	if (has(&cursor, 1) && cursor.data[0] >> 4 == 4)
		result = parse_ipv4(&cursor, &packet->key);
	else if (has(&cursor, 1) && cursor.data[0] >> 4 == 6)
		result = parse_ipv6(&cursor, &packet->key);
	else
		result = BAD_HEADER;
	if (result == PARSED)
		result = parse_transport(&cursor, packet);
	order_endpoints(packet);
	return result;
}

static void
print_endpoint(FILE *file, const struct flow_key *key, unsigned int side)
{
	const struct in6_addr *address = &key->addresses[side];
	char text[INET6_ADDRSTRLEN];

	if (IN6_IS_ADDR_V4MAPPED(address))
		fputs(inet_ntop(AF_INET, &address->s6_addr32[3], text, sizeof(text)), file);
	else
		fprintf(file, "[%s]", inet_ntop(AF_INET6, address, text, sizeof(text)));
	if (key->protocol == IPPROTO_TCP || key->protocol == IPPROTO_UDP)
		fprintf(file, ":%u", key->ports[side]);
}

void
flow_key_print(FILE *file, const struct flow_key *key, unsigned int first)
{
	if (key->protocol == IPPROTO_TCP || key->protocol == IPPROTO_UDP)
		fputs(key->protocol == IPPROTO_TCP ? "tcp " : "udp ", file);
	else
		fprintf(file, "protocol-%u ", key->protocol);
	print_endpoint(file, key, first);
	fputs(" > ", file);
	print_endpoint(file, key, !first);
	for (unsigned int i = 0; i < RTE_DIM(key->vlans); i++) {
		if (key->vlans[i] != 0)
			fprintf(file, " vlan %u", key->vlans[i]);
	}
}
