/* SPDX-License-Identifier: BSD-3-Clause */

/* What qnn_graph_add() refuses, how it says so, and the limits. */

#include <errno.h>
#include <math.h>
#include <string.h>

#include "graph/compose_math.h"
#include "harness.h"

static const struct qnn_window unit = {1, 1, 1, 0, 0};

#define REFUSES(status, text, build) \
	do { \
		(void)(build); \
		check_refusal(status, text); \
	} while (0)

static void
check_refusal(int status, const char *text)
{
	if (strstr(graph->error->text, text) == NULL)
		fail_msg("'%s' lacks '%s'", graph->error->text, text);
	assert_int_equal(graph->status, -status);
	restart(QNN_FORMAT_ONNX, 100);
}

static struct qnn_node *
zeros(struct qnn_shape shape)
{
	return constant(FLOAT32, PLAIN, shape, NULL);
}

static void
assert_shape(const struct qnn_node *node, struct qnn_shape shape)
{
	assert_built();
	assert_int_equal(node->shape.rank, shape.rank);
	assert_memory_equal(node->shape.dim, shape.dim, shape.rank * sizeof(shape.dim[0]));
}

static void
test_logic_is_checked(void **state)
{
	(void)state;
	REFUSES(EINVAL, "not a boolean",
		qnn_build_where(graph, input(SHAPE(2)), zeros(SHAPE(2)), zeros(SHAPE(2))));
	REFUSES(EINVAL, "differ in type",
		qnn_build_where(graph, typed_input(UINT8, PLAIN, SHAPE(2)), zeros(SHAPE(2)),
				INT64S(SHAPE(1), 0)));
	REFUSES(EINVAL, "do not broadcast",
		qnn_build_where(graph, typed_input(UINT8, PLAIN, SHAPE(3)), zeros(SHAPE(2)),
				zeros(SHAPE(1))));
	REFUSES(EINVAL, "no top 4", qnn_build_top_k(graph, input(SHAPE(3)), 4, false, INT32, NULL));
	REFUSES(EINVAL, "no top -1",
		qnn_build_top_k(graph, input(SHAPE(3)), -1, false, INT32, NULL));
	REFUSES(EINVAL, "no axis 1", qnn_build_cumsum(graph, input(SHAPE(3)), 1, false, false));
	REFUSES(EINVAL, "epsilon", qnn_build_normalize(graph, input(SHAPE(3)), QNN_NORM_RMS, NAN));
	REFUSES(EINVAL, "plain int32", BINARY(FIXED_MULTIPLY, input(SHAPE(3)), zeros(SHAPE(3))));
}

static void
test_arena_gives_aligned_zeros(void **state)
{
	struct qnn_arena arena = {0};
	size_t total = 0;

	(void)state;
	for (size_t i = 0; i < 500; i++) {
		size_t size = random_below(i % 50 == 0 ? 300000 : 200);
		char *bytes = qnn_arena_alloc(&arena, size);

		assert_int_equal((uintptr_t)bytes % (size >= QNN_ALIGN ? QNN_ALIGN : 16), 0);
		assert_true(size == 0 ||
			    (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0));
		memset(bytes, 1, size);
		total += size;
	}
	assert_in_range(arena.size, total, total + total / 2);
	assert_null(qnn_arena_alloc(&arena, SIZE_MAX - 8));
	qnn_arena_free(&arena);
}

static void
test_shapes(void **state)
{
	struct qnn_node *x = input(SHAPE(2, 11, 9, 6));
	struct qnn_window y_window = {3, 2, 2, 1, 0}, x_window = {4, 3, 1, 0, 0};

	(void)state;
	qnn_window_pad_same(&x_window, 9, false);
	assert_true(x_window.pad_before == 0 && x_window.pad_after == 1);
	assert_shape(ADD(CONV, QNN_INPUTS(x, zeros(SHAPE(4, 3, 4, 3))),
			 .conv = {.y = y_window, .x = x_window, .groups = 2}),
		     SHAPE(2, 4, 3, 4));
	qnn_window_pad_same(&x_window, 9, true);
	assert_true(x_window.pad_before == 1 && x_window.pad_after == 0);
	assert_shape(ADD(DENSE, QNN_INPUTS(x, zeros(SHAPE(5, 6)))), SHAPE(2, 11, 9, 5));
	assert_shape(ADD(MATMUL, QNN_INPUTS(input(SHAPE(3, 1, 2, 9)), input(SHAPE(1, 4, 9, 5)))),
		     SHAPE(3, 4, 2, 5));
	assert_shape(BINARY(ADD, input(SHAPE(3, 1)), input(SHAPE(2, 1, 5))), SHAPE(2, 3, 5));
	assert_shape(ADD(GATHER, QNN_INPUTS(x, typed_input(INT32, PLAIN, SHAPE(7, 3))), .axis = 1),
		     SHAPE(2, 7, 3, 9, 6));
	assert_shape(qnn_build_reshape_dims(graph, x, (const int64_t[]){3, -1}, 2), SHAPE(3, 396));
	assert_shape(qnn_build_reduce(graph, QNN_REDUCE_SUM, x, 0x5, false, 0, NULL), SHAPE(11, 6));
	assert_shape(qnn_build_reduce(graph, QNN_REDUCE_SUM, x, 0x6, true, 0, NULL),
		     SHAPE(2, 1, 1, 6));
	assert_ptr_equal(RESHAPE(RESHAPE(x, 22, 54), 2, 11, 9, 6), x);
}

