/* SPDX-License-Identifier: BSD-3-Clause */

/* Loops: their meaning against plain C, their limits, and the cells that the planner finds in them.
 */

#include <errno.h>
#include <math.h>
#include <string.h>

#include "../graph/random_cell.h"
#include "engine.h"
#include "graph/compose.h"
#include "graph/scan.h"
#include "passes/passes.h"
#include "plan/plan.h"

static const char *
algorithm_of_loop(void)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (graph->nodes[id]->op == QNN_OP_SCAN)
			return graph->nodes[id]->marks.algorithm;
	return "none";
}

/* (a, b) becomes (b, a + b * item), from the last item to the first. */
static void
test_meaning(void **state)
{
	static const float items[] = {3, -1, 2}, expected[] = {-3, 5, 2, -3, -4};
	struct qnn_node *x = input(SHAPE(3, 1)), *results[3];
	struct qnn_scan *scan = qnn_scan_begin(graph, 3, true);
	struct qnn_node *carries[] = {qnn_scan_carry(graph, scan, FLOATS(SHAPE(1), 1)),
				      qnn_scan_carry(graph, scan, FLOATS(SHAPE(1), 2))};
	struct qnn_node *nexts[] = {
		carries[1],
		BINARY(ADD, carries[0], BINARY(MUL, carries[1], qnn_scan_item(graph, scan, x)))};
	float output[QNN_DIM(expected)];

	(void)state;
	qnn_scan_end(graph, scan, &(struct qnn_scan_ends){2, carries, nexts, 1, &carries[1]},
		     results);
	qnn_graph_mark_output(
		graph, ADD(CONCAT, QNN_INPUTS(RESHAPE(results[2], 3), results[0], results[1])),
		"y");

	const struct qnn_batch batch = {1, &(const void *[QNN_MAX_BATCH]){items},
					&(void *[QNN_MAX_BATCH]){output}};

	assert_int_equal(run_precise(&batch), 0);
	assert_memory_equal(output, expected, sizeof(expected));
	qnn_passes_lower(graph);
	assert_exact(&(struct trial){.inputs = {items}, .expected = expected, .nb_samples = 1});
}

static void
assert_refused(int status, const char *words)
{
	assert_int_equal(graph->status, status);
	if (strstr(graph->error->text, words) == NULL)
		fail_msg("'%s' lacks '%s'", graph->error->text, words);
	restart(QNN_FORMAT_ONNX, 100);
}

static void
test_limits(void **state)
{
	(void)state;
	assert_non_null(qnn_scan_begin(graph, QNN_MAX_TRIPS, false));
	qnn_scan_begin(graph, QNN_MAX_TRIPS, false);
	assert_refused(-ENOTSUP, "nested loops make");
	qnn_scan_begin(graph, QNN_MAX_TRIPS + 1, false);
	assert_refused(-ENOTSUP, "65537 trips");
	for (int depth = 0; depth < QNN_MAX_SCAN_DEPTH; depth++)
		assert_non_null(qnn_scan_begin(graph, 2, false));
	qnn_scan_begin(graph, 2, false);
	assert_refused(-ENOTSUP, "nested deeper");
	qnn_scan_carry(graph, qnn_scan_begin(graph, QNN_MAX_TRIPS, false), input(SHAPE(1 << 17)));
	assert_refused(-ENOTSUP, "operations, past the limit");
}

static void
test_misuse(void **state)
{
	struct qnn_scan *scan = qnn_scan_begin(graph, 2, false);
	struct qnn_node *carry, *next, *result;

	(void)state;
	qnn_scan_item(graph, scan, input(SHAPE(3)));
	assert_refused(-EINVAL, "does not fit a loop of 2 trips");

	scan = qnn_scan_begin(graph, 2, false);
	carry = qnn_scan_carry(graph, scan, input(SHAPE(3)));
	next = ADD(CONCAT, QNN_INPUTS(carry, carry));
	qnn_scan_end(graph, scan, &(struct qnn_scan_ends){1, &carry, .nexts = &next}, &result);
	assert_refused(-ENOTSUP, "into float32 [6]");

	scan = qnn_scan_begin(graph, 2, false);
	carry = qnn_scan_carry(graph, scan, input(SHAPE(3)));
	qnn_scan_end(graph, scan, &(struct qnn_scan_ends){1, &carry, .nexts = &carry}, &result);
	BINARY(ADD, carry, result);
	assert_refused(-EINVAL, "outside its loop");
}

