/* SPDX-License-Identifier: BSD-3-Clause */

/* Pairwise coupling with lanes across rows. A row that is done takes steps of 0, which change
 * nothing. */

#include "kernels/trees/coupling.h"

#include "vec.h"

struct problem {
	size_t count;
	vec_f32 *matrix, *p, *gradient;
};

/* Spare lanes repeat the last row, so that they need no more rounds than it does. */
static void
set_up(const struct problem *problem, const float *pairs, size_t nb_rows)
{
	const size_t count = problem->count, nb_pairs = count * (count - 1) / 2;
	vec_f32 *matrix = problem->matrix;

	for (size_t i = 0; i < count; i++) {
		matrix[i * count + i] = vec_f32_splat(0);
		problem->p[i] = vec_f32_splat(1 / (float)count);
	}
	for (size_t i = 0; i < count; i++) {
		for (size_t j = i + 1; j < count; j++, pairs++) {
			vec_f32 wins = {0};

			VEC_UNROLL
			for (size_t lane = 0; lane < VEC_LANES; lane++)
				wins[lane] = pairs[QNN_MIN(lane, nb_rows - 1) * nb_pairs];
			matrix[i * count + i] += (1 - wins) * (1 - wins);
			matrix[j * count + j] += wins * wins;
			matrix[i * count + j] = matrix[j * count + i] = wins * (wins - 1);
		}
	}
}

/* Fills in the gradient, and returns its mean under the probabilities. */
static vec_f32
find_gradient(const struct problem *problem)
{
	vec_f32 mean = {0};

	for (size_t i = 0; i < problem->count; i++) {
		vec_f32 sum = {0};

		for (size_t j = 0; j < problem->count; j++)
			sum = vec_f32_fma(problem->matrix[i * problem->count + j], problem->p[j],
					  sum);
		problem->gradient[i] = sum;
		mean = vec_f32_fma(problem->p[i], sum, mean);
	}
	return mean;
}

static void
take_steps(const struct problem *problem, vec_f32 mean, vec_i32 is_moving)
{
	for (size_t i = 0; i < problem->count; i++) {
		const vec_f32 *row = problem->matrix + i * problem->count;
		vec_f32 step = vec_f32_select(is_moving, (mean - problem->gradient[i]) / row[i],
					      vec_f32_splat(0));
		vec_f32 shrink = 1 / (1 + step);

		problem->p[i] += step;
		mean = (mean + step * (step * row[i] + 2 * problem->gradient[i])) * shrink * shrink;
		for (size_t j = 0; j < problem->count; j++) {
			problem->gradient[j] =
				vec_f32_fma(step, row[j], problem->gradient[j]) * shrink;
			problem->p[j] *= shrink;
		}
	}
}

/* A row with NaN would never be done, so it stops at once, and its NaN is passed on. */
static void
solve(const struct problem *problem)
{
	const float tolerance = (float)QNN_COUPLING_TOLERANCE / (float)problem->count;
	vec_f32 mean = {0};

	for (int round = 0; round < QNN_COUPLING_MAX_ROUNDS; round++) {
		vec_i32 is_moving = {0};

		mean = find_gradient(problem);
		for (size_t i = 0; i < problem->count; i++)
			is_moving |= vec_f32_abs(problem->gradient[i] - mean) >= tolerance;
		if (!vec_i32_any(is_moving))
			break;
		take_steps(problem, mean, is_moving);
	}
	for (size_t i = 0; i < problem->count; i++)
		problem->p[i] += mean * 0;
}

static void
couple(size_t nb_classes, const float *pairs, float *out, size_t nb_rows, void *work)
{
	vec_f32 *vectors = work;
	const struct problem problem = {nb_classes, vectors + 2 * nb_classes, vectors,
					vectors + nb_classes};

	for (size_t first = 0; first < nb_rows; first += VEC_LANES) {
		const size_t count = QNN_MIN(nb_rows - first, VEC_LANES);

		set_up(&problem, pairs + first * (nb_classes * (nb_classes - 1) / 2), count);
		solve(&problem);
		for (size_t lane = 0; lane < count; lane++)
			for (size_t i = 0; i < nb_classes; i++)
				*out++ = problem.p[i][lane];
	}
}

const struct qnn_coupling_kernels SIMD_NAME(qnn_coupling_kernels) = {.couple = couple};
