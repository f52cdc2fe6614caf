/* SPDX-License-Identifier: BSD-3-Clause */

/* COUPLE: a support vector classifier's probabilities, from those of its pairs of classes. */

#include "kernels/trees/coupling.h"

#include "ops/trees/algorithms.h"

struct coupling_step {
	struct qnn_step step;
	const struct qnn_coupling_kernels *kernels;
	const struct qnn_buffer *in, *out, *work;
	size_t nb_rows, nb_classes;
};

static void
run_coupling(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct coupling_step *self = (const void *)step;

	self->kernels->couple(self->nb_classes, (const float *)qnn_tile_at(tile, self->in),
			      (float *)qnn_tile_at(tile, self->out),
			      self->nb_rows * tile->nb_samples, qnn_tile_at(tile, self->work));
}

static void
pack_coupling(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct coupling_step step = {
		.step.run = run_coupling,
		.kernels = SIMD_TABLE(qnn_coupling_kernels, builder->isa),
		.in = qnn_builder_read(builder, node->inputs[0]),
		.nb_rows = node->shape.dim[0],
		.nb_classes = node->shape.dim[1],
	};

	step.work = qnn_builder_temporary(builder, 0,
					  qnn_coupling_work_vectors(step.nb_classes) *
						  qnn_builder_vector_size(builder));
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_coupling_algorithm = {"pairwise coupling", QNN_OP_COUPLE,
						     .pack = pack_coupling};
