/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A dense layer or pointwise convolution with further copies of its weights, for the kernel that
 * skips zeros. Each band of rows goes to that kernel or to the plain product, whichever is faster.
 */

#include <math.h>

#include "kernels/layers/sparse_row.h"
#include "ops/layers/constants.h"
#include "ops/layers/layers.h"
#include "ops/quantized.h"
#include "qdev_io_converter.h"

/* With fewer vectors a row waits for its sums, and with fewer weights they stay in the cache. */
#define MIN_VECTORS 4
#define MIN_SIZE ((size_t)24 * 1024)
/* A further copy of more weights than this would cost too much memory, and time to load. */
#define MAX_WEIGHTS ((size_t)1 << 21)
/* A lone sample's saving counts this much in the cost, which is that of a full burst. */
#define LONE_SHARE 0.01
/* Whole blocks of the plain product, on any instruction set. */
#define BAND_ROWS 48
#define JUDGED_ROWS 3 /* Of a band. */
/* The share of its results that a ReLU is expected to leave above zero. */
#define USUAL_DENSITY 0.5

/* Cycles for one row and strip: until a sum can take its next term, and for each chunk. */
#define LATENCY 4
#define CHUNK_COST 25
#define LOAD_COST 0.52 /* For each vector of weights, and for the activation. */
#define MARK_COST 0.3  /* For each word of a row. */

struct sparse_step {
	struct qnn_product_step product;
	const struct qnn_sparse_row_kernels *kernels;
	const struct qnn_buffer *work;
	/* The weights for a few rows, and for more. Only float32 is read as fast as it is
	 * multiplied. */
	struct qnn_sparse_row lone, burst;
	size_t max_lone_rows;
	size_t max_words; /* That the judged rows of a band may have in all. 0 without burst. */
};

static bool
is_sparse(const struct sparse_step *self, const char *in, const uint32_t *offsets, size_t nb_rows)
{
	size_t count = 0;

	for (size_t i = 0; i < JUDGED_ROWS; i++)
		count += self->kernels->count_words(
			&self->burst, in + offsets[(2 * i + 1) * nb_rows / JUDGED_ROWS / 2]);
	return count <= self->max_words;
}

static void
multiply(const struct qnn_product_step *step, const struct qnn_tile *tile, const char *in,
	 size_t nb_rows, char *out)
{
	const struct sparse_step *self = (const void *)step;
	char *work = qnn_tile_at(tile, self->work);

	for (size_t row = 0, count; row < nb_rows; row += count) {
		const uint32_t *offsets = step->row_offsets + row;

		count = self->max_words > 0 ? QNN_MIN(nb_rows - row, BAND_ROWS) : nb_rows;
		if (count <= self->max_lone_rows)
			self->kernels->multiply(&self->lone, in, offsets, count, work, out);
		else if (self->max_words > 0 && is_sparse(self, in, offsets, count))
			self->kernels->multiply(&self->burst, in, offsets, count, work, out);
		else
			step->kernels->multiply(&step->product, in, offsets, count, out);
		out += count * step->product.out_row_size;
	}
}

static void
run_sparse(const struct qnn_step *step, struct qnn_tile *tile)
{
	qnn_product_step_walk((const void *)step, tile, multiply);
}

static bool
is_all(const struct qnn_layer *layer, bool (*test)(double weight))
{
	for (uint32_t channel = 0; channel < layer->out_channels; channel++)
		for (size_t i = 0; i < layer->nb_weights; i++)
			if (!test(qnn_layer_weight(layer, channel, i)))
				return false;
	return true;
}

/* Skipping a zero would lose the NaN that it makes of an infinite weight. */
static bool
is_finite(double weight)
{
	return isfinite(weight);
}

static bool
is_byte(double weight)
{
	return weight >= INT8_MIN && weight <= INT8_MAX;
}

/* Float16 has 11 digits, none of them below 2^-24. */
static bool
is_half(double weight)
{
	const float size = fabsf((float)weight), steps = size * 0x1p24f;
	uint32_t bits;

	memcpy(&bits, &size, sizeof(bits));
	return size < 0x1p16f && bits % (1 << 13) == 0 && steps == (float)(int64_t)steps;
}

static enum qnn_weight_type
choose_type(const struct qnn_layer *layer)
{
	if (!layer->is_float)
		return QNN_WEIGHTS_S8;
	/* Without instructions for it, which came with the fused ones, widening is too slow. */
	return layer->kernels->fuses_multiply_add && is_all(layer, is_half) ? QNN_WEIGHTS_F16 :
									      QNN_WEIGHTS_F32;
}

/* Of one word. */
static size_t
stored_size(const struct qnn_layer *layer, enum qnn_weight_type type)
{
	return type == QNN_WEIGHTS_F32 ? sizeof(float) :
	       type == QNN_WEIGHTS_F16 ? sizeof(uint16_t) :
					 layer->group;
}

