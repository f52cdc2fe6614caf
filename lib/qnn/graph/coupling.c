/* SPDX-License-Identifier: BSD-3-Clause */

/* Minimises p'Qp over the probabilities p that add up to 1, one class at a time. */

#include "graph/coupling.h"

#include <math.h>

#include "graph/check.h"

#define MAX_CLASSES QNN_COUPLING_MAX_CLASSES

bool
qnn_check_coupling(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work)
{
	const struct qnn_node *pairs = node->inputs[0];
	uint64_t count = 2;

	if (!QNN_VALID(graph, pairs->shape.rank == 2 && !qnn_type_is_integer(pairs->type),
		       "the probabilities of pairs must be a matrix of floats"))
		return false;
	while (count * (count - 1) / 2 < pairs->shape.dim[1])
		count++;
	node->shape = (struct qnn_shape){2, {pairs->shape.dim[0], count}};
	*work = pairs->shape.dim[0] * count * count * QNN_COUPLING_MAX_ROUNDS;
	return QNN_VALID(graph, count * (count - 1) / 2 == pairs->shape.dim[1],
			 "no number of classes has %u pairs", pairs->shape.dim[1]) &&
	       QNN_SUPPORTED(graph, count <= MAX_CLASSES,
			     "probabilities for more than %d classes are not supported",
			     MAX_CLASSES);
}

/* The chance that class i beats class j. */
static double
chance(const union qnn_value *pairs, size_t count, size_t i, size_t j)
{
	size_t low = QNN_MIN(i, j), high = QNN_MAX(i, j);
	double first_wins = pairs[low * (2 * count - low - 1) / 2 + high - low - 1].real;

	return i < j ? first_wins : 1 - first_wins;
}

static double
matrix_at(const union qnn_value *pairs, size_t count, size_t i, size_t j)
{
	double sum = 0;

	if (i != j)
		return -chance(pairs, count, i, j) * chance(pairs, count, j, i);
	for (size_t other = 0; other < count; other++)
		if (other != i)
			sum += pow(chance(pairs, count, other, i), 2);
	return sum;
}

/* Fills in Qp, and returns p'Qp. */
static double
find_gradient(const union qnn_value *pairs, size_t count, const union qnn_value *p,
	      double *gradient)
{
	double mean = 0;

	for (size_t i = 0; i < count; i++) {
		gradient[i] = 0;
		for (size_t j = 0; j < count; j++)
			gradient[i] += matrix_at(pairs, count, i, j) * p[j].real;
		mean += p[i].real * gradient[i];
	}
	return mean;
}

static void
couple_row(const union qnn_value *pairs, size_t count, union qnn_value *p)
{
	double gradient[MAX_CLASSES];

	for (size_t i = 0; i < count; i++)
		p[i].real = 1 / (double)count;
	for (int round = 0; round < QNN_COUPLING_MAX_ROUNDS; round++) {
		double mean = find_gradient(pairs, count, p, gradient);
		bool is_done = true;

		for (size_t i = 0; i < count; i++)
			is_done &=
				fabs(gradient[i] - mean) < QNN_COUPLING_TOLERANCE / (double)count;
		if (is_done)
			return;
		for (size_t i = 0; i < count; i++) {
			double own = matrix_at(pairs, count, i, i),
			       step = (mean - gradient[i]) / own;

			p[i].real += step;
			mean = (mean + step * (step * own + 2 * gradient[i])) / pow(1 + step, 2);
			for (size_t j = 0; j < count; j++) {
				gradient[j] += step * matrix_at(pairs, count, i, j);
				gradient[j] /= 1 + step;
				p[j].real /= 1 + step;
			}
		}
	}
}

void
qnn_coupling_eval(const struct qnn_node *node, const union qnn_value *pairs,
		  union qnn_value *output)
{
	const size_t nb_pairs = node->inputs[0]->shape.dim[1], count = node->shape.dim[1];

	for (size_t row = 0; row < node->shape.dim[0]; row++)
		couple_row(pairs + row * nb_pairs, count, output + row * count);
}