static void
test_every_arrangement_is_a_cell(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 500; seed++) {
		struct engine engine;

		seed_random(seed);
		begin(QNN_FORMAT_ONNX);
		finish(random_cell());
		engine_init(&engine, simd_isa_best(512));
		if (strncmp(algorithm_of_loop(), "cell", strlen("cell")) != 0)
			fail_msg("seed %u runs as '%s': %s", seed, algorithm_of_loop(), describe());
		engine_free(&engine);
	}
}

enum {
	NB_TRIPS = 1024,
	NB_UNITS = 19,
	NB_SYMBOLS = 50
};

/* An LSTM over symbols whose forget gates are nearly open, so that errors have time to add up. */
static struct qnn_node *
long_memory(void)
{
	struct qnn_node *symbols = typed_input(INT32, PLAIN, SHAPE(NB_TRIPS)), *gates[4],
			*results[2];
	struct qnn_node *rows = qnn_build_gather(
		graph, random_floats(SHAPE(NB_SYMBOLS, 4 * NB_UNITS), -2, 2), symbols, 0);
	struct qnn_scan *scan = qnn_scan_begin(graph, NB_TRIPS, false);
	struct qnn_node *zeros = random_floats(SHAPE(NB_UNITS), 0, 0);
	struct qnn_node *carries[] = {qnn_scan_carry(graph, scan, zeros),
				      qnn_scan_carry(graph, scan, zeros)};
	struct qnn_node *sums = BINARY(
		ADD, qnn_scan_item(graph, scan, rows),
		ADD(DENSE, QNN_INPUTS(carries[0],
				      random_floats(SHAPE(4 * NB_UNITS, NB_UNITS), -0.05, 0.05))));

	for (uint32_t i = 0; i < QNN_DIM(gates); i++) {
		gates[i] = qnn_build_slice(graph, sums, 0, i * NB_UNITS, NB_UNITS);
		if (i == 1)
			gates[i] = BINARY(ADD, gates[i], random_floats(SHAPE(NB_UNITS), 2, 9));
		gates[i] = qnn_build_unary(graph, i == 3 ? QNN_UNARY_TANH : QNN_UNARY_SIGMOID,
					   gates[i]);
	}

	struct qnn_node *c =
		BINARY(ADD, BINARY(MUL, gates[1], carries[1]), BINARY(MUL, gates[0], gates[3]));
	struct qnn_node *nexts[] = {
		BINARY(MUL, gates[2], qnn_build_unary(graph, QNN_UNARY_TANH, c)), c};

	qnn_scan_end(graph, scan, &(struct qnn_scan_ends){2, carries, .nexts = nexts}, results);
	return results[1];
}

/* Sample 0 has no padding, sample 1 some, and sample 2 a symbol that is not in the table. */
static void
test_long_sequences(void **state)
{
	(void)state;
	begin(QNN_FORMAT_ONNX);
	qnn_graph_mark_output(graph, long_memory(), "c");

	struct qnn_batch *exact = batch_create(3), *batch = batch_create(3);

	for (uint32_t sample = 0; sample < batch->nb_samples; sample++) {
		int32_t *symbols = (int32_t *)batch->inputs[0][sample];

		for (uint32_t trip = 300 * sample; trip < NB_TRIPS; trip++)
			symbols[trip] = sample == 2 && trip == 700 ?
						NB_SYMBOLS :
						(int32_t)random_below(NB_SYMBOLS);
		memcpy((void *)exact->inputs[0][sample], symbols, NB_TRIPS * sizeof(*symbols));
	}
	assert_int_equal(run_precise(exact), 1 << 2);
	qnn_passes_lower(graph);
	FOREACH_ISA(isa) {
		struct engine engine;

		engine_init(&engine, isa);
		assert_string_equal(algorithm_of_loop(), "cell with input layer");
		assert_int_equal(qnn_plan_run(engine.plan, engine.scratch, batch), 1 << 2);
		for (uint32_t i = 0; i < 2 * NB_UNITS; i++) {
			const double c = output_at(exact, 0, i / NB_UNITS, i % NB_UNITS);

			assert_float_equal(output_at(batch, 0, i / NB_UNITS, i % NB_UNITS), c,
					   2e-5 * fmax(fabs(c), 1));
		}
		engine_free(&engine);
	}
	batch_free(exact);
	batch_free(batch);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_meaning),	 GRAPH_TEST(test_limits),
		GRAPH_TEST(test_misuse),	 GRAPH_TEST(test_every_arrangement_is_a_cell),
		GRAPH_TEST(test_long_sequences),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
