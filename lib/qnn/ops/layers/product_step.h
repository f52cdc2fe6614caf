/* SPDX-License-Identifier: BSD-3-Clause */

/* The step that runs a layer as one product, and the list of where that product's rows start. */

#ifndef QNN_OPS_LAYERS_PRODUCT_STEP_H
#define QNN_OPS_LAYERS_PRODUCT_STEP_H

#include "ops/layers/arrange.h"

/* A sample with more rows than this has them listed as it runs, to keep the model small. */
#define QNN_MAX_LISTED_ROWS 65536

struct qnn_product_step {
	struct qnn_step step;
	const struct qnn_product_kernels *kernels;
	struct qnn_buffer *in, *out;
	size_t nb_rows;		 /* Of one sample. */
	uint32_t listed_samples; /* The offsets cover this many, and then serve the next as many. */
	const uint32_t *row_offsets;
	uint32_t first_offset;
	qnn_row_fn *multiply_row;
	const struct qnn_row_grid *grid; /* In place of the offsets, for a large sample. */
	struct qnn_product product;
};

/* A step with its kernels, its finish and its run function. The result is as for a finish. */
struct qnn_product_step qnn_product_step_start(const struct qnn_builder *builder,
					       const struct qnn_layer *layer,
					       const struct qnn_node *result);

/* Calls a function for as many of the listed rows at a time as there are, until the tile is done.
 */
static inline void
qnn_product_step_walk(const struct qnn_product_step *step, const struct qnn_tile *tile,
		      void (*multiply)(const struct qnn_product_step *step,
				       const struct qnn_tile *tile, const char *in, size_t nb_rows,
				       char *out))
{
	const char *in = qnn_tile_at(tile, step->in);
	char *out = qnn_tile_at(tile, step->out);
	size_t left = tile->nb_samples;

	for (; left > step->listed_samples; left -= step->listed_samples) {
		multiply(step, tile, in, step->listed_samples * step->nb_rows, out);
		in += step->listed_samples * step->in->sample_size;
		out += step->listed_samples * step->out->sample_size;
	}
	multiply(step, tile, in, left * step->nb_rows, out);
}

/* The offset of each element of a shape in a view, in row-major order. */
void qnn_list_offsets(const struct qnn_shape *shape, const struct qnn_view *view,
		      uint32_t *offsets);

/* What a product's pair_distance is for these rows. */
size_t qnn_find_pair_distance(const uint32_t *offsets, size_t nb_rows, size_t nb_pooled);

/* Sets the rows from the offsets of one sample, for a step whose input and product are set. */
void qnn_product_step_set_rows(struct qnn_builder *builder, struct qnn_product_step *step,
			       const uint32_t *offsets, size_t nb_rows);

/* The same for rows that are the elements of a shape in a view, which becomes the input. */
void qnn_product_step_view_rows(struct qnn_builder *builder, struct qnn_product_step *step,
				const struct qnn_shape *shape, const struct qnn_view *view);

/* Gives a step its output and adds it. Joined rows that reach past their line are trimmed after. */
void qnn_product_step_add(struct qnn_builder *builder, const struct qnn_node *result,
			  const struct qnn_arrangement *arrangement, struct qnn_product_step *step,
			  size_t step_size);

#endif /* QNN_OPS_LAYERS_PRODUCT_STEP_H */
