/* SPDX-License-Identifier: BSD-3-Clause */

/* Functions that exporters write out in pieces become one node, and near misses do not. */

#include <math.h>

#include "graph/compose_math.h"
#include "harness.h"
#include "passes/passes.h"

#define WITH(kind, x, value) qnn_build_with_scalar(graph, QNN_BINARY_##kind, x, value)
#define UNARY(kind, x) qnn_build_unary(graph, QNN_UNARY_##kind, x)
#define REDUCE(kind, x, axis) \
	qnn_build_reduce(graph, QNN_REDUCE_##kind, x, 1 << (axis), true, 0, NULL)
#define NB_SAMPLES 4

static uint32_t
count_nodes(enum qnn_op op)
{
	uint32_t count = 0;

	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		count += graph->nodes[id]->op == op;
	return count;
}

/* Lowers the graph, and checks in float64 that this has not changed what it computes. */
static void
lower(struct qnn_node *y)
{
	qnn_graph_mark_output(graph, y, "y");

	struct qnn_batch *before = batch_create(NB_SAMPLES), *after = batch_create(NB_SAMPLES);

	batch_randomize(before);
	assert_int_equal(run_precise(before), 0);
	qnn_passes_lower(graph);
	assert_lowered();
	assert_int_equal(
		run_precise(&(struct qnn_batch){NB_SAMPLES, before->inputs, after->outputs}), 0);
	for (uint32_t sample = 0; sample < NB_SAMPLES; sample++)
		for (size_t i = 0; i < qnn_node_elements(y); i++)
			assert_true(fabs(output_at(after, 0, sample, i) -
					 output_at(before, 0, sample, i)) < 1e-5);
	batch_free(before);
	batch_free(after);
}

static struct qnn_node *
fresh_input(void)
{
	restart(QNN_FORMAT_ONNX, 100);
	return input(SHAPE(1, 5, 5));
}

static struct qnn_node *
tanh_gelu(struct qnn_node *x, double cubic)
{
	struct qnn_node *y = BINARY(MUL, x, BINARY(MUL, x, WITH(MUL, x, cubic)));

	y = UNARY(TANH, WITH(MUL, BINARY(ADD, x, y), 0.7978846));
	return BINARY(MUL, x, WITH(MUL, WITH(ADD, y, 1), 0.5));
}

static void
test_gelu(void **state)
{
	struct qnn_node *x = fresh_input();

	(void)state;
	lower(WITH(MUL, BINARY(MUL, x, WITH(ADD, UNARY(ERF, WITH(DIV, x, 1.4142135)), 1)), 0.5));
	assert_string_equal(describe(), "unary");
	lower(tanh_gelu(fresh_input(), 0.044715));
	assert_string_equal(describe(), "unary");
	lower(tanh_gelu(fresh_input(), 0.045));
	assert_string_not_equal(describe(), "unary");
}

static void
test_log_of_a_probability(void **state)
{
	(void)state;
	lower(UNARY(LOG, ADD(SOFTMAX, QNN_INPUTS(fresh_input()), .softmax.beta = 1)));
	assert_string_equal(describe(), "softmax");
	lower(UNARY(LOG, UNARY(SIGMOID, fresh_input())));
	assert_string_equal(describe(), "scale unary scale");
}

static struct qnn_node *
root_of(struct qnn_node *variance, enum qnn_unary kind)
{
	return qnn_build_unary(graph, kind, WITH(ADD, variance, 1e-3));
}

static struct qnn_node *
centred_over_root(struct qnn_node *x, uint32_t mean_axis, uint32_t variance_axis)
{
	struct qnn_node *centred = BINARY(SUB, x, REDUCE(MEAN, x, mean_axis));
	struct qnn_node *variance = REDUCE(MEAN, BINARY(MUL, centred, centred), variance_axis);

	return BINARY(DIV, centred, root_of(variance, QNN_UNARY_SQRT));
}

static void
test_layer_norm(void **state)
{
	struct qnn_node *x, *mean, *variance, *factor;

	(void)state;
	lower(centred_over_root(fresh_input(), 2, 2));
	assert_string_equal(describe(), "normalize");
	lower(centred_over_root(fresh_input(), 1, 1));
	assert_int_equal(count_nodes(QNN_OP_NORMALIZE), 0);
	/* Only the second half is a normalization of rows. */
	lower(centred_over_root(fresh_input(), 1, 2));
	assert_string_equal(describe(), "reduce binary normalize");

	x = fresh_input();
	mean = REDUCE(MEAN, x, 2);
	variance = REDUCE(MEAN, BINARY(SQUARED_DIFFERENCE, x, mean), 2);
	factor = BINARY(MUL, root_of(variance, QNN_UNARY_RSQRT), random_floats(SHAPE(5), -1, 1));
	lower(BINARY(ADD, BINARY(MUL, x, factor),
		     BINARY(SUB, random_floats(SHAPE(5), -1, 1), BINARY(MUL, mean, factor))));
	assert_string_equal(describe(), "normalize scale");

	x = fresh_input();
	mean = WITH(MUL, REDUCE(SUM, x, 2), 0.2);
	variance = BINARY(SUB, WITH(DIV, REDUCE(SUM, BINARY(MUL, x, x), 2), 5),
			  BINARY(MUL, mean, mean));
	factor = qnn_build_reciprocal(graph, root_of(WITH(MAX, variance, 0), QNN_UNARY_SQRT));
	lower(BINARY(MUL, BINARY(SUB, x, mean), factor));
	assert_string_equal(describe(), "normalize");

	x = fresh_input();
	lower(BINARY(MUL, x, root_of(REDUCE(MEAN, BINARY(MUL, x, x), 2), QNN_UNARY_RSQRT)));
	assert_string_equal(describe(), "normalize");
}

/* The indices run from -8 to 8, so some lie on either side of the classes. */
static void
test_one_hot_times_a_matrix(void **state)
{
	struct qnn_node *y =
		qnn_build_one_hot(graph, typed_input(INT32, PLAIN, SHAPE(1, 30)), 6, 2,
				  qnn_build_scalar(graph, 0.9f), qnn_build_scalar(graph, 0.02f));

	(void)state;
	y = ADD(MATMUL, QNN_INPUTS(y, random_floats(SHAPE(1, 6, 4), -1, 1)));
	lower(tanh_gelu(BINARY(ADD, y, random_floats(SHAPE(1, 1, 4), -1, 1)), 0.044715));
	assert_string_equal(describe(), "binary:int32 binary:int32 binary:int32 gather");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_gelu),
		GRAPH_TEST(test_log_of_a_probability),
		GRAPH_TEST(test_layer_norm),
		GRAPH_TEST(test_one_hot_times_a_matrix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
