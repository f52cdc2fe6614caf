/* SPDX-License-Identifier: BSD-3-Clause */

/* How a layer maps to the rows, columns and terms of one product. */

#ifndef QNN_OPS_LAYERS_ARRANGE_H
#define QNN_OPS_LAYERS_ARRANGE_H

#include "kernels/layers/product.h"
#include "ops/layers/layer.h"

/* A row is the window of one pixel, and a column is one channel. Two others fill idle lanes. */
enum qnn_arrangement_kind {
	QNN_ARRANGE_PLAIN,
	QNN_ARRANGE_SPLIT,  /* Several lanes share the terms of one column. */
	QNN_ARRANGE_JOINED, /* Neighbouring pixels share a row, and each has its own columns. */
};

struct qnn_arrangement {
	uint32_t split;	     /* Lanes for each column, */
	uint32_t row_pixels; /* and pixels in each row. One of the two is 1. */
	uint32_t nb_panels;
	uint32_t line_rows; /* For one line of the result. The last may reach past the line. */
	/*
	 * A row's words come in runs that are consecutive in memory: a line of the window, or one
	 * tap of it if it is dilated. A depthwise layer has a run for each word.
	 */
	uint32_t nb_runs, run_words, run_terms;
	double cost; /* Of the product for one sample. Infinite if there is no such arrangement. */
};

/* The cheapest arrangement of one kind. */
struct qnn_arrangement qnn_arrange(const struct qnn_layer *layer, enum qnn_arrangement_kind kind);

/* The cheapest of any kind. */
struct qnn_arrangement qnn_arrange_cheapest(const struct qnn_layer *layer);

/* The first word that a term takes from its run. */
uint32_t qnn_term_start(const struct qnn_layer *layer, const struct qnn_arrangement *arrangement,
			uint32_t term);

/* The pick (see constants.h) for a float that lane `lane` of its column takes in a run's term. */
uint32_t qnn_term_pick(const struct qnn_layer *layer, const struct qnn_arrangement *arrangement,
		       uint32_t term, uint32_t lane);

/*
 * Fills in all of a product but its rows, for a finish that is set. Its terms address staged
 * input, in which pixels and the lines of a window are these numbers of bytes apart.
 */
void qnn_pack_panels(struct qnn_builder *builder, const struct qnn_layer *layer,
		     const struct qnn_arrangement *arrangement, size_t pixel_size,
		     size_t line_distance, struct qnn_product *product);

#endif /* QNN_OPS_LAYERS_ARRANGE_H */