/* Whether a ReLU has made many of the layer's input words zero. Four bytes seldom all are. */
static bool
has_zeros(const struct qnn_layer *layer)
{
	const struct qnn_node *x = layer->node->inputs[0];

	while (x->op == QNN_OP_RESHAPE)
		x = x->inputs[0];
	return layer->group < 4 && x->range.is_set && x->range.min == 0;
}

static bool
can_multiply(const struct qnn_layer *layer)
{
	return qnn_layer_is_pointwise(layer) && !layer->is_depthwise &&
	       (layer->width == 1 || (layer->is_float && layer->width <= QNN_MAX_LISTED_ROWS)) &&
	       layer->out_channels * layer->nb_weights <= MAX_WEIGHTS &&
	       is_all(layer, layer->is_float ? is_finite : is_byte);
}

static bool
gains_alone(const struct qnn_layer *layer)
{
	return layer->width == 1 &&
	       layer->out_channels > (MIN_VECTORS - 1) * layer->kernels->lanes &&
	       layer->out_channels * layer->nb_weights * qnn_layer_operand_size(layer) >=
		       MIN_SIZE &&
	       (has_zeros(layer) || stored_size(layer, choose_type(layer)) < QNN_WORD_SIZE);
}

static struct qnn_sparse_row
describe(const struct qnn_layer *layer, const struct qnn_arrangement *plain)
{
	const uint32_t nb_strips = QNN_DIV_UP(plain->nb_panels, QNN_SPARSE_MAX_VECTORS);

	return (struct qnn_sparse_row){
		.nb_strips = nb_strips,
		.nb_vectors = QNN_DIV_UP(plain->nb_panels, nb_strips),
		.nb_words = plain->run_words,
		.out_row_size = layer->out_channels * qdev_io_type_size(layer->node->type),
		.zero_point =
			(int8_t)(layer->is_float ? 0 : qnn_zero_point(layer->node->inputs[0])),
	};
}

static size_t
count_chunks(const struct qnn_builder *builder, const struct qnn_sparse_row *sparse)
{
	return QNN_DIV_UP(sparse->nb_words,
			  SIMD_TABLE(qnn_sparse_row_kernels, builder->isa)->chunk_words);
}

/* The cycles of one of many rows: a fixed part, and one for each word that is not zero. */
struct row_cost {
	double fixed, word;
};

static struct row_cost
cost_of_row(const struct qnn_builder *builder, const struct qnn_layer *layer,
	    const struct qnn_arrangement *plain)
{
	const struct qnn_sparse_row sparse = describe(layer, plain);
	const double term = QNN_MAX(qnn_term_cost(layer), LOAD_COST);

	return (struct row_cost){
		sparse.nb_words * MARK_COST + plain->nb_panels * qnn_finish_cost(layer) +
			(double)(sparse.nb_strips * count_chunks(builder, &sparse)) * CHUNK_COST,
		sparse.nb_strips * QNN_MAX(sparse.nb_vectors * term + LOAD_COST, LATENCY),
	};
}

/* Cycles that skipping saves one sample of a full burst. */
static double
saving_in_burst(const struct qnn_builder *builder, const struct qnn_layer *layer)
{
	const struct qnn_arrangement plain = qnn_arrange(layer, QNN_ARRANGE_PLAIN);
	const struct row_cost row = cost_of_row(builder, layer, &plain);
	const double saving = plain.cost - layer->width * (row.fixed + row.word * plain.run_words *
									       USUAL_DENSITY);

	return saving > 0 && layer->is_float && has_zeros(layer) ? saving : 0;
}

bool
qnn_sparse_row_pays(const struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, node);

	return can_multiply(&layer) && gains_alone(&layer);
}

bool
qnn_sparse_row_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	return qnn_plain_applies(builder, match) && can_multiply(&layer);
}

double
qnn_sparse_row_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, match->node);

	return (qnn_plain_cost(builder, match) - saving_in_burst(builder, &layer)) *
	       (gains_alone(&layer) ? 1 - LONE_SHARE : 1 + LONE_SHARE);
}

/* Each writes one channel's weights to places that are a distance apart. */
static void
write_halves(const struct qnn_layer *layer, enum simd_isa isa, uint32_t channel, char *to,
	     size_t distance)
{
	const float *weights =
		(const float *)layer->node->inputs[1]->data + channel * layer->nb_weights;
	struct qdev_io_converter converter;
	uint16_t halves[256];

	qdev_io_converter_init(&converter, QDEV_IO_FROM_FLOAT32,
			       &(struct qdev_io_format){.type = QDEV_IO_TYPE_FLOAT16}, isa);
	for (size_t first = 0; first < layer->nb_weights; first += QNN_DIM(halves)) {
		const size_t count = QNN_MIN(layer->nb_weights - first, QNN_DIM(halves));

		qdev_io_converter_run(&converter, weights + first, halves, count);
		for (size_t i = 0; i < count; i++)
			*(uint16_t *)(to + (first + i) * distance) = halves[i];
	}
}

