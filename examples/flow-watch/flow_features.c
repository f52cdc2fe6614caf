/* SPDX-License-Identifier: BSD-3-Clause */

/* Counts a flow's packets, and turns the counts into the model's features. */

#include <math.h>

#include <rte_common.h>
#include <rte_tcp.h>

#include "flow_features.h"

/* The powers of two at which the logarithmic features reach 1. */
#define COUNT_BITS 24
#define SIZE_BITS 16
#define MILLISECOND_BITS 24

const char *const feature_names[NB_FEATURES] = {
	"packets",
	"duration",
	"mean_gap",
	"longest_gap",
	"mean_size",
	"size_deviation",
	"largest_size",
	"empty_packets",
	"initiator_packets",
	"initiator_bytes",
	"syn",
	"fin",
	"rst",
	"ack",
	"tcp",
	"udp",
};

void
flow_stats_add(struct flow_stats *stats, const struct packet *packet)
{
	uint32_t size = packet->payload_size;

	if (stats->packets++ == 0) {
		stats->initiator = packet->sender;
		stats->first_us = stats->last_us = packet->time_us;
	}
	/* A capture's clock may step back. */
	if (packet->time_us > stats->last_us) {
		stats->longest_gap_us =
			RTE_MAX(stats->longest_gap_us, packet->time_us - stats->last_us);
		stats->last_us = packet->time_us;
	}
	stats->bytes += size;
	stats->sum_of_squares += (double)size * size;
	stats->largest_payload = RTE_MAX(stats->largest_payload, size);
	stats->empty_packets += size == 0;
	stats->initiator_packets += packet->sender == stats->initiator;
	stats->initiator_bytes += packet->sender == stats->initiator ? size : 0;
	stats->syn += (packet->tcp_flags & RTE_TCP_SYN_FLAG) != 0;
	stats->fin += (packet->tcp_flags & RTE_TCP_FIN_FLAG) != 0;
	stats->rst += (packet->tcp_flags & RTE_TCP_RST_FLAG) != 0;
	stats->ack += (packet->tcp_flags & RTE_TCP_ACK_FLAG) != 0;
}

static float
log_scale(float value, float bits)
{
	return RTE_MIN(log2f(1 + value) / bits, 1.0F);
}

void
flow_features(const struct flow_key *key, const struct flow_stats *stats,
	      float features[NB_FEATURES])
{
	float packets = (float)stats->packets, bytes = (float)stats->bytes;
	float duration_ms = (float)(stats->last_us - stats->first_us) / 1000;
	double mean_size = (double)stats->bytes / (double)stats->packets;
	double variance = stats->sum_of_squares / (double)stats->packets - mean_size * mean_size;

	*features++ = log_scale(packets, COUNT_BITS);
	*features++ = log_scale(duration_ms, MILLISECOND_BITS);
	*features++ = log_scale(duration_ms / packets, MILLISECOND_BITS);
	*features++ = log_scale((float)stats->longest_gap_us / 1000, MILLISECOND_BITS);
	*features++ = log_scale((float)mean_size, SIZE_BITS);
	*features++ = log_scale(variance > 0 ? sqrtf((float)variance) : 0, SIZE_BITS);
	*features++ = log_scale((float)stats->largest_payload, SIZE_BITS);
	*features++ = (float)stats->empty_packets / packets;
	*features++ = (float)stats->initiator_packets / packets;
	*features++ = stats->bytes > 0 ? (float)stats->initiator_bytes / bytes : 0.5F;
	*features++ = (float)stats->syn / packets;
	*features++ = (float)stats->fin / packets;
	*features++ = (float)stats->rst / packets;
	*features++ = (float)stats->ack / packets;
	*features++ = key->protocol == IPPROTO_TCP;
	*features = key->protocol == IPPROTO_UDP;
}
