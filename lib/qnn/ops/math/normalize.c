/* SPDX-License-Identifier: BSD-3-Clause */

/* NORMALIZE, by itself or with the gain and bias that make it a whole layer normalization. */

#include "graph/build.h"
#include "ops/math/math.h"

struct normalize_step {
	struct qnn_step step;
	qnn_normalize_fn *kernel;
	const struct qnn_buffer *in, *out;
	size_t nb_rows; /* Of one sample. */
	struct qnn_normalize how;
};

static void
run_normalize(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct normalize_step *self = (const void *)step;

	self->kernel(&self->how, qnn_tile_exact(tile, self->in), qnn_tile_exact(tile, self->out),
		     self->nb_rows * tile->nb_samples);
}

static void
add_step(struct qnn_builder *builder, const struct qnn_node *normalize,
	 const struct qnn_node *result, const float *gain, const float *bias)
{
	const size_t length = qnn_row_length(normalize);
	const struct normalize_step step = {
		.step.run = run_normalize,
		.kernel = SIMD_TABLE(qnn_normalize_kernels, builder->isa)->of[normalize->norm],
		.in = qnn_builder_read(builder, normalize->inputs[0]),
		.out = qnn_builder_write(builder, result),
		.nb_rows = qnn_node_elements(normalize) / length,
		.how = {normalize->norm, length, normalize->epsilon, gain, bias},
	};

	qnn_add_step_exact_if(builder, length >= builder->kernels->lanes, &step.step, sizeof(step));
}

void
qnn_pack_normalize(struct qnn_builder *builder, const struct qnn_node *node)
{
	add_step(builder, node, node, NULL, NULL);
}

bool
qnn_layer_norm_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *scale = match->node, *normalize = scale->inputs[0];

	(void)builder;
	for (uint32_t i = 1; i < scale->nb_inputs; i++)
		if (!qnn_node_is_constant(scale->inputs[i]) ||
		    qnn_node_elements(scale->inputs[i]) != qnn_row_length(scale->inputs[i]))
			return false;
	return normalize->op == QNN_OP_NORMALIZE && normalize->norm >= QNN_NORM_RMS &&
	       !scale->range.is_set && qnn_match_absorb(match, normalize);
}

/* An operand of the SCALE as a whole row, which is zeros if it has no such operand. */
static const float *
row_of(struct qnn_builder *builder, const struct qnn_node *scale, uint32_t operand)
{
	const size_t length = qnn_row_length(scale);
	float *row = qnn_builder_alloc(builder, length + QNN_MAX_LANES, sizeof(*row));

	for (size_t i = 0; row != NULL && operand < scale->nb_inputs && i < length; i++)
		row[i] = (float)qnn_constant_real(scale->inputs[operand],
						  i % qnn_row_length(scale->inputs[operand]));
	return row;
}

void
qnn_pack_layer_norm(struct qnn_builder *builder, const struct qnn_node *node)
{
	add_step(builder, node->inputs[0], node, row_of(builder, node, 1),
		 row_of(builder, node, 2));
}
