/* SPDX-License-Identifier: BSD-3-Clause */

/* What the model knows of a flow. Training and detection both get it from this code. */

#ifndef FLOW_WATCH_FLOW_FEATURES_H
#define FLOW_WATCH_FLOW_FEATURES_H

#include "packet.h"

#define NB_FEATURES 16

struct flow_stats {
	unsigned int initiator; /* The sender of the first packet. */
	int64_t first_us;
	int64_t last_us;
	int64_t longest_gap_us;
	uint64_t packets;
	uint64_t bytes;
	uint64_t initiator_packets;
	uint64_t initiator_bytes;
	uint64_t empty_packets;
	uint64_t syn, fin, rst, ack;
	uint32_t largest_payload;
	double sum_of_squares; /* Of the payload sizes. */
};

extern const char *const feature_names[NB_FEATURES];

/* The stats start as zeros. */
void flow_stats_add(struct flow_stats *stats, const struct packet *packet);

/* Each feature lies between 0 and 1, so that one scale quantizes them all. */
void flow_features(const struct flow_key *key, const struct flow_stats *stats,
		   float features[NB_FEATURES]);

#endif /* FLOW_WATCH_FLOW_FEATURES_H */
