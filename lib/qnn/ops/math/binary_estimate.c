/* SPDX-License-Identifier: BSD-3-Clause */

/* Works out the float estimate of an int8 sum or product, and how far it can be from the exact
 * result. */

#include "ops/math/binary_estimate.h"

#include <math.h>
#include <string.h>

/* Past this, too many estimates would be in doubt to save any time. */
#define MAX_ESTIMATE_ERROR 200
/* A smaller tensor would take too many runs to win back the time of a proof. */
#define MIN_PROVED_ELEMENTS 2048
#define NB_VALUES 256

/*
 * The factors, the offset, each product and each sum are rounded to float32, and none is much above
 * 2^23 units times one plus the ratios. The node's exact result is off the real one as well: by a
 * third of a unit times the ratios in fixed point, and by three units if it is defined in floats.
 */
static void
bound_sum(struct qnn_binary_s8 *how)
{
	const double unit = 1 << QNN_ESTIMATE_BITS;
	const double a = (double)how->scale[0] / how->output_scale;
	const double b =
		(double)how->scale[1] / how->output_scale * (how->kind == QNN_BINARY_SUB ? -1 : 1);
	const double error = ceil(2 + (how->is_fixed_point ? 3 : 6) * (a + fabs(b)));

	if (error > MAX_ESTIMATE_ERROR)
		return;
	how->has_estimate = true;
	how->estimate_error = (int32_t)error;
	how->factor[0] = (float)(a * unit);
	how->factor[1] = (float)(b * unit);
	how->offset = (float)((how->range.zero_point + 0.5 - a * how->zero_point[0] -
			       b * how->zero_point[1]) *
				      unit +
			      error);
}

/*
 * A product that does not saturate is below 2^24 units. Its factor, the two additions and the
 * conversion are off by under 4 units in all.
 */
static void
bound_product(struct qnn_binary_s8 *how)
{
	const double unit = 1 << QNN_ESTIMATE_BITS;
	const struct qnn_multiplier *fixed = &how->output_multiplier;
	const int32_t shift = fixed->left_shift - fixed->right_shift;
	const double factor = ldexp(fixed->value, shift - 31);

	/* The estimate of the largest product must fit 32 bits. */
	if (factor > 0.49)
		return;
	how->has_estimate = true;
	how->estimate_error = 4;
	how->factor[0] = (float)(factor * unit);
	how->factor[1] = shift < 0 ? (float)ldexp(0.5 * unit, shift) : 0;
	how->offset = (float)((how->range.zero_point + 0.5) * unit + how->estimate_error);
}

static bool
agree_on_all_pairs(const struct qnn_quantized_kernels *kernels, const struct qnn_binary_s8 *one,
		   const struct qnn_binary_s8 *other)
{
	char values[NB_VALUES], results[2][NB_VALUES];
	struct qnn_plane plane = {.stride = {1, 0, 1}, .nb_rows = 1, .length = NB_VALUES};

	for (int i = 0; i < NB_VALUES; i++)
		values[i] = (char)i;
	plane.at[2] = values;
	for (plane.at[1] = values; plane.at[1] < values + NB_VALUES; plane.at[1]++) {
		plane.at[0] = results[0];
		kernels->binary_s8(one, &plane);
		plane.at[0] = results[1];
		kernels->binary_s8(other, &plane);
		if (memcmp(results[0], results[1], NB_VALUES) != 0)
			return false;
	}
	return true;
}

/*
 * After a ReLU some pairs of operands are very common, and one of them in doubt would slow every
 * run. There are few enough pairs to try them all, and most scales have an offset near the middle
 * of the bound that is right for each. An estimate with that offset is never in doubt.
 */
static void
prove_estimate(const struct qnn_quantized_kernels *kernels, struct qnn_binary_s8 *how)
{
	static const float nudges[] = {0, -0.5f, 0.5f, -1, 1};
	struct qnn_binary_s8 trusted = *how;

	trusted.estimate_error = 0;
	for (size_t i = 0; i < QNN_DIM(nudges); i++) {
		trusted.offset = how->offset - (float)how->estimate_error + nudges[i];
		if (agree_on_all_pairs(kernels, how, &trusted)) {
			*how = trusted;
			return;
		}
	}
}

void
qnn_binary_estimate(const struct qnn_quantized_kernels *kernels, size_t nb_elements,
		    struct qnn_binary_s8 *how)
{
	if (how->kind == QNN_BINARY_ADD || how->kind == QNN_BINARY_SUB)
		bound_sum(how);
	if (how->kind == QNN_BINARY_MUL && how->is_fixed_point)
		bound_product(how);
	if (how->has_estimate && nb_elements >= MIN_PROVED_ELEMENTS)
		prove_estimate(kernels, how);
}
