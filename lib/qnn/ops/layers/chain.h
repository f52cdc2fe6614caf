/* SPDX-License-Identifier: BSD-3-Clause */

/* A chain is a run of small layers that the kernel of kernels/layers/network.h can take as one. */

#ifndef QNN_OPS_LAYERS_CHAIN_H
#define QNN_OPS_LAYERS_CHAIN_H

#include "kernels/layers/network.h"
#include "ops/layers/arrange.h"

#define QNN_MAX_LINKS 16

/* A dense layer, or a convolution along one line, perhaps with the max pooling after it. */
struct qnn_link {
	struct qnn_layer layer;
	const struct qnn_node *result; /* The layer's node, or the pooling's. */
	uint32_t nb_pixels, nb_pooled; /* Of the result. */
	struct qnn_arrangement rows;   /* How the product kernel runs it. */
	double zero_share;	       /* Of its weights, if they can be skipped. */
};

/* Only reshapes lie between two links. */
struct qnn_chain {
	uint32_t nb_links;
	struct qnn_link links[QNN_MAX_LINKS];
};

/* The longest chain that ends with a node. It may be empty. */
struct qnn_chain qnn_chain_find(const struct qnn_builder *builder, const struct qnn_node *last);

/* Cycles for one sample of a full team. */
double qnn_chain_cost(const struct qnn_builder *builder, const struct qnn_chain *chain);

/* Teams that go through the chain together. */
uint32_t qnn_chain_teams(const struct qnn_chain *chain);

/* Packs the layers and lays out the work area, for a network whose input is described. */
void qnn_chain_pack(struct qnn_builder *builder, const struct qnn_chain *chain,
		    struct qnn_network *network);

#endif /* QNN_OPS_LAYERS_CHAIN_H */