static void
write_weights(const struct qnn_layer *layer, uint32_t channel, char *to, size_t distance)
{
	for (size_t i = 0; i < layer->nb_weights; i++) {
		const double weight = qnn_layer_weight(layer, channel, i);

		if (layer->is_float)
			*(float *)(to + i * distance) = (float)weight;
		else
			((int8_t *)to)[(i >> layer->group / 2) * distance +
				       (i & (layer->group - 1))] = (int8_t)weight;
	}
}

/* Spare lanes repeat real channels, which keeps their estimates out of doubt. */
static void
write_strips(const struct qnn_layer *layer, enum simd_isa isa, const struct qnn_sparse_row *sparse,
	     char *strips)
{
	const size_t lanes = layer->kernels->lanes, width = sparse->nb_vectors * lanes;
	const size_t size = stored_size(layer, sparse->type);
	const int32_t operand_bias =
		layer->group == 2 ? -sparse->zero_point : (int32_t)layer->kernels->dot_bias;

	for (size_t i = 0; i < sparse->nb_strips * width; i++) {
		const size_t channel = i % layer->out_channels, column = i % width;
		uint32_t *strip = (uint32_t *)(strips + i / width * sparse->strip_size);
		char *weights = (char *)(strip + QNN_HEADER_SLOTS * width) + column * size;
		uint32_t header[QNN_HEADER_SLOTS];

		qnn_layer_header(layer, &sparse->finish, channel, operand_bias, header);
		qnn_deal_words(strip + column / lanes * QNN_HEADER_SLOTS * lanes + column % lanes,
			       lanes, header, QNN_HEADER_SLOTS);
		if (sparse->type == QNN_WEIGHTS_F16)
			write_halves(layer, isa, channel, weights, width * size);
		else
			write_weights(layer, channel, weights, width * size);
	}
}

static struct qnn_sparse_row
pack_strips(struct qnn_builder *builder, const struct qnn_layer *layer,
	    const struct qnn_arrangement *plain, enum qnn_weight_type type)
{
	struct qnn_sparse_row sparse = describe(layer, plain);
	const size_t column_size =
		QNN_HEADER_SLOTS * QNN_WORD_SIZE + sparse.nb_words * stored_size(layer, type);

	sparse.type = type;
	sparse.finish = qnn_layer_finish(builder, layer, layer->node);
	sparse.strip_size =
		QNN_ROUND_UP(column_size * sparse.nb_vectors * builder->kernels->lanes, QNN_ALIGN);

	char *strips = qnn_builder_alloc(builder, sparse.nb_strips, sparse.strip_size);

	if (strips != NULL)
		write_strips(layer, builder->isa, &sparse, strips);
	sparse.strips = strips;
	return sparse;
}

void
qnn_sparse_row_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_layer layer = qnn_layer_describe(builder, node);
	const struct qnn_arrangement plain = qnn_arrange(&layer, QNN_ARRANGE_PLAIN);
	const enum qnn_weight_type type = layer.width == 1 ? choose_type(&layer) : QNN_WEIGHTS_F32;
	struct sparse_step step = {
		.product = qnn_product_prepare(builder, &layer, &plain),
		.kernels = SIMD_TABLE(qnn_sparse_row_kernels, builder->isa),
		.lone = pack_strips(builder, &layer, &plain, type),
		/* Weights of half the size can be read twice in the same time. */
		.max_lone_rows = stored_size(&layer, type) < QNN_WORD_SIZE ? 2 : 1,
	};

	if (saving_in_burst(builder, &layer) > 0) {
		const struct row_cost row = cost_of_row(builder, &layer, &plain);

		step.max_words =
			(size_t)(JUDGED_ROWS * (plain.cost / layer.width - row.fixed) / row.word);
		step.burst = type == QNN_WEIGHTS_F32 ?
				     step.lone :
				     pack_strips(builder, &layer, &plain, QNN_WEIGHTS_F32);
	}
	step.work = qnn_builder_temporary(
		builder, 0,
		(step.max_words > 0 ? BAND_ROWS : step.max_lone_rows) *
			(QNN_SPARSE_MAX_VECTORS * qnn_builder_vector_size(builder) +
			 count_chunks(builder, &step.lone) * sizeof(uint64_t)));
	step.product.step.run = run_sparse;
	qnn_product_step_add(builder, node, &plain, &step.product, sizeof(step));
}
