/* SPDX-License-Identifier: BSD-3-Clause */

/* Adds up the table rows of each window, several vectors of channels at a time. */

#include "kernels/sequence/taps.h"

#include <math.h>

#include "vec.h"

#define MAX_VECTORS 4

/* The counts and the choice are constants. The table is finite, so no sum is NaN. */
VEC_INLINE void
convolve_channels(const struct qnn_taps *taps, const uint32_t *starts, float *out, size_t first,
		  int nb_vectors, bool keeps_largest)
{
	const size_t row_length = (size_t)taps->nb_vectors * VEC_LANES;
	const vec_f32 min = vec_f32_splat(taps->min), max = vec_f32_splat(taps->max);
	vec_f32 sums[MAX_VECTORS], largest[MAX_VECTORS];

	out += first * VEC_LANES;
	VEC_UNROLL
	for (int v = 0; v < nb_vectors; v++)
		largest[v] = min;
	for (size_t position = 0; position < taps->nb_positions;
	     position++, starts += taps->stride) {
		const float *table = taps->table + first * VEC_LANES;

		VEC_UNROLL
		for (int v = 0; v < nb_vectors; v++)
			sums[v] = vec_f32_load(table + starts[0] + (size_t)v * VEC_LANES);
		for (size_t tap = 1; tap < taps->nb_taps; tap++) {
			const float *row = table + starts[tap * taps->dilation] + tap * row_length;

			VEC_UNROLL
			for (int v = 0; v < nb_vectors; v++)
				sums[v] += vec_f32_load(row + (size_t)v * VEC_LANES);
		}
		VEC_UNROLL
		for (int v = 0; v < nb_vectors; v++) {
			if (keeps_largest)
				largest[v] = vec_f32_max(largest[v], sums[v]);
			else
				vec_f32_store(out + position * taps->nb_channels +
						      (size_t)v * VEC_LANES,
					      vec_f32_clamp(sums[v], min, max));
		}
	}
	VEC_UNROLL
	for (int v = 0; keeps_largest && v < nb_vectors; v++)
		vec_f32_store(out + (size_t)v * VEC_LANES, vec_f32_min(largest[v], max));
}

/* Goes right to left, so that the first channels overwrite what the last spill into the next row.
 */
VEC_INLINE void
convolve_all(const struct qnn_taps *taps, const uint32_t *starts, float *out, bool keeps_largest)
{
	size_t end = taps->nb_vectors;

	if (end % 2 != 0)
		convolve_channels(taps, starts, out, end -= 1, 1, keeps_largest);
	if (end % 4 != 0)
		convolve_channels(taps, starts, out, end -= 2, 2, keeps_largest);
	while (end > 0)
		convolve_channels(taps, starts, out, end -= MAX_VECTORS, MAX_VECTORS,
				  keeps_largest);
}

static void
convolve(const struct qnn_taps *shared, const uint32_t *starts, float *out)
{
	const struct qnn_taps taps = *shared;

	if (taps.keeps_largest)
		convolve_all(&taps, starts, out, true);
	else
		convolve_all(&taps, starts, out, false);
}

const struct qnn_taps_kernels SIMD_NAME(qnn_taps_kernels) = {.convolve = convolve};
