/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms of dense layers, convolutions and matrix products. doc/layers.rst lists them. */

#ifndef QNN_OPS_LAYERS_LAYERS_H
#define QNN_OPS_LAYERS_LAYERS_H

#include "ops/layers/product_step.h"

typedef bool qnn_applies_fn(const struct qnn_builder *builder, struct qnn_match *match);
typedef double qnn_cost_fn(const struct qnn_builder *builder, const struct qnn_match *match);
typedef void qnn_pack_fn(struct qnn_builder *builder, const struct qnn_node *node);

/* Declares the three functions of an algorithm. */
#define QNN_DECLARE_ALGORITHM(stem) \
	qnn_applies_fn stem##_applies; \
	qnn_cost_fn stem##_cost; \
	qnn_pack_fn stem##_pack

QNN_DECLARE_ALGORITHM(qnn_plain);
QNN_DECLARE_ALGORITHM(qnn_split);
QNN_DECLARE_ALGORITHM(qnn_joined);
QNN_DECLARE_ALGORITHM(qnn_pooled);
QNN_DECLARE_ALGORITHM(qnn_sparse_row);
QNN_DECLARE_ALGORITHM(qnn_short_sums);
QNN_DECLARE_ALGORITHM(qnn_depthwise);
QNN_DECLARE_ALGORITHM(qnn_stripes);
QNN_DECLARE_ALGORITHM(qnn_winograd);
QNN_DECLARE_ALGORITHM(qnn_network);
QNN_DECLARE_ALGORITHM(qnn_matmul);
QNN_DECLARE_ALGORITHM(qnn_wide_matmul);
QNN_DECLARE_ALGORITHM(qnn_two_classes);

/* For algorithms that build on a product: all of its step but the output. Adds the frame's step. */
struct qnn_product_step qnn_product_prepare(struct qnn_builder *builder,
					    const struct qnn_layer *layer,
					    const struct qnn_arrangement *arrangement);

/* Adds the steps of a layer in any arrangement. */
void qnn_product_pack(struct qnn_builder *builder, const struct qnn_layer *layer,
		      const struct qnn_arrangement *arrangement);

/* Of those steps. */
double qnn_product_cost(const struct qnn_layer *layer, const struct qnn_arrangement *arrangement);

/* Whether short sums are cheaper than the layer's product in this arrangement. */
bool qnn_short_sums_pay(const struct qnn_builder *builder, const struct qnn_layer *layer,
			const struct qnn_arrangement *arrangement);

/* Whether the sparse row speeds up a lone sample of a dense layer. */
bool qnn_sparse_row_pays(const struct qnn_builder *builder, const struct qnn_node *node);

#endif /* QNN_OPS_LAYERS_LAYERS_H */
