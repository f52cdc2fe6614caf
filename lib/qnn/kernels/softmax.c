/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Softmax. The int8 form also computes in float32, which is several times faster than TFLite's
 * fixed point, and gives the same integers unless a value is within the two methods' error of a
 * tie. The few rows where one is go to the exact scalar code.
 */

#include "kernels/across.h"
#include "kernels/functions.h"
#include "kernels/requantize.h"

/* A probability becomes this many steps of the int8 result. */
#define STEPS 256.0f
/* Bounds on how far TFLite and the floats can differ: in one exponential, */
#define EXP_ERROR 6e-7f
/* in one term of the sum, which TFLite rounds to 19 fractional bits, */
#define TERM_ERROR (0x1p-20f + EXP_ERROR)
/* and, relatively, in the quotient. */
#define QUOTIENT_ERROR 1e-6f

/* Stores int8 probabilities, and returns the lanes that may differ from TFLite's. */
VEC_INLINE vec_i32
store_probabilities(char *out, vec_f32 probability, size_t length)
{
	vec_f32 steps = probability * STEPS;
	vec_i32 rounded = vec_f32_round_to_i32(steps);
	vec_f32 error = vec_f32_fma(steps, vec_f32_splat(length * TERM_ERROR + QUOTIENT_ERROR),
				    vec_f32_splat(STEPS * EXP_ERROR));

	store_s8(out, rounded, (struct qnn_s8_range){INT8_MIN, INT8_MIN, INT8_MAX});
	return ~(vec_f32_abs(steps - vec_f32_from_i32(rounded)) + error < 0.5f);
}

static __attribute__((noinline, cold)) void
redo_rows(const struct qnn_softmax *softmax, const char *in, char *out, size_t nb_rows,
	  vec_i32 is_doubtful)
{
	const size_t length = softmax->length;

	for (size_t row = 0; row < nb_rows; row++) {
		vec_i32 lane = vec_i32_lane_index() - (int32_t)(row * length);

		if (vec_i32_any(is_doubtful & (lane >= 0) & (lane < (int32_t)length)))
			softmax->exact_row(softmax, (const int8_t *)in + row * length,
					   (int8_t *)out + row * length);
	}
}

/* Rows that fit a vector share one, each spread over a run of lanes that is a power of two. */
VEC_INLINE void
short_rows(bool is_float, const struct qnn_softmax *softmax, const char *in, char *out,
	   size_t nb_rows)
{
	const int length = softmax->length, size = is_float ? sizeof(float) : 1;
	const int log_run = 31 - __builtin_clz(2 * length - 1), run = 1 << log_run;
	const size_t rows_at_once = VEC_LANES >> log_run;
	const vec_i32 lane = vec_i32_lane_index(), column = lane & (run - 1);
	const vec_i32 spread = (lane >> log_run) * length + column;
	/* Multiplying by this divides a lane's index by the length. */
	const vec_i32 row_of_lane = lane * (256 / length + 1) >> 8;
	const vec_i32 gather = lane + row_of_lane * (run - length);
	const vec_i32 is_used = column < length;
	const float beta = softmax->beta;
	const bool is_log = is_float && softmax->is_log;

	for (size_t row = 0; row < nb_rows; row += rows_at_once) {
		size_t at = row * length;
		vec_f32 x =
			vec_f32_select(is_used, permute_f32(load_as_f32(is_float, in, at), spread),
				       identity_f32(QNN_REDUCE_MAX));
		vec_f32 below = (x - combine_across(QNN_REDUCE_MAX, x, run)) * beta;
		vec_f32 e = (vec_f32)((vec_i32)exp_nonpositive(below) & is_used);
		vec_f32 sum = combine_across(QNN_REDUCE_SUM, e, run);
		vec_f32 result = permute_f32(is_log ? below - vec_log(sum) : e / sum, gather);

		if (is_float) {
			vec_f32_store(out + at * size, result);
			continue;
		}

		vec_i32 is_doubtful = store_probabilities(out + at, result, length);

		if (__builtin_expect(vec_i32_any(is_doubtful), 0))
			redo_rows(softmax, in + at, out + at, QNN_MIN(rows_at_once, nb_rows - row),
				  is_doubtful);
	}
}

VEC_INLINE void
long_row(bool is_float, const struct qnn_softmax *softmax, const char *in, char *out)
{
	const size_t length = softmax->length;
	const float beta = softmax->beta;
	vec_f32 max = combine_row(is_float, QNN_REDUCE_MAX, in, length), sum = {0};
	vec_i32 is_doubtful = {0};

	for (size_t at = 0; at < length; at += VEC_LANES) {
		vec_f32 e = exp_nonpositive((load_as_f32(is_float, in, at) - max) * beta);

		sum += within_row(QNN_REDUCE_SUM, e, length - at);
		if (is_float)
			vec_f32_store(out + at * sizeof(float), e);
	}
	sum = combine_across(QNN_REDUCE_SUM, sum, VEC_LANES);

	vec_f32 factor = is_float && softmax->is_log ? vec_log(sum) : 1 / sum;

	for (size_t at = 0; at < length; at += VEC_LANES) {
		vec_f32 below = (load_as_f32(is_float, in, at) - max) * beta;

		if (!is_float)
			is_doubtful |= store_probabilities(
				out + at,
				within_row(QNN_REDUCE_SUM, exp_nonpositive(below) * factor,
					   length - at),
				length);
		else if (softmax->is_log)
			vec_f32_store(out + at * sizeof(float), below - factor);
		else
			vec_f32_store(out + at * sizeof(float),
				      load_as_f32(true, out, at) * factor);
	}
	if (!is_float && vec_i32_any(is_doubtful))
		softmax->exact_row(softmax, (const int8_t *)in, (int8_t *)out);
}

VEC_INLINE void
softmax_rows(bool is_float, const struct qnn_softmax *softmax, const char *in, char *out,
	     size_t nb_rows)
{
	const size_t row_size = softmax->length * (is_float ? sizeof(float) : 1);

	if (softmax->length <= VEC_LANES) {
		short_rows(is_float, softmax, in, out, nb_rows);
		return;
	}
	for (size_t row = 0; row < nb_rows; row++)
		long_row(is_float, softmax, in + row * row_size, out + row * row_size);
}

static void
softmax_f32(const struct qnn_softmax *softmax, const char *in, char *out, size_t nb_rows)
{
	softmax_rows(true, softmax, in, out, nb_rows);
}

static void
softmax_s8(const struct qnn_softmax *softmax, const char *in, char *out, size_t nb_rows)
{
	softmax_rows(false, softmax, in, out, nb_rows);
}

void
SIMD_NAME(qnn_softmax_init)(struct qnn_kernels *kernels)
{
	kernels->softmax_f32 = softmax_f32;
	kernels->softmax_s8 = softmax_s8;
}
