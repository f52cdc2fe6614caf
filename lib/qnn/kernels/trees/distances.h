/* SPDX-License-Identifier: BSD-3-Clause */

/* The distance from each row to each of many fixed points: support vectors, or neighbours. */

#ifndef QNN_KERNELS_TREES_DISTANCES_H
#define QNN_KERNELS_TREES_DISTANCES_H

#include "graph/graph.h"

enum qnn_metric {
	QNN_METRIC_ABSOLUTE, /* The sum of the differences' sizes. */
	QNN_METRIC_SQUARED,  /* The sum of their squares. */
	QNN_METRIC_GAUSSIAN, /* exp(factor * that sum) for a factor below 0, and at least 1e-26. */
};

/* A panel holds so many vectors of points for the first feature, then for the next, and so on. */
#define QNN_POINT_PANEL_VECTORS 2

struct qnn_distances {
	const float *panels;
	size_t nb_points, nb_features;
	enum qnn_metric metric;
	float factor;
};

struct qnn_distance_kernels {
	/* May write a panel's width past the last row. */
	void (*measure)(const struct qnn_distances *distances, const float *in, float *out,
			size_t nb_rows);
};

SIMD_DECLARE_TABLE(qnn_distance_kernels);

#endif /* QNN_KERNELS_TREES_DISTANCES_H */
