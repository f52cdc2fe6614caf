/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Softmax. The int8 form also computes in float32, which is several times faster than
 * fixed point, and gives the same integers unless a value is within the two methods' error of a
 * tie. The few rows where one is go to the exact scalar code.
 */

#include "kernels/across.h"
#include "kernels/functions.h"
#include "kernels/math/combine.h"

/* Vectors of short rows that go through each loop together. */
#define BLOCK_VECTORS 32
/* Longer rows that go through the passes together stay within this many bytes. */
#define MAX_BLOCK_SIZE 8192

/* A probability becomes this many steps of the int8 result. */
#define STEPS 256.0f
/* Bounds on how far fixed point and the floats can differ: in one exponential, */
#define EXP_ERROR 6e-7f
/* in one term of the sum, which fixed point rounds to 19 fractional bits, */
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

/* Elements at to at + VEC_LANES - 1 of a float32 or int8 array. */
VEC_INLINE vec_f32
load_as_f32(bool is_float, const char *array, size_t at)
{
	return is_float ? vec_f32_load(array + at * sizeof(float)) :
			  vec_f32_from_i32(vec_i32_load_i8(array + at));
}

#define NEIGHBOUR(lane) ((lane) ^ 1)
#define NEXT_PAIR(lane) ((lane) ^ 2)
#define NEXT_QUAD(lane) (((lane) ^ 4) % VEC_LANES)
#define NEXT_EIGHT(lane) (((lane) ^ 8) % VEC_LANES)

VEC_INLINE vec_f32
combine_two(enum qnn_reduce kind, vec_f32 a, vec_f32 b)
{
	return kind == QNN_REDUCE_MAX ? vec_f32_max(a, b) : a + b;
}

/*
 * Gives each lane the sum or maximum of its run of lanes. The run is a power of two, and may take
 * two vectors. Constant shuffles are cheaper than a permutation.
 */
VEC_INLINE vec_f32
combine_runs(enum qnn_reduce kind, int parts, const vec_f32 *vectors, int run)
{
	vec_f32 x = parts == 2 ? combine_two(kind, vectors[0], vectors[1]) : vectors[0];

#define COMBINE_IF(distance, other) \
	if ((distance) < VEC_LANES && (parts == 2 || (distance) < run)) \
	x = combine_two(kind, x, __builtin_shufflevector(x, x, VEC_FOR_LANES(other)))
	COMBINE_IF(1, NEIGHBOUR);
	COMBINE_IF(2, NEXT_PAIR);
	COMBINE_IF(4, NEXT_QUAD);
	COMBINE_IF(8, NEXT_EIGHT);
	return x;
}

/* Lifted exponentials without those of a row's largest elements. */
VEC_INLINE vec_f32
lesser_terms(vec_f32 exps)
{
	return (vec_f32)((vec_i32)exps & (exps < EXP_LIFT_FACTOR));
}

/*
 * The logarithm of a lifted sum. Where one element makes nearly all of it, the sum has rounded the
 * lesser terms away, and their own sum corrects for that.
 */
VEC_INLINE vec_f32
log_of_lifted(vec_f32 lifted_sum, vec_f32 lifted_lesser)
{
	const vec_f32 sum = lifted_sum * (1 / EXP_LIFT_FACTOR);
	const vec_f32 lost = lifted_lesser * (1 / EXP_LIFT_FACTOR) - (sum - 1);

	return vec_log(sum) + (vec_f32)((vec_i32)(lost / sum) & (sum < 1.5f));
}

/*
 * Each short row is spread over a run of lanes that is a power of two. So several rows share a
 * vector, or one has a vector or two to itself. One vector's work is a long chain, so a few short
 * loops keep more of it in flight than one would.
 */
