/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * An embedding and the 1-D convolution after it, perhaps with the maximum over all positions. What
 * a symbol adds under each tap of the window is worked out at load, so no product is left to do.
 */

#include <math.h>

#include "kernels/sequence/taps.h"
#include "ops/quantized.h"
#include "ops/sequence/sequence.h"
#include "passes/rewrite.h"

/* The table must stay in the caches, and take no more than a moment to compute. */
#define MAX_TABLE_SIZE ((size_t)2 << 20)
#define MAX_TABLE_WORK ((size_t)1 << 26)
#define MAX_MAGNITUDE 1e12 /* Of weights, so that no sum overflows. */

struct symbol_conv_step {
	struct qnn_step step;
	const struct qnn_taps_kernels *kernels;
	const struct qnn_buffer *indices, *starts, *out;
	struct qnn_symbols symbols;
	uint32_t length, pad_before, pad_after;
	uint32_t symbol_length; /* Floats of the table for one symbol. */
	struct qnn_taps taps;
};

static void
run_symbol_conv(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct symbol_conv_step self = *(const struct symbol_conv_step *)step;
	const size_t index_size = self.symbols.is_wide ? sizeof(int64_t) : sizeof(int32_t);
	const char *index = qnn_tile_at(tile, self.indices);
	uint32_t *starts = (uint32_t *)qnn_tile_at(tile, self.starts);

	/* Padding is one more symbol, whose embedding is zero. */
	for (size_t i = 0; i < (size_t)self.pad_before + self.length + self.pad_after; i++)
		starts[i] = self.symbols.count * self.symbol_length;
	for (uint32_t sample = 0; sample < tile->nb_samples; sample++) {
		for (size_t i = 0; i < self.length; i++, index += index_size)
			starts[self.pad_before + i] =
				qnn_symbol_read(&self.symbols, index, tile, sample) *
				self.symbol_length;
		self.kernels->convolve(
			&self.taps, starts,
			(float *)(qnn_tile_at(tile, self.out) + sample * self.out->sample_size));
	}
}

static const struct qnn_node *
conv_of(const struct qnn_node *node)
{
	return node->op == QNN_OP_REDUCE ? qnn_skip_reshapes(node->inputs[0]) : node;
}

static bool
is_single(const struct qnn_window *window, uint32_t length)
{
	return length == 1 && window->size == 1 && window->pad_before + window->pad_after == 0;
}

/* The window along the sequence, or NULL if the convolution has two dimensions. */
static const struct qnn_window *
window_of(const struct qnn_node *conv)
{
	const uint32_t *dim = conv->inputs[0]->shape.dim;

	return is_single(&conv->conv.y, dim[1]) ? &conv->conv.x :
	       is_single(&conv->conv.x, dim[2]) ? &conv->conv.y :
						  NULL;
}

static size_t
row_length(const struct qnn_builder *builder, const struct qnn_node *conv)
{
	return QNN_ROUND_UP((size_t)conv->shape.dim[3], builder->kernels->lanes);
}

static size_t
table_length(const struct qnn_builder *builder, const struct qnn_node *conv)
{
	return (qnn_symbols_of(conv->inputs[0]).count + 1) * row_length(builder, conv) *
	       window_of(conv)->size;
}

static bool
is_moderate(const struct qnn_node *constant)
{
	for (size_t i = 0; i < qnn_node_elements(constant); i++)
		if (!(fabsf(((const float *)constant->data)[i]) < MAX_MAGNITUDE))
			return false;
	return true;
}

static bool
match_conv(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *conv = conv_of(match->node), *gather = conv->inputs[0];

	if (!qnn_is_float32(conv) || conv->conv.groups != 1 || conv->shape.dim[0] != 1 ||
	    window_of(conv) == NULL || gather->op != QNN_OP_GATHER || gather->axis != 0 ||
	    gather->scan != match->node->scan)
		return false;

	const struct qnn_node *embedding = gather->inputs[0];

	return qnn_node_is_constant(embedding) && embedding->shape.rank == 2 &&
	       table_length(builder, conv) * sizeof(float) <= MAX_TABLE_SIZE &&
	       table_length(builder, conv) * embedding->shape.dim[1] <= MAX_TABLE_WORK &&
	       table_length(builder, conv) * embedding->shape.dim[1] < builder->graph->budget / 4 &&
	       is_moderate(embedding) && is_moderate(conv->inputs[1]) &&
	       (conv->nb_inputs == 2 || is_moderate(conv->inputs[2])) &&
	       qnn_match_absorb(match, gather);
}

