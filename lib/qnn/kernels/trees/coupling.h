/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernel of a COUPLE node, which graph/coupling.h describes. */

#ifndef QNN_KERNELS_TREES_COUPLING_H
#define QNN_KERNELS_TREES_COUPLING_H

#include "graph/coupling.h"

/* Work has so many vectors: the matrix, the probabilities and the gradient. */
static inline size_t
qnn_coupling_work_vectors(size_t nb_classes)
{
	return nb_classes * (nb_classes + 2);
}

struct qnn_coupling_kernels {
	void (*couple)(size_t nb_classes, const float *pairs, float *out, size_t nb_rows,
		       void *work);
};

SIMD_DECLARE_TABLE(qnn_coupling_kernels);

#endif /* QNN_KERNELS_TREES_COUPLING_H */
