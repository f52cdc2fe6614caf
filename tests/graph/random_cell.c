/* SPDX-License-Identifier: BSD-3-Clause */

/* Writes each kind of cell out as nodes, with a random choice wherever exporters differ. */

#include "random_cell.h"

#include "graph/compose.h"
#include "graph/compose_math.h"
#include "graph/scan.h"

#define SIGMOID(x) qnn_build_unary(graph, QNN_UNARY_SIGMOID, x)
#define TANH(x) qnn_build_unary(graph, QNN_UNARY_TANH, x)

struct cell {
	struct qnn_scan *scan;
	uint32_t nb_units;
	struct qnn_node *x; /* The input's share of all gates, for one trip. */
	struct qnn_node *h, *c;
};

struct qnn_node *
random_embedding(uint32_t length, uint32_t depth)
{
	const uint32_t nb_symbols = 1 + random_below(9);
	struct qnn_node *symbols = typed_input(PICK(int, INT32, INT64), PLAIN, SHAPE(length));

	return qnn_build_gather(graph, random_floats(SHAPE(nb_symbols, depth), -1, 1),
				clip(symbols, 0, (float)nb_symbols - 1), 0);
}

static struct qnn_node *
times_weights(struct qnn_node *x, uint32_t width)
{
	const uint32_t depth = x->shape.dim[x->shape.rank - 1];
	struct qnn_node *y =
		ADD(DENSE,
		    QNN_INPUTS(x, random_floats(SHAPE(width, depth), -0.7 / depth, 0.7 / depth)));

	return one_in(3) ? y : BINARY(ADD, y, random_floats(SHAPE(width), -0.5, 0.5));
}

/* Either way round. */
static struct qnn_node *
combine(enum qnn_binary kind, struct qnn_node *a, struct qnn_node *b)
{
	return one_in(2) ? qnn_build_binary(graph, kind, a, b) :
			   qnn_build_binary(graph, kind, b, a);
}

#define SUM(a, b) combine(QNN_BINARY_ADD, a, b)
#define PRODUCT(a, b) combine(QNN_BINARY_MUL, a, b)

static struct qnn_node *
gate(const struct cell *cell, struct qnn_node *gates, uint32_t index)
{
	return qnn_build_slice(graph, gates, 1, index * cell->nb_units, cell->nb_units);
}

/* From one product for all gates, or from one for each. */
static void
sum_gates(const struct cell *cell, uint32_t count, struct qnn_node **sums)
{
	struct qnn_node *all = times_weights(cell->h, count * cell->nb_units);
	struct qnn_node *x = qnn_build_slice(graph, cell->x, 1, 0, count * cell->nb_units);
	struct qnn_node *together = SUM(x, all);
	const uint32_t way = random_below(3);

	for (uint32_t i = 0; i < count; i++)
		sums[i] = way == 0 ? gate(cell, together, i) :
				     SUM(gate(cell, x, i),
					 way == 1 ? gate(cell, all, i) :
						    times_weights(cell->h, cell->nb_units));
}

static void
lstm(const struct cell *cell, struct qnn_node **nexts)
{
	const uint32_t first = random_below(4);
	struct qnn_node *sums[4];

	sum_gates(cell, 4, sums);
	nexts[1] = SUM(PRODUCT(SIGMOID(sums[first]), cell->c),
		       PRODUCT(SIGMOID(sums[(first + 1) % 4]), TANH(sums[(first + 2) % 4])));
	if (one_in(4))
		nexts[1] = clip(nexts[1], -0.5f, 0.5f);
	nexts[0] = PRODUCT(SIGMOID(sums[(first + 3) % 4]), TANH(nexts[1]));
}

