/* SPDX-License-Identifier: BSD-3-Clause */

/* SOFTMAX and NORMALIZE, which rescale each row. */

#include "ops/math/fixed_softmax.h"
#include "ops/math/math.h"
#include "ops/quantized.h"

struct row_step {
	struct qnn_step step;
	const struct qnn_softmax_kernels *kernels;
	const struct qnn_rows_kernels *rows;
	const struct qnn_buffer *in, *out, *work;
	size_t nb_rows; /* Of one sample. */
	struct qnn_softmax softmax;
	const int32_t *exps;
	enum qnn_norm norm;
};

static void
exact_row(const struct qnn_softmax *softmax, const int8_t *in, int8_t *out)
{
	const struct row_step *self =
		(const void *)((const char *)softmax - offsetof(struct row_step, softmax));

	qnn_fixed_softmax_row(self->exps, in, out, softmax->length);
}

static void
run_softmax(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct row_step *self = (const void *)step;
	const char *in = qnn_tile_at(tile, self->in);
	char *out = qnn_tile_at(tile, self->out);
	const size_t nb_rows = self->nb_rows * tile->nb_samples;

	if (self->exps != NULL)
		self->kernels->softmax_s8(&self->softmax, in, out, nb_rows,
					  (float *)qnn_tile_at(tile, self->work));
	else
		self->kernels->softmax_f32(&self->softmax, (const float *)in, (float *)out,
					   nb_rows);
}

static void
run_normalize(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct row_step *self = (const void *)step;

	self->rows->normalize(self->norm, (const float *)qnn_tile_at(tile, self->in),
			      (float *)qnn_tile_at(tile, self->out),
			      self->nb_rows * tile->nb_samples, self->softmax.length);
}

static struct row_step
start_step(struct qnn_builder *builder, const struct qnn_node *node)
{
	size_t length = node->shape.rank > 0 ? node->shape.dim[node->shape.rank - 1] : 1;

	return (struct row_step){
		.kernels = SIMD_TABLE(qnn_softmax_kernels, builder->isa),
		.rows = SIMD_TABLE(qnn_rows_kernels, builder->isa),
		.in = qnn_builder_read(builder, node->inputs[0]),
		.out = qnn_builder_write(builder, node),
		.nb_rows = qnn_node_elements(node) / length,
		.softmax.length = length,
	};
}

void
qnn_pack_softmax(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct row_step step = start_step(builder, node);

	step.step.run = run_softmax;
	step.softmax.beta = node->softmax.beta;
	step.softmax.reciprocal =
		(int32_t)QNN_DIV_UP(1 << QNN_RECIPROCAL_BITS, step.softmax.length);
	step.softmax.is_log = node->softmax.is_log;
	if (qnn_node_is_quantized(node)) {
		int32_t *exps = qnn_builder_alloc(builder, 256, sizeof(*exps));

		if (exps == NULL)
			return;
		qnn_fixed_softmax_table(node->arithmetic.fixed->multipliers[0], exps);
		step.exps = exps;
		step.work =
			qnn_builder_temporary(builder, qnn_node_elements(node) * sizeof(float), 0);
		step.softmax.beta *= qnn_scale(node->inputs[0]);
		step.softmax.exact_row = exact_row;
	}
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

void
qnn_pack_normalize(struct qnn_builder *builder, const struct qnn_node *node)
{
	if (node->norm >= QNN_NORM_RMS) {
		qnn_pack_evaluate(builder, node);
		return;
	}

	struct row_step step = start_step(builder, node);

	step.step.run = run_normalize;
	step.norm = node->norm;
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
