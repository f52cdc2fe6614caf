/* SPDX-License-Identifier: BSD-3-Clause */

/* A nest of loops over strided views of buffers, whose two innermost loops are a kernel's. */

#ifndef QNN_NEST_H
#define QNN_NEST_H

#include "ops/builder.h"

/* Where the elements of one sample are, in bytes, for each axis of the nest's shape. */
struct qnn_view {
	const struct qnn_buffer *buffer;
	size_t start;
	ptrdiff_t stride[QNN_MAX_RANK];
};

struct qnn_nest {
	struct qnn_shape shape;
	struct qnn_view views[QNN_MAX_OPERANDS]; /* The result, then the inputs, if any. */
	qnn_plane_fn kernel;
	const void *params; /* Copied into the model. */
	size_t params_size;
};

/* A row-major tensor seen under a shape of the given rank, to which it broadcasts. */
struct qnn_view qnn_view_broadcast(const struct qnn_buffer *buffer, const struct qnn_shape *shape,
				   size_t element_size, uint32_t rank);

void qnn_plan_nest(struct qnn_builder *builder, const struct qnn_nest *nest);

/* A nest that copies, and writes nothing outside its view. */
void qnn_plan_copy(struct qnn_builder *builder, const struct qnn_shape *shape, size_t element_size,
		   struct qnn_view to, struct qnn_view from);

#endif /* QNN_NEST_H */
