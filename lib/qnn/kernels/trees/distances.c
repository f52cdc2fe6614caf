/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Distances with lanes across points. Each difference is taken before it is squared: a matrix
 * product would be quicker, but loses the digits of features that are large and near each other.
 */

#include "kernels/trees/distances.h"

#include "kernels/functions.h"

#define PANEL_POINTS ((size_t)QNN_POINT_PANEL_VECTORS * VEC_LANES)
#define BLOCK_ROWS 4

/* Far points are common, and the product that follows would be slow on subnormals. */
#define LOWEST_EXPONENT (-60)

VEC_INLINE vec_f32
gaussian(vec_f32 exponent)
{
	vec_u32 n;
	vec_f32 fraction =
		exp_split(vec_f32_max(vec_f32_splat(LOWEST_EXPONENT), exponent), 127, false, &n);
	vec_f32 power = (vec_f32)(n << 23);

	return vec_f32_fma(fraction, power, power);
}

VEC_INLINE void
measure_panel(enum qnn_metric metric, size_t nb_rows, const struct qnn_distances *distances,
	      const float *panel, const float *in, float *out)
{
	vec_f32 sums[BLOCK_ROWS][QNN_POINT_PANEL_VECTORS] = {0};

	for (size_t feature = 0; feature < distances->nb_features;
	     feature++, panel += PANEL_POINTS) {
		VEC_UNROLL
		for (size_t row = 0; row < nb_rows; row++) {
			vec_f32 x = vec_f32_splat(in[row * distances->nb_features + feature]);

			VEC_UNROLL
			for (size_t v = 0; v < QNN_POINT_PANEL_VECTORS; v++) {
				vec_f32 gap = x - vec_f32_load(panel + v * VEC_LANES);

				sums[row][v] = metric == QNN_METRIC_ABSOLUTE ?
						       sums[row][v] + vec_f32_abs(gap) :
						       vec_f32_fma(gap, gap, sums[row][v]);
			}
		}
	}
	VEC_UNROLL
	for (size_t row = 0; row < nb_rows; row++) {
		VEC_UNROLL
		for (size_t v = 0; v < QNN_POINT_PANEL_VECTORS; v++)
			vec_f32_store(out + row * distances->nb_points + v * VEC_LANES,
				      metric == QNN_METRIC_GAUSSIAN ?
					      gaussian(sums[row][v] * distances->factor) :
					      sums[row][v]);
	}
}

/* The last panel goes first, since what it writes past one row lands in the next. */
VEC_INLINE void
measure_rows(enum qnn_metric metric, size_t nb_rows, const struct qnn_distances *distances,
	     const float *in, float *out)
{
	for (size_t end = QNN_ROUND_UP(distances->nb_points, PANEL_POINTS); end > 0;
	     end -= PANEL_POINTS)
		measure_panel(metric, nb_rows, distances,
			      distances->panels + (end - PANEL_POINTS) * distances->nb_features, in,
			      out + end - PANEL_POINTS);
}

VEC_INLINE void
measure_all(enum qnn_metric metric, struct qnn_distances distances, const float *in, float *out,
	    size_t nb_rows)
{
	size_t row = 0;

	for (; row + BLOCK_ROWS <= nb_rows; row += BLOCK_ROWS)
		measure_rows(metric, BLOCK_ROWS, &distances, in + row * distances.nb_features,
			     out + row * distances.nb_points);
	for (; row < nb_rows; row++)
		measure_rows(metric, 1, &distances, in + row * distances.nb_features,
			     out + row * distances.nb_points);
}

static void
measure(const struct qnn_distances *distances, const float *in, float *out, size_t nb_rows)
{
	if (distances->metric == QNN_METRIC_ABSOLUTE)
		measure_all(QNN_METRIC_ABSOLUTE, *distances, in, out, nb_rows);
	else if (distances->metric == QNN_METRIC_SQUARED)
		measure_all(QNN_METRIC_SQUARED, *distances, in, out, nb_rows);
	else
		measure_all(QNN_METRIC_GAUSSIAN, *distances, in, out, nb_rows);
}

const struct qnn_distance_kernels SIMD_NAME(qnn_distance_kernels) = {.measure = measure};
