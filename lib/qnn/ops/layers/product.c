/* SPDX-License-Identifier: BSD-3-Clause */

/* Dense layers and convolutions as one product over their frame, perhaps with the pooling after. */

#include <math.h>

#include "ops/layers/frame.h"
#include "ops/layers/layers.h"

/* Cycles to keep the largest of a vector of sums. */
#define POOLING_COST 1.5

/* The windows of a layer's frame, by image, line and row. */
static struct qnn_view
view_windows(struct qnn_builder *builder, const struct qnn_layer *layer,
	     const struct qnn_arrangement *arrangement, struct qnn_product *product)
{
	const size_t pixel = layer->channels * qnn_layer_operand_size(layer);
	const size_t line = qnn_padded_length(&layer->x, layer->width) * pixel;
	const size_t step = layer->x.stride * pixel;
	const struct qnn_view view = {
		qnn_frame_read(builder, layer),
		.stride = {(ptrdiff_t)(qnn_padded_length(&layer->y, layer->height) * line),
			   (ptrdiff_t)(layer->y.stride * line),
			   (ptrdiff_t)(arrangement->row_pixels * step)},
	};

	qnn_pack_panels(builder, layer, arrangement, pixel, layer->y.dilation * line, product);
	/* The last joined row may read the windows of pixels that are not there. */
	if (!qnn_builder_failed(builder))
		view.buffer->extra_size += (arrangement->row_pixels - 1) * step;
	return view;
}

/* Whether a dense layer can read its rows where they lie, however far apart. */
static bool
reads_view(struct qnn_builder *builder, const struct qnn_layer *layer,
	   const struct qnn_arrangement *arrangement)
{
	const struct qnn_node *x = layer->node->inputs[0];

	if (layer->node->op != QNN_OP_DENSE || !layer->is_float || arrangement->row_pixels > 1 ||
	    qnn_builder_input_port(builder, x) >= 0)
		return false;
	return layer->channels == 1 ||
	       qnn_builder_view(builder, x).stride[x->shape.rank - 1] == sizeof(float);
}

struct qnn_product_step
qnn_product_prepare(struct qnn_builder *builder, const struct qnn_layer *layer,
		    const struct qnn_arrangement *arrangement)
{
	struct qnn_product_step step = qnn_product_step_start(builder, layer, layer->node);
	struct qnn_shape rows = {3, {layer->nb_images, layer->out_height, arrangement->line_rows}};
	struct qnn_view view;

	if (reads_view(builder, layer, arrangement)) {
		rows = layer->node->inputs[0]->shape;
		rows.rank--;
		view = qnn_builder_view(builder, layer->node->inputs[0]);
		qnn_pack_panels(builder, layer, arrangement, 0, 0, &step.product);
	} else {
		view = view_windows(builder, layer, arrangement, &step.product);
	}
	qnn_product_step_view_rows(builder, &step, &rows, &view);
	return step;
}

void
qnn_product_pack(struct qnn_builder *builder, const struct qnn_layer *layer,
		 const struct qnn_arrangement *arrangement)
{
	struct qnn_product_step step = qnn_product_prepare(builder, layer, arrangement);

	qnn_product_step_add(builder, layer->node, arrangement, &step, sizeof(step));
}

double
qnn_product_cost(const struct qnn_layer *layer, const struct qnn_arrangement *arrangement)
{
	return qnn_frame_cost(layer) + arrangement->cost + QNN_STEP_COST;
}

static bool
applies(const struct qnn_builder *builder, struct qnn_match *match, enum qnn_arrangement_kind kind)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	match->can_bias_result = qnn_node_is_quantized(match->node);
	qnn_frame_wish(&layer, match);
	return !layer.is_depthwise && qnn_frame_fits(&layer) &&
	       qnn_arrange(&layer, kind).cost < INFINITY;
}