static void
test_operands_must_fit(void **state)
{
	(void)state;
	REFUSES(EINVAL, "[5, 3] do not fit an input of shape [1, 4]",
		ADD(DENSE, QNN_INPUTS(input(SHAPE(1, 4)), zeros(SHAPE(5, 3)))));
	REFUSES(EINVAL, "bias of shape [4] does not fit 5",
		ADD(DENSE, QNN_INPUTS(input(SHAPE(4)), zeros(SHAPE(5, 4)), zeros(SHAPE(4)))));
	REFUSES(ENOTSUP, "must be constant",
		ADD(DENSE, QNN_INPUTS(input(SHAPE(4)), input(SHAPE(5, 4)))));
	REFUSES(EINVAL, "operand 1 is missing", ADD(DENSE, QNN_INPUTS(input(SHAPE(4)), NULL)));
	REFUSES(EINVAL, "1 is the wrong number", ADD(BINARY, QNN_INPUTS(input(SHAPE(4)))));
	REFUSES(EINVAL, "[2, 3] and [2] do not broadcast",
		BINARY(ADD, input(SHAPE(2, 3)), input(SHAPE(2))));
	REFUSES(EINVAL, "float32 and int32 do not match",
		BINARY(ADD, input(SHAPE(2)), typed_input(INT32, PLAIN, SHAPE(2))));
	REFUSES(EINVAL, "shape [2, 3] does not fit",
		ADD(SCALE, QNN_INPUTS(input(SHAPE(3)), input(SHAPE(2, 3)))));
	REFUSES(EINVAL, "cannot be multiplied",
		ADD(MATMUL, QNN_INPUTS(input(SHAPE(2, 3)), input(SHAPE(2, 3)))));
	REFUSES(EINVAL, "axis 0 twice", TRANSPOSE(input(SHAPE(2, 3)), 0, 0));
	REFUSES(EINVAL, "no axis 2", TRANSPOSE(input(SHAPE(2, 3)), 0, 2));
	REFUSES(EINVAL, "[2, 3] cannot become [7]", RESHAPE(input(SHAPE(2, 3)), 7));
	REFUSES(EINVAL, "dimension of -1",
		qnn_build_reshape_dims(graph, input(SHAPE(4)), (const int64_t[]){-1, -1}, 2));
	REFUSES(EINVAL, "from 2 to 4", qnn_build_slice(graph, input(SHAPE(4)), 0, 2, 3));
	REFUSES(EINVAL, "from 1 to -1",
		ADD(SLICE, QNN_INPUTS(input(SHAPE(4))), .shape = SHAPE(2), .slice = {{1}, {-2}}));
	REFUSES(ENOTSUP, "[0] is empty", qnn_build_slice(graph, input(SHAPE(4)), 0, 2, 0));
	REFUSES(EINVAL, "cannot be joined",
		ADD(CONCAT, QNN_INPUTS(input(SHAPE(2, 3)), input(SHAPE(2, 4)))));
	REFUSES(EINVAL, "index -5 is outside a dimension of 4",
		ADD(GATHER, QNN_INPUTS(input(SHAPE(4)), INT64S(SHAPE(2), -4, -5))));
	REFUSES(EINVAL, "axis -3 is outside", qnn_build_axis(graph, -3, 2));
}

static struct qnn_node *
pool(struct qnn_window x_window)
{
	return ADD(POOL, QNN_INPUTS(input(SHAPE(1, 1, 5, 2))), .pool = {.y = unit, .x = x_window});
}

