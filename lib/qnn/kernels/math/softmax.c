/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Softmax. The int8 form also computes in float32, which is several times faster than TFLite's
 * fixed point, and gives the same integers unless a value is within the two methods' error of a
 * tie. The few rows where one is go to the exact scalar code.
 */

#include "kernels/across.h"
#include "kernels/functions.h"
#include "kernels/math/math.h"

#define BLOCK_VECTORS 32

/* A probability becomes this many steps of the int8 result. */
#define STEPS 256.0f
/* Bounds on how far TFLite and the floats can differ: in one exponential, */
#define EXP_ERROR 6e-7f
/* in one term of the sum, which TFLite rounds to 19 fractional bits, */
#define TERM_ERROR (0x1p-20f + EXP_ERROR)
/* and, relatively, in the quotient. */
#define QUOTIENT_ERROR 1e-6f

/* Rounds probabilities, and notes how near to a tie the worst of them may be. */
VEC_INLINE vec_i32
round_probabilities(vec_f32 probability, size_t length, vec_f32 *worst)
{
	vec_f32 steps = probability * STEPS;
	vec_i32 rounded = vec_f32_round_to_i32(steps);

	*worst = vec_f32_max(*worst,
			     vec_f32_fma(steps, vec_f32_splat(length * TERM_ERROR + QUOTIENT_ERROR),
					 vec_f32_abs(steps - vec_f32_from_i32(rounded))));
	return rounded;
}

VEC_INLINE vec_i32
is_doubtful(vec_f32 worst)
{
	return ~(worst < 0.5f - STEPS * EXP_ERROR);
}

/* Rounds and stores the probabilities of whole rows, and has those in doubt done again. */
VEC_INLINE void
store_probabilities(const struct qnn_softmax *softmax, const char *in, const float *probabilities,
		    char *out, size_t count)
{
	const size_t length = softmax->length;
	vec_f32 worst = {0};

	for (size_t at = 0; at < count; at += VEC_BYTES) {
		vec_i32 rounded[4] = {0};

		VEC_UNROLL
		for (size_t i = 0; i < 4; i++)
			if (at + i * VEC_LANES < count)
				rounded[i] = round_probabilities(
					vec_f32_load(probabilities + at + i * VEC_LANES), length,
					&worst);
		vec_i8_store(out + at,
			     (vec_i8)vec_u8_pack(rounded[0], rounded[1], rounded[2], rounded[3]) ^
				     INT8_MIN);
	}
	if (__builtin_expect(!vec_i32_any(is_doubtful(worst)), 1))
		return;

	for (size_t at = 0, row = 0; at < count; at += VEC_LANES) {
		worst = vec_f32_splat(0);
		round_probabilities(vec_f32_load(probabilities + at), length, &worst);
		if (!vec_i32_any(is_doubtful(worst)))
			continue;
		for (size_t i = at; i < QNN_MIN(at + VEC_LANES, count); i++) {
			if (i < row || !is_doubtful(worst)[i - at])
				continue;
			row = i - i % length;
			softmax->exact_row(softmax, (const int8_t *)in + row, (int8_t *)out + row);
			row += length;
		}
	}
}

/*
 * Rows that fit a vector share one, each spread over a run of lanes that is a power of two. One
 * vector's work is a long chain, so a few short loops keep more of it in flight than one would.
 */
VEC_INLINE void
short_rows(bool is_float, const struct qnn_softmax *softmax, const char *in, float *out,
	   size_t nb_rows)
{
	const int length = softmax->length;
	const int log_run = 31 - __builtin_clz(2 * length - 1), run = 1 << log_run;
	const size_t step = (VEC_LANES >> log_run) * length;
	const size_t nb_vectors = QNN_DIV_UP(nb_rows << log_run, VEC_LANES);
	const vec_i32 lane = vec_i32_lane_index(), column = lane & (run - 1);
	const vec_i32 spread = (lane >> log_run) * length + column;
	const vec_i32 row_of_lane = lane * softmax->reciprocal >> QNN_RECIPROCAL_BITS;
	const vec_i32 gather = lane + row_of_lane * (run - length);
	const vec_i32 is_used = column < length;
	const float beta = softmax->beta;
	const bool is_log = is_float && softmax->is_log;
	vec_f32 below[BLOCK_VECTORS], exps[BLOCK_VECTORS];

	for (size_t i = 0; i < nb_vectors; i++) {
		vec_f32 x = vec_f32_select(is_used,
					   permute_f32(load_as_f32(is_float, in, i * step), spread),
					   identity_f32(QNN_REDUCE_MAX));

		below[i] = (x - combine_across(QNN_REDUCE_MAX, x, run)) * beta;
	}
	for (size_t i = 0; i < nb_vectors; i++)
		exps[i] = (vec_f32)((vec_i32)exp_nonpositive(below[i]) & is_used);
	for (size_t i = 0; i < nb_vectors; i++) {
		vec_f32 sum = combine_across(QNN_REDUCE_SUM, exps[i], run);

		vec_f32_store(
			out + i * step,
			permute_f32(is_log ? below[i] - vec_log(sum) : exps[i] / sum, gather));
	}
}

VEC_INLINE void
long_row(bool is_float, const struct qnn_softmax *softmax, const char *in, float *out)
{
	const size_t length = softmax->length;
	const float beta = softmax->beta;
	vec_f32 max = combine_row(is_float, QNN_REDUCE_MAX, in, length), sum = {0};

	for (size_t at = 0; at < length; at += VEC_LANES) {
		vec_f32 e = exp_nonpositive((load_as_f32(is_float, in, at) - max) * beta);

		sum += within_row(QNN_REDUCE_SUM, e, length - at);
		vec_f32_store(out + at, e);
	}
	sum = combine_across(QNN_REDUCE_SUM, sum, VEC_LANES);

	const bool is_log = is_float && softmax->is_log;
	const vec_f32 factor = is_log ? vec_log(sum) : 1 / sum;

	for (size_t at = 0; at < length; at += VEC_LANES)
		vec_f32_store(out + at, is_log ? (load_as_f32(true, in, at) - max) * beta - factor :
						 vec_f32_load(out + at) * factor);
}

VEC_INLINE void
softmax_rows(bool is_float, const struct qnn_softmax *softmax, const char *in, float *out,
	     size_t nb_rows)
{
	const size_t length = softmax->length, row_size = length * (is_float ? sizeof(float) : 1);
	const size_t block = BLOCK_VECTORS * VEC_LANES >> (31 - __builtin_clz(2 * length - 1));

	for (size_t row = 0; length <= VEC_LANES && row < nb_rows; row += block)
		short_rows(is_float, softmax, in + row * row_size, out + row * length,
			   QNN_MIN(block, nb_rows - row));
	for (size_t row = 0; length > VEC_LANES && row < nb_rows; row++)
		long_row(is_float, softmax, in + row * row_size, out + row * length);
}

static void
softmax_f32(const struct qnn_softmax *softmax, const float *in, float *out, size_t nb_rows)
{
	softmax_rows(true, softmax, (const char *)in, out, nb_rows);
}

static void
softmax_s8(const struct qnn_softmax *softmax, const char *in, char *out, size_t nb_rows,
	   float *work)
{
	softmax_rows(false, softmax, in, work, nb_rows);
	store_probabilities(softmax, in, work, out, nb_rows * softmax->length);
}

const struct qnn_softmax_kernels SIMD_NAME(qnn_softmax_kernels) = {
	.softmax_f32 = softmax_f32,
	.softmax_s8 = softmax_s8,
};