static bool
match_conv_max(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *node = match->node, *conv = conv_of(node), *x = node->inputs[0];

	if (node->reduce.kind != QNN_REDUCE_MAX || conv->op != QNN_OP_CONV ||
	    qnn_node_elements(node) != conv->shape.dim[3] ||
	    qnn_shape_span(&x->shape, 0, node->reduce.axis) != 1)
		return false;
	for (; x != conv; x = x->inputs[0])
		qnn_match_absorb(match, x);
	return qnn_match_absorb(match, conv) && match_conv(builder, match);
}

/* A load for each vector and tap, which takes longer from a table beyond the first cache. */
static double
cost_of_conv(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_node *conv = conv_of(match->node);
	const double nb_positions = (double)qnn_shape_span(&conv->shape, 0, 3);
	const double nb_vectors = (double)row_length(builder, conv) / builder->kernels->lanes;

	return nb_positions * (2 + nb_vectors * (window_of(conv)->size + (conv == match->node)));
}

/* The bias goes with the first tap. */
static void
fill_table(const struct qnn_node *conv, size_t length, float *row)
{
	const struct qnn_node *embedding = conv->inputs[0]->inputs[0];
	const size_t nb_symbols = embedding->shape.dim[0], depth = embedding->shape.dim[1];
	const size_t nb_taps = window_of(conv)->size;

	for (size_t i = 0; i < (nb_symbols + 1) * nb_taps; i++, row += length) {
		const size_t symbol = i / nb_taps, tap = i % nb_taps;
		const float *x = (const float *)embedding->data + symbol * depth;

		for (size_t channel = 0; channel < conv->shape.dim[3]; channel++) {
			const float *weights = (const float *)conv->inputs[1]->data +
					       (channel * nb_taps + tap) * depth;
			double sum = tap == 0 && conv->nb_inputs > 2 ?
					     qnn_constant_real(conv->inputs[2], channel) :
					     0;

			for (size_t k = 0; symbol < nb_symbols && k < depth; k++)
				sum += (double)x[k] * weights[k];
			row[channel] = (float)sum;
		}
	}
}

static void
pack_conv(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *conv = conv_of(node), *gather = conv->inputs[0];
	const struct qnn_window *window = window_of(conv);
	const uint32_t length = qnn_node_elements(gather->inputs[1]);
	const size_t padded = (size_t)window->pad_before + length + window->pad_after;
	float *table = qnn_builder_alloc(builder, table_length(builder, conv), sizeof(*table));
	const struct symbol_conv_step step = {
		.step.run = run_symbol_conv,
		.kernels = SIMD_TABLE(qnn_taps_kernels, builder->isa),
		.indices = qnn_builder_read(builder, gather->inputs[1]),
		.starts = qnn_builder_temporary(builder, 0, padded * sizeof(uint32_t)),
		.out = qnn_builder_write(builder, node),
		.symbols = qnn_symbols_of(gather),
		.length = length,
		.pad_before = window->pad_before,
		.pad_after = window->pad_after,
		.symbol_length = row_length(builder, conv) * window->size,
		.taps =
			{
				.table = table,
				.nb_vectors = row_length(builder, conv) / builder->kernels->lanes,
				.nb_taps = window->size,
				.stride = window->stride,
				.dilation = window->dilation,
				.nb_positions = qnn_shape_span(&conv->shape, 0, 3),
				.nb_channels = conv->shape.dim[3],
				.keeps_largest = conv != node,
				.min = qnn_range_min(conv),
				.max = qnn_range_max(conv),
			},
	};

	if (table != NULL)
		fill_table(conv, row_length(builder, conv), table);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_symbol_conv_algorithm = {"symbol conv", QNN_OP_CONV, match_conv,
							cost_of_conv, pack_conv};
const struct qnn_algorithm qnn_symbol_conv_max_algorithm = {
	"symbol conv and max", QNN_OP_REDUCE, match_conv_max, cost_of_conv, pack_conv};