VEC_INLINE void
short_rows(bool is_float, int parts, const struct qnn_softmax *softmax, const char *in, float *out,
	   size_t nb_rows)
{
	const int length = softmax->length;
	const int log_run = 31 - __builtin_clz(2 * length - 1), run = 1 << log_run;
	const size_t step = (parts * VEC_LANES >> log_run) * length;
	const size_t nb_groups = QNN_DIV_UP(nb_rows << log_run, parts * VEC_LANES);
	const vec_i32 lane = vec_i32_lane_index(), column = lane & (run - 1);
	const vec_i32 spread = (lane >> log_run) * length + column;
	const vec_i32 row_of_lane = lane * softmax->reciprocal >> QNN_RECIPROCAL_BITS;
	const vec_i32 gather = lane + row_of_lane * (run - length);
	const vec_i32 is_used = column + (parts - 1) * VEC_LANES < length; /* In the last part. */
	const float beta = softmax->beta;
	const bool is_log = is_float && softmax->is_log;
	const bool has_gaps = parts == 1 && run > length && run < VEC_LANES;
	vec_f32 below[BLOCK_VECTORS], exps[BLOCK_VECTORS];

	for (size_t i = 0; i < nb_groups; i++) {
		vec_f32 x[2];

		VEC_UNROLL
		for (int part = 0; part < parts; part++)
			x[part] = load_as_f32(is_float, in, i * step + part * VEC_LANES);
		if (has_gaps)
			x[0] = permute_f32(x[0], spread);
		x[parts - 1] = vec_f32_select(is_used, x[parts - 1], vec_f32_splat(-INFINITY));

		const vec_f32 max = combine_runs(QNN_REDUCE_MAX, parts, x, run);

		VEC_UNROLL
		for (int part = 0; part < parts; part++)
			below[i * parts + part] = (x[part] - max) * beta;
	}
	for (size_t i = 0; i < nb_groups * parts; i += parts) {
		if (parts == 2)
			exps[i] = lifted_exp(below[i]);
		exps[i + parts - 1] =
			(vec_f32)((vec_i32)lifted_exp(below[i + parts - 1]) & is_used);
	}
	for (size_t i = 0; i < nb_groups; i++) {
		const vec_f32 *own = exps + i * parts;
		vec_f32 total = combine_runs(QNN_REDUCE_SUM, parts, own, run);

		if (is_log) {
			const vec_f32 lesser[] = {lesser_terms(own[0]),
						  lesser_terms(own[parts - 1])};

			total = log_of_lifted(total,
					      combine_runs(QNN_REDUCE_SUM, parts, lesser, run));
		}
		VEC_UNROLL
		for (int part = 0; part < parts; part++) {
			const vec_f32 y =
				is_log ? below[i * parts + part] - total : own[part] / total;

			vec_f32_store(out + i * step + part * VEC_LANES,
				      has_gaps ? permute_f32(y, gather) : y);
		}
	}
}

/* Stores a row's lifted exponentials, and returns their sum as a vector of partial results. */
VEC_INLINE vec_f32
exponentiate_row(bool is_float, const char *in, char *out, const struct rows *results, float max,
		 float beta)
{
	vec_f32 sum = {0}, e = {0};

	for (size_t next = 0; next < results->size; next += VEC_BYTES) {
		const size_t at = QNN_MIN(next, results->last);

		sum += e;
		e = lifted_exp((load_as_f32(is_float, in, at / sizeof(float)) - max) * beta);
		vec_f32_store(out + at, e);
	}
	return sum + (vec_f32)((vec_i32)e & results->last_mask);
}

/* Of a row of stored exponentials, as a vector of partial results. */
VEC_INLINE vec_f32
sum_lesser_terms(const char *row, const struct rows *results)
{
	vec_f32 sum = (vec_f32)((vec_i32)lesser_terms(vec_f32_load(row + results->last)) &
				results->last_mask);

	for (size_t at = 0; at < results->last; at += VEC_BYTES)
		sum += lesser_terms(vec_f32_load(row + at));
	return sum;
}

/* The last vector overlaps the one before, so it is read before that one changes. */
VEC_INLINE void
scale_row(char *row, size_t last, float factor)
{
	const vec_f32 end = vec_f32_load(row + last);

	for (size_t at = 0; at < last; at += VEC_BYTES)
		vec_f32_store(row + at, vec_f32_load(row + at) * factor);
	vec_f32_store(row + last, end * factor);
}

