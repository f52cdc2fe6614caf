/* SPDX-License-Identifier: BSD-3-Clause */

/* The operators' meaning, against values worked out from their definitions. */

#include <math.h>
#include <string.h>

#include "graph/compose_math.h"
#include "harness.h"
#include "precise/precise.h"

#define EXPECT(node, ...) expect(node, (const double[]){__VA_ARGS__}, COUNT(double, __VA_ARGS__))
#define UNARY(name, x) ADD(UNARY, QNN_INPUTS(x), .unary = {QNN_UNARY_##name, 0.5f})
#define REDUCE(name, x, along) \
	ADD(REDUCE, QNN_INPUTS(x), .reduce = {.kind = QNN_REDUCE_##name, .axis = (along)})

/* Nodes of constants are folded, by the loops that precise mode runs. */
static void
expect(const struct qnn_node *node, const double *values, size_t count)
{
	assert_built();
	assert_true(qnn_node_is_constant(node));
	assert_int_equal(qnn_node_elements(node), count);
	for (size_t i = 0; i < count; i++) {
		double got = qnn_constant_real(node, i);

		if (!(fabs(got - values[i]) <= 1e-6) && !(isnan(got) && isnan(values[i])))
			fail_msg("element %zu is %.9g, not %.9g", i, got, values[i]);
	}
}

static struct qnn_node *
counting(struct qnn_shape shape)
{
	float values[4096];

	for (size_t i = 0; i < QNN_DIM(values); i++)
		values[i] = (float)i + 1;
	return constant(FLOAT32, PLAIN, shape, values);
}

static void
test_products(void **state)
{
	struct qnn_node *x = counting(SHAPE(2, 3)),
			*weights = FLOATS(SHAPE(2, 3), 1, 0, -1, 2, 1, 0);

	(void)state;
	EXPECT(ADD(DENSE, QNN_INPUTS(x, weights, FLOATS(SHAPE(2), 10, 20))), 8, 24, 8, 33);
	EXPECT(ADD(DENSE, QNN_INPUTS(x, weights), .range = RANGE(0, 6)), 0, 4, 0, 6);
	EXPECT(ADD(MATMUL, QNN_INPUTS(counting(SHAPE(2, 1, 1, 2)), counting(SHAPE(1, 2, 2, 2)))), 7,
	       10, 19, 22, 15, 22, 43, 50);

	/* The raw sum 3 * 4 + 8, at the scale 0.5 * 0.25. */
	EXPECT(ADD(DENSE,
		   QNN_INPUTS(constant(INT8, QUANT(0.5f, 2), SHAPE(1), (const int8_t[]){5}),
			      constant(INT8, QUANT(0.25f, 0), SHAPE(1, 1), (const int8_t[]){4}),
			      constant(INT32, PLAIN, SHAPE(1), (const int32_t[]){8}))),
	       2.5);
}

static void
test_division_and_rounding(void **state)
{
	struct qnn_node *a = INT64S(SHAPE(5), 7, -7, 7, -7, 5),
			*b = INT64S(SHAPE(5), 2, 2, -2, -2, 0);
	struct qnn_node *x = FLOATS(SHAPE(4), -2.5f, -0.25f, 0, 3.5f), *two = FLOATS(SHAPE(1), 2);

	(void)state;
	EXPECT(BINARY(FLOOR_DIV, a, b), 3, -4, -4, 3, 0);
	EXPECT(BINARY(FLOOR_MOD, a, b), 1, 1, -1, -1, 5);
	EXPECT(BINARY(REMAINDER, a, b), 1, -1, 1, -1, 5);
	EXPECT(BINARY(POWER, a, b), 49, 49, 0, 0, 1);
	EXPECT(BINARY(FLOOR_MOD, x, two), 1.5, 1.75, 0, 1.5);
	EXPECT(BINARY(REMAINDER, x, two), -0.5, -0.25, 0, 1.5);
	EXPECT(UNARY(FLOOR, x), -3, -1, 0, 3);
	EXPECT(UNARY(CEIL, x), -2, 0, 0, 4);
	EXPECT(UNARY(ROUND, x), -2, 0, 0, 4);
	EXPECT(UNARY(SIGN, x), -1, -1, 0, 1);
}

static void
test_choosing_and_ranking(void **state)
{
	struct qnn_node *x = FLOATS(SHAPE(2, 4), 1, 3, 3, 2, 5, NAN, -1, 5), *values;
	struct qnn_node *on = qnn_build_scalar(graph, 9), *off = qnn_build_scalar(graph, -1);
	struct qnn_node *two = qnn_build_scalar(graph, 2);

	(void)state;
	EXPECT(qnn_build_where(graph, BINARY(LESS_EQUAL, x, two), on, x), 9, 3, 3, 9, 5, NAN, 9, 5);
	EXPECT(BINARY(NOT_EQUAL, x, x), 0, 0, 0, 0, 0, 1, 0, 0);
	EXPECT(qnn_build_top_k(graph, x, 3, false, INT32, &values), 1, 2, 3, 1, 0, 3);
	EXPECT(values, 3, 3, 2, NAN, 5, 5);
	EXPECT(qnn_build_top_k(graph, x, 2, true, INT64, NULL), 0, 3, 2, 0);
	EXPECT(qnn_build_one_hot(graph, INT64S(SHAPE(2), 2, 3), 3, 1, on, off), -1, -1, 9, -1, -1,
	       -1);
	EXPECT(qnn_build_one_hot(graph, INT64S(SHAPE(2), 2, 0), 3, 0, on, off), -1, 9, -1, -1, 9,
	       -1);
}

static void
test_running_sums_and_norms(void **state)
{
	struct qnn_node *x = counting(SHAPE(2, 3)), *pair = FLOATS(SHAPE(2), 1, 7);

	(void)state;
	EXPECT(qnn_build_cumsum(graph, x, 0, false, false), 1, 2, 3, 5, 7, 9);
	EXPECT(qnn_build_cumsum(graph, x, 1, true, true), 5, 3, 0, 11, 6, 0);
	EXPECT(REDUCE(PRODUCT, x, 1), 6, 120);
	EXPECT(REDUCE(L2, FLOATS(SHAPE(2), 3, -4), 0), 5);
	EXPECT(qnn_build_normalize(graph, pair, QNN_NORM_RMS, 0), 0.2, 1.4);
	EXPECT(qnn_build_normalize(graph, pair, QNN_NORM_DEVIATION, 7), -0.75, 0.75);
	EXPECT(qnn_build_normalize(graph, pair, QNN_NORM_L2, 10), 0.1, 0.7);
}

static void
test_windows(void **state)
{
	struct qnn_node *image = counting(SHAPE(1, 3, 3, 1));
	const struct qnn_window one = {1, 1, 1, 0, 0}, padded = {2, 2, 1, 1, 0},
				wide = {2, 1, 2, 0, 1};

	(void)state;
	EXPECT(ADD(CONV, QNN_INPUTS(image, FLOATS(SHAPE(1, 2, 2, 1), 1000, 100, 10, 1)),
		   .conv = {.y = padded, .x = wide, .groups = 1}),
	       13, 20, 4679, 5080);
	EXPECT(ADD(CONV,
		   QNN_INPUTS(counting(SHAPE(1, 1, 1, 4)), counting(SHAPE(4, 1, 1, 2)),
			      counting(SHAPE(4))),
		   .conv = {.y = one, .x = one, .groups = 2}),
	       6, 13, 42, 57);
	EXPECT(ADD(POOL, QNN_INPUTS(BINARY(SUB, image, FLOATS(SHAPE(1), 10))),
		   .pool = {.y = padded, .x = padded, .kind = QNN_POOL_MAX}),
	       -9, -7, -3, -1);
	EXPECT(ADD(POOL, QNN_INPUTS(image),
		   .pool = {.y = padded, .x = padded, .kind = QNN_POOL_AVERAGE}),
	       1, 2.5, 5.5, 7);
	EXPECT(ADD(POOL, QNN_INPUTS(image),
		   .pool = {.y = padded, .x = padded, .kind = QNN_POOL_AVERAGE_PADDED}),
	       0.25, 1.25, 2.75, 7);
}

static void
test_rows(void **state)
{
	struct qnn_node *x = FLOATS(SHAPE(2, 3), 3, -4, 3, 0, 0, 0);
	struct qnn_node *large = FLOATS(SHAPE(2), 5000, 5001);

	(void)state;
	EXPECT(REDUCE(SUM, x, 0), 3, -4, 3);
	EXPECT(REDUCE(MEAN, x, 1), 2.0 / 3, 0);
	EXPECT(REDUCE(MAX, x, 0), 3, 0, 3);
	EXPECT(REDUCE(MIN, x, 1), -4, 0);
	EXPECT(REDUCE(ARGMAX, x, 1), 0, 0);
	EXPECT(REDUCE(ARGMIN, x, 0), 1, 0, 1);
	EXPECT(qnn_build_reduce(graph, QNN_REDUCE_SUM, counting(SHAPE(2, 2, 2)), 0x5, false, 0,
				NULL),
	       14, 22);
	EXPECT(ADD(NORMALIZE, QNN_INPUTS(x), .norm = QNN_NORM_L1), 0.3, -0.4, 0.3, 0, 0, 0);
	EXPECT(ADD(NORMALIZE, QNN_INPUTS(x), .norm = QNN_NORM_MAX), 1, -4.0 / 3, 1, 0, 0, 0);
	EXPECT(ADD(NORMALIZE, QNN_INPUTS(FLOATS(SHAPE(2), 3, -4)), .norm = QNN_NORM_L2), 0.6, -0.8);
	EXPECT(ADD(SOFTMAX, QNN_INPUTS(large), .softmax = {2, false}), 0.11920292, 0.88079708);
	EXPECT(ADD(SOFTMAX, QNN_INPUTS(large), .softmax = {1, true}), -1.31326169, -0.31326169);
}

static void
test_elements(void **state)
{
	struct qnn_node *x = FLOATS(SHAPE(2), -1, 4), *column = FLOATS(SHAPE(2, 1), 2, 4);

	(void)state;
	EXPECT(UNARY(LEAKY_RELU, x), -0.5, 4);
	EXPECT(UNARY(ELU, x), -0.31606028, 4);
	EXPECT(UNARY(HARD_SWISH, x), -1.0 / 3, 4);
	EXPECT(UNARY(SIGMOID, x), 0.26894142, 0.98201379);
	EXPECT(UNARY(TANH, x), -0.76159416, 0.99932930);
	EXPECT(UNARY(EXP, clip(x, -2, 0)), 0.36787944, 1);
	EXPECT(UNARY(LOG, x), NAN, 1.38629436);
	EXPECT(UNARY(ERF, x), -0.84270079, 0.99999998);
	EXPECT(UNARY(SQRT, UNARY(ABS, x)), 1, 2);
	EXPECT(UNARY(RSQRT, UNARY(ABS, x)), 1, 0.5);
	EXPECT(UNARY(GELU, x), -0.15865525, 3.99987332);
	EXPECT(UNARY(GELU_TANH, x), -0.15880801, 3.99992975);
	EXPECT(BINARY(SQUARED_DIFFERENCE, x, column), 9, 4, 25, 0);
	EXPECT(BINARY(SUB, x, column), -3, 2, -5, 0);
	EXPECT(BINARY(DIV, column, x), -2, 0.5, -4, 1);
	EXPECT(BINARY(MAX, x, column), 2, 4, 4, 4);
	EXPECT(BINARY(MIN, x, column), -1, 2, -1, 4);
	EXPECT(BINARY(EQUAL, x, column), 0, 0, 0, 1);
	EXPECT(BINARY(LESS, x, column), 1, 0, 1, 0);
	EXPECT(ADD(SCALE, QNN_INPUTS(counting(SHAPE(2, 2)), column, x), .range = RANGE(0, 12)), 1,
	       8, 11, 12);
}

static void
test_moves(void **state)
{
	struct qnn_node *x = counting(SHAPE(2, 3));

	(void)state;
	EXPECT(TRANSPOSE(counting(SHAPE(2, 2, 3)), 2, 0, 1), 1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12);
	EXPECT(ADD(SLICE, QNN_INPUTS(x), .shape = SHAPE(2, 2), .slice = {{1, 2}, {0, -2}}), 6, 4, 6,
	       4);
	EXPECT(ADD(CONCAT, QNN_INPUTS(x, counting(SHAPE(2, 0)), counting(SHAPE(2, 1))), .axis = 1),
	       1, 2, 3, 1, 4, 5, 6, 2);
	EXPECT(ADD(PAD, QNN_INPUTS(x, qnn_build_scalar(graph, 9)), .pad = {{1, 0}, {0, 1}}), 9, 9,
	       9, 9, 1, 2, 3, 9, 4, 5, 6, 9);
	EXPECT(ADD(GATHER, QNN_INPUTS(x, INT64S(SHAPE(2), -1, 0)), .axis = 1), 3, 1, 6, 4);

	/* More columns than one tile has, and more axes than a plane. */
	x = TRANSPOSE(counting(SHAPE(37, 2, 3, 17)), 3, 2, 1, 0);
	for (size_t i = 0; i < qnn_node_elements(x); i++)
		assert_int_equal(qnn_constant_real(x, i),
				 ((i % 37 * 2 + i / 37 % 2) * 3 + i / 74 % 3) * 17 + i / 222 + 1);
}

static void
test_integers_are_exact(void **state)
{
	struct qnn_node *x = INT64S(SHAPE(3), INT64_MAX, INT64_MIN, -7), *one = INT64S(SHAPE(1), 1);
	struct qnn_node *below = BINARY(SUB, x, one);
	struct qnn_node *quotient = BINARY(DIV, x, INT64S(SHAPE(3), 0, -1, 2));

	(void)state;
	assert_int_equal(qnn_constant_integer(below, 0), INT64_MAX - 1);
	assert_int_equal(qnn_constant_integer(below, 1), INT64_MAX);
	assert_int_equal(qnn_constant_integer(BINARY(MIN, x, below), 0), INT64_MAX - 1);
	assert_int_equal(qnn_constant_integer(clip(below, 0, INFINITY), 0), INT64_MAX - 1);
	assert_int_equal(qnn_constant_integer(REDUCE(SUM, x, 0), 0), -8);
	EXPECT(quotient, 0, -0x1p63, -3);
	EXPECT(BINARY(LESS, below, x), 1, 0, 1);
	EXPECT(convert(x, UINT8, PLAIN), 255, 0, 249);
	EXPECT(convert(FLOATS(SHAPE(4), -2.9f, NAN, 1e30f, -1e30f), INT32, PLAIN), -2, 0, INT32_MAX,
	       INT32_MIN);
	assert_int_equal(qnn_constant_integer(convert(FLOATS(SHAPE(1), INFINITY), INT64, PLAIN), 0),
			 INT64_MAX);
}

static struct qnn_node *
quantize_ties(void)
{
	struct qnn_node *x = FLOATS(SHAPE(6), 0.25f, 0.75f, -1.25f, 100, -100, NAN);

	return qnn_build_relabel(graph, convert(x, INT8, QUANT(0.5f, 1)), NULL);
}

static void
test_ties_round_as_the_format_says(void **state)
{
	(void)state;
	EXPECT(quantize_ties(), 1, 3, -1, 127, -128, 1);
	restart(QNN_FORMAT_TFLITE, 100);
	EXPECT(quantize_ties(), 2, 3, -2, 127, -128, 1);
	EXPECT(convert(FLOATS(SHAPE(2), 2049, 0.5f), FLOAT16, PLAIN), 2048, 0.5);
}

static void
test_dequantized_weights_stay_lazy(void **state)
{
	const struct qnn_quant quant = {3, 1, (const float[]){1, 2, 4}, (const int32_t[]){0, 0, 1}};
	struct qnn_node *x =
		convert(constant(INT8, quant, SHAPE(2, 3), (const int8_t[]){1, 2, 3, 4, 5, 6}),
			FLOAT32, PLAIN);
	struct qnn_node *moved = RESHAPE(TRANSPOSE(x, 1, 0), 1, 3, 2);

	(void)state;
	EXPECT(moved, 1, 4, 4, 10, 8, 20);
	assert_null(moved->data);
	assert_int_equal(moved->quantized->quant.axis, 1);
	assert_memory_equal(qnn_constant_data(graph, moved), ((float[]){1, 4, 4, 10, 8, 20}),
			    6 * sizeof(float));

	/* Where the quantized axis is lost, the values are not. */
	EXPECT(RESHAPE(x, 6), 1, 4, 8, 4, 10, 20);
	assert_ptr_equal(RESHAPE(x, 6)->data, x->data);
}

static void
test_trees(void **state)
{
	const struct qnn_tree_node nodes[] = {
		{.nan_goes_left = true, .feature = 1, .threshold = 2, .left = 1, .right = 2},
		{.is_leaf = true, .first_weight = 0, .nb_weights = 2},
		{.is_leaf = true, .first_weight = 2, .nb_weights = 1},
	};
	const struct qnn_tree_weight weights[] = {{0, -1}, {1, -2}, {0, -4}};
	struct qnn_forest forest = {
		.aggregate = QNN_REDUCE_SUM,
		.nb_targets = 2,
		.nb_trees = 2,
		.nb_nodes = 3,
		.nb_weights = 3,
		.roots = (const uint32_t[]){0, 2},
		.nodes = nodes,
		.weights = weights,
	};
	struct qnn_node *x = FLOATS(SHAPE(3, 2), 9, 2, 0, 2.5f, 9, NAN);

	(void)state;
	EXPECT(ADD(TREES, QNN_INPUTS(x), .forest = &forest), -5, -2, -8, 0, -5, -2);
	forest.aggregate = QNN_REDUCE_MAX;
	EXPECT(ADD(TREES, QNN_INPUTS(x), .forest = &forest), -1, -2, -4, 0, -1, -2);
	forest.aggregate = QNN_REDUCE_MIN;
	EXPECT(ADD(TREES, QNN_INPUTS(x), .forest = &forest), -4, -2, -4, 0, -4, -2);
}

static void
test_precise_saturates_but_does_not_round(void **state)
{
	struct qnn_node *x = convert(input(SHAPE(3)), INT8, QUANT(1, -128));

	(void)state;
	qnn_graph_mark_output(graph, convert(x, FLOAT32, PLAIN), "real");
	qnn_graph_mark_output(graph, x, "stored");

	struct qnn_batch *batch = batch_create(1);

	memcpy((void *)batch->inputs[0][0], (const float[]){1.25f, -3, 300}, 3 * sizeof(float));
	assert_int_equal(run_precise(batch), 0);
	assert_memory_equal(batch->outputs[0][0], ((float[]){1.25f, 0, 255}), 3 * sizeof(float));
	assert_memory_equal(batch->outputs[1][0], ((int8_t[]){-127, -128, 127}), 3);
	batch_free(batch);
}

static void
test_bad_index_fails_its_sample(void **state)
{
	const int64_t indices[] = {2, 3, -1, INT64_MIN};

	(void)state;
	for (int is_onnx = 0; is_onnx < 2; is_onnx++) {
		restart(is_onnx ? QNN_FORMAT_ONNX : QNN_FORMAT_TFLITE, 100);
		qnn_graph_mark_output(graph,
				      ADD(GATHER, QNN_INPUTS(counting(SHAPE(3)),
							     typed_input(INT64, PLAIN, SHAPE(1)))),
				      "y");

		struct qnn_batch *batch = batch_create(QNN_DIM(indices));

		for (size_t i = 0; i < QNN_DIM(indices); i++)
			memcpy((void *)batch->inputs[0][i], &indices[i], sizeof(indices[i]));
		assert_int_equal(run_precise(batch), is_onnx ? 0xa : 0xe);
		assert_true(output_at(batch, 0, 0, 0) == 3);
		batch_free(batch);
	}
}

static void
test_precise_reuses_scratch(void **state)
{
	struct qnn_node *x = input(SHAPE(1024)), *sum = x;
	struct qnn_arena arena = {0};

	(void)state;
	for (int i = 0; i < 100; i++)
		sum = BINARY(ADD, x, BINARY(MAX, sum, sum));
	qnn_graph_mark_output(graph, sum, "sum");

	struct qnn_batch *batch = batch_create(1);

	*(float *)batch->inputs[0][0] = 2;
	run_precise(batch);
	assert_true(output_at(batch, 0, 0, 0) == 202);
	assert_in_range(qnn_precise_scratch_size(qnn_precise_create(graph, &arena)), 1,
			4 * 1024 * sizeof(double));
	qnn_arena_free(&arena);
	batch_free(batch);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_products),
		GRAPH_TEST(test_windows),
		GRAPH_TEST(test_division_and_rounding),
		GRAPH_TEST(test_choosing_and_ranking),
		GRAPH_TEST(test_running_sums_and_norms),
		GRAPH_TEST(test_rows),
		GRAPH_TEST(test_elements),
		GRAPH_TEST(test_moves),
		GRAPH_TEST(test_integers_are_exact),
		GRAPH_TEST(test_ties_round_as_the_format_says),
		GRAPH_TEST(test_dequantized_weights_stay_lazy),
		GRAPH_TEST(test_trees),
		GRAPH_TEST(test_precise_saturates_but_does_not_round),
		GRAPH_TEST(test_bad_index_fails_its_sample),
		GRAPH_TEST(test_precise_reuses_scratch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
