/* SPDX-License-Identifier: BSD-3-Clause */

/* Divides each row of floats by a norm, and may then scale and shift it: layer normalization. */

#include "kernels/math/combine.h"

/* Rows that go through the passes together stay within this many bytes, and so in the cache. */
#define MAX_BLOCK_SIZE 16384
/* Below this, a sum of squares may have lost digits to underflow. */
#define MIN_SAFE_SQUARE 0x1p-90f

/* A row again in doubles, whose range holds the square of any float. */
static __attribute__((noinline)) void
normalize_carefully(const struct qnn_normalize *how, const char *in, char *out)
{
	const double length = (double)how->length;
	double centre = 0, norm = 0;

	for (size_t i = 0; how->norm == QNN_NORM_DEVIATION && i < how->length; i++)
		centre += read_real(F32, in + i * sizeof(float));
	centre /= length;
	for (size_t i = 0; i < how->length; i++) {
		const double x = read_real(F32, in + i * sizeof(float)) - centre;

		norm += how->norm == QNN_NORM_L1 ? fabs(x) : x * x;
	}
	if (how->norm >= QNN_NORM_RMS)
		norm = sqrt(norm / length + how->epsilon);
	else if (how->norm == QNN_NORM_L2)
		norm = sqrt(norm) < how->epsilon ? how->epsilon : sqrt(norm);

	const double factor = norm == 0 && how->norm < QNN_NORM_RMS ? 1 : 1 / norm;

	for (size_t i = 0; i < how->length; i++) {
		const double y = (read_real(F32, in + i * sizeof(float)) - centre) * factor;

		write_real(F32, out + i * sizeof(float),
			   how->gain != NULL ? y * how->gain[i] + how->bias[i] : y);
	}
}

/* Each row's numbers, in its lane. */
struct statistics {
	vec_f32 centre;
	vec_f32 divisor; /* Or, for RMS and DEVIATION, its reciprocal. */
	vec_i32 is_suspect;
};

VEC_INLINE vec_f32
sum_rows(const struct rows *rows, enum term term, vec_f32 centres)
{
	return (vec_f32)reduce_rows((struct reduction){F32, QNN_REDUCE_SUM, term, (vec_i32)centres},
				    rows);
}

VEC_INLINE struct statistics
measure_rows(enum qnn_norm norm, const struct qnn_normalize *how, const struct rows *rows)
{
	const vec_f32 epsilon = vec_f32_splat(how->epsilon);
	struct statistics found = {0};
	vec_f32 total;

	if (norm == QNN_NORM_DEVIATION)
		found.centre = sum_rows(rows, TERM_ITSELF, found.centre) / (float)how->length;
	if (norm == QNN_NORM_MAX)
		total = (vec_f32)reduce_rows((struct reduction){F32, .kind = QNN_REDUCE_MAX}, rows);
	else
		total = sum_rows(rows,
				 norm == QNN_NORM_L1	    ? TERM_SIZE :
				 norm == QNN_NORM_DEVIATION ? TERM_CENTRED_SQUARE :
							      TERM_SQUARE,
				 found.centre);
	if (norm >= QNN_NORM_RMS)
		total = total / (float)how->length + epsilon;
	if (norm != QNN_NORM_MAX)
		found.is_suspect = ~(total < INFINITY);
	if (norm >= QNN_NORM_L2) {
		found.is_suspect |=
			(total < MIN_SAFE_SQUARE) & (epsilon * epsilon < MIN_SAFE_SQUARE);
		total = vec_f32_sqrt(total);
	}
	if (norm == QNN_NORM_L2)
		total = vec_f32_max(epsilon, total);
	found.divisor = norm >= QNN_NORM_RMS ? 1 / total :
					       vec_f32_select(total == 0, vec_f32_splat(1), total);
	return found;
}

VEC_INLINE void
normalize_vector(enum qnn_norm norm, const struct qnn_normalize *how, const char *in, char *out,
		 size_t at, float centre, float divisor)
{
	vec_f32 x = vec_f32_load(in + at);

	if (norm == QNN_NORM_DEVIATION)
		x -= centre;
	x = norm >= QNN_NORM_RMS ? x * divisor : x / divisor;
	if (norm >= QNN_NORM_RMS && how->gain != NULL)
		x = vec_f32_fma(x, vec_f32_load((const char *)how->gain + at),
				vec_f32_load((const char *)how->bias + at));
	vec_f32_store(out + at, x);
}

VEC_INLINE void
normalize_rows(enum qnn_norm norm, const struct qnn_normalize *shared, const char *in, char *out,
	       size_t nb_rows)
{
	const struct qnn_normalize how = *shared;
	const size_t size = how.length * sizeof(float);
	const size_t block = size * VEC_LANES <= MAX_BLOCK_SIZE ? VEC_LANES : 1;
	struct rows rows = rows_of(size, (ptrdiff_t)size);

	for (size_t done = 0; done < nb_rows; done += block) {
		rows.first = in;
		rows.count = QNN_MIN(block, nb_rows - done);

		const struct statistics found = measure_rows(norm, &how, &rows);

		for (size_t i = 0; i < rows.count; i++, in += size, out += size) {
			const float centre = found.centre[i], divisor = found.divisor[i];

			if (__builtin_expect(found.is_suspect[i] != 0, 0)) {
				normalize_carefully(shared, in, out);
				continue;
			}
			for (size_t at = 0; at < rows.last; at += VEC_BYTES)
				normalize_vector(norm, &how, in, out, at, centre, divisor);
			normalize_vector(norm, &how, in, out, rows.last, centre, divisor);
		}
	}
}

#define DEFINE(name, norm) \
	static void name(const struct qnn_normalize *how, const char *in, char *out, \
			 size_t nb_rows) \
	{ \
		normalize_rows(norm, how, in, out, nb_rows); \
	}

DEFINE(by_max, QNN_NORM_MAX)
DEFINE(by_l1, QNN_NORM_L1)
DEFINE(by_l2, QNN_NORM_L2)
DEFINE(by_rms, QNN_NORM_RMS)
DEFINE(by_deviation, QNN_NORM_DEVIATION)

const struct qnn_normalize_kernels SIMD_NAME(qnn_normalize_kernels) = {{
	[QNN_NORM_MAX] = by_max,
	[QNN_NORM_L1] = by_l1,
	[QNN_NORM_L2] = by_l2,
	[QNN_NORM_RMS] = by_rms,
	[QNN_NORM_DEVIATION] = by_deviation,
}};