VEC_INLINE void
store_logarithms(const char *in, char *out, const struct rows *results, float max, float beta,
		 float log_sum)
{
	for (size_t next = 0; next < results->size; next += VEC_BYTES) {
		const size_t at = QNN_MIN(next, results->last);

		vec_f32_store(out + at, (vec_f32_load(in + at) - max) * beta - log_sum);
	}
}

/* Up to a row for each lane; see combine.h. A NaN spoils its row's sum, whatever the maximum. */
VEC_INLINE void
long_rows(bool is_float, const struct qnn_softmax *softmax, const struct rows *rows, char *out)
{
	const size_t size = softmax->length * sizeof(float);
	const struct rows results = rows_of(size, (ptrdiff_t)size);
	const float beta = softmax->beta;
	const vec_i32 largest = reduce_rows(
		(struct reduction){is_float ? F32 : I8, QNN_REDUCE_MAX, .term = TERM_NO_NAN}, rows);
	const vec_f32 max = is_float ? (vec_f32)largest : vec_f32_from_i32(largest);
	vec_i32 partial[VEC_LANES];

	VEC_UNROLL
	for (size_t i = 0; i < VEC_LANES; i++)
		partial[i] = splat(F32, 1);
	for (size_t i = 0; i < rows->count; i++)
		partial[i] = (vec_i32)exponentiate_row(is_float, rows->first + i * rows->size,
						       out + i * size, &results, max[i], beta);

	const vec_f32 sum = (vec_f32)finish_rows(F32, QNN_REDUCE_SUM, partial);
	const bool is_log = is_float && softmax->is_log;

	for (size_t i = 0; is_log && i < rows->count; i++)
		partial[i] = (vec_i32)sum_lesser_terms(out + i * size, &results);

	const vec_f32 factor =
		is_log ? log_of_lifted(sum, (vec_f32)finish_rows(F32, QNN_REDUCE_SUM, partial)) :
			 1 / sum;

	for (size_t i = 0; i < rows->count; i++, out += size) {
		if (is_log)
			store_logarithms(rows->first + i * size, out, &results, max[i], beta,
					 factor[i]);
		else
			scale_row(out, results.last, factor[i]);
	}
}

VEC_INLINE void
softmax_rows(bool is_float, const struct qnn_softmax *softmax, const char *in, char *out,
	     size_t nb_rows)
{
	const size_t length = softmax->length, size = length * (is_float ? sizeof(float) : 1);
	struct rows rows = rows_of(size, (ptrdiff_t)size);
	size_t block = length * sizeof(float) * VEC_LANES <= MAX_BLOCK_SIZE ? VEC_LANES : 1;

	if (length <= 2 * VEC_LANES)
		block = BLOCK_VECTORS * VEC_LANES >> (31 - __builtin_clz(2 * length - 1));
	for (size_t row = 0; row < nb_rows; row += block) {
		rows.first = in + row * size;
		rows.count = QNN_MIN(block, nb_rows - row);
		if (length <= VEC_LANES)
			short_rows(is_float, 1, softmax, rows.first, (float *)out + row * length,
				   rows.count);
		else if (length <= 2 * VEC_LANES)
			short_rows(is_float, 2, softmax, rows.first, (float *)out + row * length,
				   rows.count);
		else
			long_rows(is_float, softmax, &rows, out + row * length * sizeof(float));
	}
}

static void
softmax_f32(const struct qnn_softmax *softmax, const char *in, char *out, size_t nb_rows)
{
	softmax_rows(true, softmax, in, out, nb_rows);
}

static void
softmax_s8(const struct qnn_softmax *softmax, const char *in, char *out, size_t nb_rows,
	   float *work)
{
	softmax_rows(false, softmax, in, (char *)work, nb_rows);
	store_probabilities(softmax, in, work, out, nb_rows * softmax->length);
}

const struct qnn_softmax_kernels SIMD_NAME(qnn_softmax_kernels) = {
	.softmax_f32 = softmax_f32,
	.softmax_s8 = softmax_s8,
};