static struct qnn_node *
gru(const struct cell *cell)
{
	struct qnn_node *sums[2];

	sum_gates(cell, 2, sums);

	struct qnn_node *update = SIGMOID(sums[0]), *reset = SIGMOID(sums[1]);
	struct qnn_node *share = one_in(2) ?
					 PRODUCT(reset, times_weights(cell->h, cell->nb_units)) :
					 times_weights(PRODUCT(reset, cell->h), cell->nb_units);
	struct qnn_node *candidate = TANH(SUM(gate(cell, cell->x, 2), share));

	if (one_in(2))
		return SUM(candidate, PRODUCT(update, BINARY(SUB, cell->h, candidate)));
	return SUM(PRODUCT(update, cell->h),
		   PRODUCT(BINARY(SUB, qnn_build_scalar(graph, 1), update), candidate));
}

/* The input's layer stands before the loop or inside it, or is not there. */
static struct qnn_node *
random_input(struct qnn_scan *scan, uint32_t width)
{
	const uint32_t way = random_below(5), depth = way == 0 ? width : 1 + random_below(20);
	struct qnn_node *x = way > 0 && one_in(2) ? random_embedding(scan->nb_trips, depth) :
						    input(SHAPE(scan->nb_trips, depth));

	if (one_in(4))
		x = qnn_build_reverse(graph, x, 1);
	if (way > 2)
		x = times_weights(x, width);
	x = qnn_scan_item(graph, scan, RESHAPE(x, scan->nb_trips, 1, x->shape.dim[1]));
	return way == 1 || way == 2 ? times_weights(x, width) : x;
}

static struct qnn_node *
random_start(uint32_t nb_units)
{
	return one_in(5) ? input(SHAPE(1, nb_units)) : random_floats(SHAPE(1, nb_units), -1, 1);
}

static void
apply_mask(const struct cell *cell, struct qnn_node **nexts, struct qnn_node **output)
{
	struct qnn_node *x =
		qnn_scan_item(graph, cell->scan, input(SHAPE(cell->scan->nb_trips, 1, 1)));
	struct qnn_node *mask = BINARY(LESS, x, qnn_build_scalar(graph, 0));

	if (one_in(2))
		mask = qnn_build_expand(graph, mask, &cell->h->shape);
	*output = qnn_build_where(graph, mask, nexts[0],
				  one_in(2) ? cell->h : qnn_build_scalar(graph, 0));
	nexts[0] = qnn_build_where(graph, mask, nexts[0], cell->h);
	nexts[1] = qnn_build_where(graph, mask, nexts[1], cell->c);
}

struct qnn_node *
random_cell(void)
{
	const uint32_t nb_gates = PICK(uint32_t, 1, 3, 3, 4, 4);
	struct cell cell = {qnn_scan_begin(graph, 1 + random_below(9), one_in(3)),
			    .nb_units = 2 + random_below(PICK(uint32_t, 7, 16, 40))};
	struct qnn_node *nexts[2], *results[3];

	cell.x = random_input(cell.scan, nb_gates * cell.nb_units);
	cell.h = qnn_scan_carry(graph, cell.scan, random_start(cell.nb_units));
	cell.c = nexts[1] = qnn_scan_carry(graph, cell.scan, random_start(cell.nb_units));
	if (nb_gates == 4)
		lstm(&cell, nexts);
	else if (nb_gates == 3)
		nexts[0] = gru(&cell);
	else
		nexts[0] = TANH(SUM(cell.x, times_weights(cell.h, cell.nb_units)));

	struct qnn_node *output = nexts[0];

	if (one_in(3))
		apply_mask(&cell, nexts, &output);
	qnn_scan_end(graph, cell.scan,
		     &(struct qnn_scan_ends){2, (struct qnn_node *[]){cell.h, cell.c}, nexts, 1,
					     &output},
		     results);
	if (one_in(6))
		return qnn_build_slice(graph, results[2], 0,
				       PICK(uint32_t, 0, cell.scan->nb_trips - 1), 1);
	return results[nb_gates == 4 ? random_below(3) : 2 * random_below(2)];
}