static void
test_windows(void **state)
{
	(void)state;
	REFUSES(EINVAL, "stride 0", pool((struct qnn_window){2, 0, 1, 0, 0}));
	REFUSES(EINVAL, "window of 7 does not fit a padded length of 6",
		pool((struct qnn_window){3, 1, 3, 1, 0}));
	REFUSES(ENOTSUP, "with no input", pool((struct qnn_window){2, 1, 1, 2, 0}));
	REFUSES(ENOTSUP, "with no input", pool((struct qnn_window){2, 1, 1, 0, 2}));
	REFUSES(ENOTSUP, "with no input", pool((struct qnn_window){2, 1, 6, 1, 1}));
	REFUSES(ENOTSUP, "dimension of 8589934595",
		pool((struct qnn_window){2, 1, 1, UINT32_MAX, UINT32_MAX}));
	REFUSES(EINVAL, "in 2 groups do not fit 6 channels",
		ADD(CONV, QNN_INPUTS(input(SHAPE(1, 1, 1, 6)), zeros(SHAPE(3, 1, 1, 3))),
		    .conv = {.y = unit, .x = unit, .groups = 2}));
}

static void
test_quantization(void **state)
{
	const struct qnn_quant two = {2, 1, (const float[]){1, 2}, NULL};

	(void)state;
	REFUSES(EINVAL, "scale 0 ", typed_input(INT8, QUANT(0, 0), SHAPE(1)));
	REFUSES(EINVAL, "scale -1 ", typed_input(INT8, QUANT(-1, 0), SHAPE(1)));
	REFUSES(EINVAL, "scale inf ", typed_input(INT8, QUANT(INFINITY, 0), SHAPE(1)));
	REFUSES(EINVAL, "scale nan ", typed_input(INT8, QUANT(NAN, 0), SHAPE(1)));
	REFUSES(EINVAL, "zero point 128 is outside the range of int8",
		typed_input(INT8, QUANT(1, 128), SHAPE(1)));
	REFUSES(ENOTSUP, "float32 cannot be quantized",
		typed_input(FLOAT32, QUANT(1, 0), SHAPE(1)));
	REFUSES(EINVAL, "2 scales do not fit axis 1 of shape [2, 3]",
		constant(INT8, two, SHAPE(2, 3), NULL));
	REFUSES(ENOTSUP, "has 2 scales", typed_input(INT8, two, SHAPE(3, 2)));
	REFUSES(ENOTSUP, "is lost in shape [6]",
		RESHAPE(constant(INT8, two, SHAPE(3, 2), NULL), 6));
	REFUSES(ENOTSUP, "multiplier of 2.14748e+09",
		convert(typed_input(INT8, QUANT(2, 0), SHAPE(1)), INT8, QUANT(0x1p-30f, 0)));
	REFUSES(EINVAL, "differs from the result",
		ADD(CONCAT, QNN_INPUTS(typed_input(INT8, QUANT(1, 0), SHAPE(1)),
				       typed_input(INT8, QUANT(1, 1), SHAPE(1)))));
	REFUSES(EINVAL, "from 6 to 0 is empty", clip(input(SHAPE(1)), 6, 0));
	REFUSES(EINVAL, "from nan to 0 is empty", clip(input(SHAPE(1)), NAN, 0));
	assert_non_null(constant(INT8, QUANT(0, 0), SHAPE(1), NULL));
}

/* A chain of branches with one leaf at its end. */
static struct qnn_node *
chain(uint32_t depth, struct qnn_tree_node first, struct qnn_tree_weight weight)
{
	struct qnn_tree_node *nodes = qnn_graph_alloc(graph, depth + 1, sizeof(*nodes));
	struct qnn_forest forest = {
		.aggregate = QNN_REDUCE_SUM,
		.nb_targets = 2,
		.nb_trees = 1,
		.nb_nodes = depth + 1,
		.nb_weights = 1,
		.roots = &(const uint32_t){0},
		.nodes = nodes,
		.weights = &weight,
	};

	for (uint32_t i = 0; i < depth; i++)
		nodes[i].left = nodes[i].right = i + 1;
	nodes[0] = first;
	nodes[depth] = (struct qnn_tree_node){.is_leaf = true, .nb_weights = 1};
	return ADD(TREES, QNN_INPUTS(input(SHAPE(1, 3))), .forest = &forest);
}

static void
test_forests(void **state)
{
	const struct qnn_tree_node good = {.left = 1, .right = 1};
	const struct qnn_tree_weight weight = {1, 1};

	(void)state;
	REFUSES(EINVAL, "children 1 and 0", chain(2, (struct qnn_tree_node){.left = 1}, weight));
	REFUSES(EINVAL, "children 3 and 1",
		chain(2, (struct qnn_tree_node){.left = 3, .right = 1}, weight));
	REFUSES(EINVAL, "feature 3 of 3", chain(2, (struct qnn_tree_node){.feature = 3}, weight));
	REFUSES(EINVAL, "2 weights from index 4294967295",
		chain(2,
		      (struct qnn_tree_node){
			      .is_leaf = true, .first_weight = UINT32_MAX, .nb_weights = 2},
		      weight));
	REFUSES(EINVAL, "target 2 of 2", chain(2, good, (struct qnn_tree_weight){2, 1}));
	REFUSES(ENOTSUP, "deeper than", chain(QNN_MAX_TREE_DEPTH + 1, good, weight));
	assert_shape(chain(QNN_MAX_TREE_DEPTH, good, weight), SHAPE(1, 2));
}

