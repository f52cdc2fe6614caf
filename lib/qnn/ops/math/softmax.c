/* SPDX-License-Identifier: BSD-3-Clause */

/* SOFTMAX, in float32 and in int8. */

#include "ops/math/fixed_softmax.h"
#include "ops/math/math.h"
#include "ops/quantized.h"

struct softmax_step {
	struct qnn_step step;
	const struct qnn_softmax_kernels *kernels;
	const struct qnn_buffer *in, *out, *work;
	size_t nb_rows; /* Of one sample. */
	struct qnn_softmax softmax;
	const int32_t *exps;
};

static void
exact_row(const struct qnn_softmax *softmax, const int8_t *in, int8_t *out)
{
	const struct softmax_step *self =
		(const void *)((const char *)softmax - offsetof(struct softmax_step, softmax));

	qnn_fixed_softmax_row(self->exps, in, out, softmax->length);
}

static void
run_softmax(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct softmax_step *self = (const void *)step;
	const char *in = qnn_tile_exact(tile, self->in);
	char *out = qnn_tile_exact(tile, self->out);
	const size_t nb_rows = self->nb_rows * tile->nb_samples;

	if (self->exps != NULL)
		self->kernels->softmax_s8(&self->softmax, in, out, nb_rows,
					  (float *)qnn_tile_at(tile, self->work));
	else
		self->kernels->softmax_f32(&self->softmax, in, out, nb_rows);
}

void
qnn_pack_softmax(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct softmax_step step = {
		.step.run = run_softmax,
		.kernels = SIMD_TABLE(qnn_softmax_kernels, builder->isa),
		.in = qnn_builder_read(builder, node->inputs[0]),
		.out = qnn_builder_write(builder, node),
		.nb_rows = qnn_node_elements(node) / qnn_row_length(node),
		.softmax.length = qnn_row_length(node),
	};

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
	qnn_add_step_exact_if(builder,
			      step.exps == NULL &&
				      step.softmax.length > 2 * (size_t)builder->kernels->lanes,
			      &step.step, sizeof(step));
}
