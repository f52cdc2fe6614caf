/* SPDX-License-Identifier: BSD-3-Clause */

/* A nest of loops over strided views of buffers, whose two innermost loops are a kernel's. */

#ifndef QNN_NEST_H
#define QNN_NEST_H

#include "ops/builder.h"

struct qnn_nest {
	struct qnn_shape shape;
	struct qnn_view views[QNN_PLANE_TENSORS]; /* The result, then the inputs, if any. */
	qnn_plane_fn kernel;
	const void *params; /* Copied into the model. */
	size_t params_size;
	bool is_exact; /* The kernel touches nothing outside the views, and takes any alignment. */
};

void qnn_nest_add(struct qnn_builder *builder, const struct qnn_nest *nest);

/* A nest that copies, and writes nothing outside its view. */
void qnn_builder_copy(struct qnn_builder *builder, const struct qnn_shape *shape,
		      size_t element_size, struct qnn_view to, struct qnn_view from);

#endif /* QNN_NEST_H */