static void
repeat(struct qnn_node *x, struct qnn_node *weights, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		x = weights != NULL ? ADD(DENSE, QNN_INPUTS(x, weights)) : clip(x, 0, 1);
}

static void
test_limits(void **state)
{
	(void)state;
	REFUSES(ENOTSUP, "rank 9", input((struct qnn_shape){.rank = 9}));
	REFUSES(ENOTSUP, "[65536, 65536, 65536, 65536] is past",
		input(SHAPE(65536, 65536, 65536, 65536)));
	REFUSES(ENOTSUP, "is past the limit",
		ADD(CONSTANT, .type = INT8, .shape = SHAPE(0, 65536, 65536)));
	REFUSES(ENOTSUP, "is past the limit",
		BINARY(ADD, input(SHAPE(65536, 1)), input(SHAPE(65536))));
	REFUSES(ENOTSUP, "operations, past the limit", repeat(input(SHAPE(1 << 27)), NULL, 100));
	REFUSES(ENOTSUP, "weights, past the limit for a file of 100 bytes",
		repeat(input(SHAPE(256)), zeros(SHAPE(256, 256)), 300));
	REFUSES(ENOTSUP, "past the limit for a file of 100 bytes",
		ADD(SLICE, QNN_INPUTS(zeros(SHAPE(1))), .shape = SHAPE(1 << 27)));
	REFUSES(ENOTSUP, "past the limit for a file of 100 bytes",
		ADD(MATMUL, QNN_INPUTS(zeros(SHAPE(512, 512)), zeros(SHAPE(512, 512)))));
	REFUSES(ENOTSUP, "past the limit", qnn_graph_alloc(graph, SIZE_MAX / 2, 4));
	restart(QNN_FORMAT_ONNX, 1 << 20);
	REFUSES(ENOTSUP, "more than 200000 nodes", repeat(input(SHAPE(1)), NULL, QNN_MAX_NODES));
	for (int i = 0; i < QNN_MAX_IO; i++)
		input(SHAPE(1));
	assert_built();
	REFUSES(ENOTSUP, "more than 256", input(SHAPE(1)));
}

static void
test_ports(void **state)
{
	(void)state;
	REFUSES(EINVAL, "constant or computed", qnn_graph_mark_input(graph, zeros(SHAPE(1)), "x"));
	REFUSES(EINVAL, "input 0 is listed twice",
		qnn_graph_mark_input(graph, input(SHAPE(1)), "x"));
	REFUSES(ENOTSUP, "'y' is empty", qnn_graph_mark_output(graph, zeros(SHAPE(0)), "y"));

	typed_input(INT16, QUANT(0.5f, -3), SHAPE(2, 5));
	assert_int_equal(graph->signature.inputs[0].size, 20);
	assert_int_equal(graph->signature.inputs[0].zero_point, -3);
	assert_true(graph->signature.inputs[0].scale == 0.5f);
}

static void
test_names_stay_text(void **state)
{
	char long_name[200];

	(void)state;
	memset(long_name, 'n', sizeof(long_name));
	assert_int_equal(strlen(qnn_graph_name(graph, long_name, sizeof(long_name))),
			 QNN_NAME_SIZE - 1);
	assert_string_equal(qnn_graph_name(graph, "a\"\\\n\0\xff%s", 8), "a?????%s");
	qnn_graph_mark_output(graph, input(SHAPE(1)), "y\x1b\"");
	assert_string_equal(graph->signature.outputs[0].name, "y??");

	graph->context = "layer\n%n";
	qnn_graph_fail(graph, -EINVAL, "first %s", "\x80");
	assert_null(clip(NULL, 0, 1));
	qnn_graph_fail(graph, -ENOMEM, "second");
	assert_string_equal(graph->error->text, "layer?%n: first ?");
	assert_int_equal(graph->status, -EINVAL);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_logic_is_checked),
		GRAPH_TEST(test_arena_gives_aligned_zeros),
		GRAPH_TEST(test_shapes),
		GRAPH_TEST(test_operands_must_fit),
		GRAPH_TEST(test_windows),
		GRAPH_TEST(test_quantization),
		GRAPH_TEST(test_forests),
		GRAPH_TEST(test_limits),
		GRAPH_TEST(test_ports),
		GRAPH_TEST(test_names_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