#define DEFINE_ARRANGEMENT(stem, kind) \
	bool stem##_applies(const struct qnn_builder *builder, struct qnn_match *match) \
	{ \
		return applies(builder, match, kind); \
	} \
	double stem##_cost(const struct qnn_builder *builder, const struct qnn_match *match) \
	{ \
		const struct qnn_layer layer = qnn_layer_describe(builder, match->node); \
		const struct qnn_arrangement arrangement = qnn_arrange(&layer, kind); \
\
		return qnn_product_cost(&layer, &arrangement); \
	} \
	void stem##_pack(struct qnn_builder *builder, const struct qnn_node *node) \
	{ \
		const struct qnn_layer layer = qnn_layer_describe(builder, node); \
		const struct qnn_arrangement arrangement = qnn_arrange(&layer, kind); \
\
		qnn_product_pack(builder, &layer, &arrangement); \
	}

DEFINE_ARRANGEMENT(qnn_plain, QNN_ARRANGE_PLAIN)
DEFINE_ARRANGEMENT(qnn_split, QNN_ARRANGE_SPLIT)
DEFINE_ARRANGEMENT(qnn_joined, QNN_ARRANGE_JOINED)

static uint64_t
count_pooled(const struct qnn_node *pool)
{
	return (uint64_t)pool->pool.y.size * pool->pool.x.size;
}

bool
qnn_pooled_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *conv = qnn_pooled_convolution(match->node);

	if (conv == NULL || count_pooled(match->node) > QNN_MAX_POOLED ||
	    qnn_shape_span(&match->node->shape, 0, 3) * count_pooled(match->node) >
		    QNN_MAX_LISTED_ROWS)
		return false;

	const struct qnn_layer layer = qnn_layer_describe_image(builder, conv);

	match->can_bias_result = !layer.is_float;
	qnn_frame_wish(&layer, match);
	return qnn_frame_fits(&layer) && qnn_match_absorb(match, conv);
}

/* Windows that overlap compute their shared sums again. */
double
qnn_pooled_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe_image(builder, match->node->inputs[0]);
	const struct qnn_arrangement plain = qnn_arrange(&layer, QNN_ARRANGE_PLAIN);
	const double finish = plain.nb_panels * qnn_finish_cost(&layer);
	const double sums = plain.cost / (double)qnn_layer_out_pixels(&layer) - finish +
			    plain.nb_panels * POOLING_COST;

	return qnn_frame_cost(&layer) + QNN_STEP_COST +
	       (double)qnn_shape_span(&match->node->shape, 0, 3) *
		       ((double)count_pooled(match->node) * sums + finish);
}

static void
list_pooled_rows(const struct qnn_layer *layer, const struct qnn_node *pool,
		 const struct qnn_view *windows, uint32_t *offsets)
{
	const struct qnn_window *y = &pool->pool.y, *x = &pool->pool.x;
	const uint32_t height = pool->shape.dim[1], width = pool->shape.dim[2];

	for (uint32_t row = 0; row < layer->nb_images * height * width; row++) {
		for (uint32_t tap = 0; tap < y->size * x->size; tap++) {
			const size_t line = qnn_pooled_position(y, row / width % height,
								tap / x->size, layer->out_height);
			const size_t column = qnn_pooled_position(x, row % width, tap % x->size,
								  layer->out_width);

			*offsets++ = row / width / height * windows->stride[0] +
				     line * windows->stride[1] + column * windows->stride[2];
		}
	}
}

void
qnn_pooled_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_layer layer = qnn_layer_describe_image(builder, node->inputs[0]);
	const struct qnn_arrangement plain = qnn_arrange(&layer, QNN_ARRANGE_PLAIN);
	const size_t nb_rows = qnn_shape_span(&node->shape, 0, 3);
	struct qnn_product_step step = qnn_product_step_start(builder, &layer, node);
	const struct qnn_view windows = view_windows(builder, &layer, &plain, &step.product);
	uint32_t *offsets =
		qnn_graph_alloc(builder->graph, nb_rows * count_pooled(node), sizeof(*offsets));

	if (offsets == NULL)
		return;
	list_pooled_rows(&layer, node, &windows, offsets);
	step.in = windows.buffer;
	step.product.kind = QNN_PRODUCT_POOLED;
	step.product.nb_pooled = count_pooled(node);
	qnn_product_step_set_rows(builder, &step, offsets, nb_rows);
	qnn_product_step_add(builder, node, &plain, &step, sizeof(step));
}
