/* SPDX-License-Identifier: BSD-3-Clause */

/* What each pass leaves of a graph, and that it still computes the same. */

#include <errno.h>
#include <math.h>

#include "harness.h"
#include "passes/passes.h"

#define NB_SAMPLES 3

/* Lowers the graph with y as its output, compares it with what it was, and starts another. */
static void
lowers_to(struct qnn_node *y, const char *expected)
{
	qnn_graph_mark_output(graph, y, "y");

	struct qnn_batch *before = batch_create(NB_SAMPLES), *after = batch_create(NB_SAMPLES);
	/* Rounding a bias to int32 may move a result a little, and so across a tie. */
	double tolerance = qnn_node_is_quantized(y) ? 1.001 * y->quant.scale[0] : 1e-3;

	seed_random(1);
	batch_randomize(before);
	seed_random(1);
	batch_randomize(after);
	run_precise(before);
	qnn_passes_lower(graph);
	assert_lowered();
	assert_string_equal(describe(), expected);
	run_precise(after);
	for (uint32_t sample = 0; sample < NB_SAMPLES; sample++)
		for (size_t i = 0; i < qnn_node_elements(y); i++)
			assert_float_equal(output_at(before, 0, sample, i),
					   output_at(after, 0, sample, i), tolerance);
	batch_free(before);
	batch_free(after);
	restart(graph->signature.format, 100);
}

static struct qnn_node *
values(struct qnn_shape shape)
{
	return random_floats(shape, -0.5, 0.5);
}

static struct qnn_node *
factors(struct qnn_shape shape)
{
	return random_floats(shape, 0.5, 1.5);
}

static struct qnn_node *
relu(struct qnn_node *x)
{
	return clip(x, 0, INFINITY);
}

static struct qnn_node *
dense(struct qnn_node *x, uint32_t width)
{
	return ADD(DENSE, QNN_INPUTS(x, values(SHAPE(width, x->shape.dim[x->shape.rank - 1]))));
}

static struct qnn_node *
conv_with(struct qnn_node *x, struct qnn_node *weights, uint32_t pad)
{
	return ADD(CONV, QNN_INPUTS(x, weights),
		   .conv = {.y = {weights->shape.dim[1], 1, 1, pad, pad},
			    .x = {weights->shape.dim[2], 1, 1, pad, pad},
			    .groups = x->shape.dim[3] / weights->shape.dim[3]});
}

/* As the ONNX reader writes it. */
static struct qnn_node *
nchw_conv(struct qnn_node *x, uint32_t width, uint32_t pad)
{
	struct qnn_node *weights = values(SHAPE(width, 3, 3, x->shape.dim[1]));

	return TRANSPOSE(conv_with(TRANSPOSE(x, 0, 2, 3, 1), weights, pad), 0, 3, 1, 2);
}

static struct qnn_node *
conv_1d(struct qnn_node *x, uint32_t width)
{
	x = TRANSPOSE(RESHAPE(x, 1, x->shape.dim[1], 1, x->shape.dim[2]), 0, 2, 3, 1);
	x = TRANSPOSE(conv_with(x, values(SHAPE(width, 1, 3, x->shape.dim[3])), 0), 0, 3, 1, 2);
	return RESHAPE(x, 1, width, x->shape.dim[3]);
}

static struct qnn_node *
pool(struct qnn_node *x, enum qnn_pool kind, uint32_t size)
{
	const struct qnn_window window = {size, size, 1, 0, 0};

	return ADD(POOL, QNN_INPUTS(x), .pool = {.y = window, .x = window, .kind = kind});
}

static struct qnn_node *
pad_image(struct qnn_node *x, uint32_t axis, float fill)
{
	struct qnn_node node = {.op = QNN_OP_PAD, QNN_INPUTS(x, qnn_build_scalar(graph, fill))};

	node.pad.before[axis] = 1;
	node.pad.after[axis + 1] = 2;
	return qnn_graph_add(graph, &node);
}

static struct qnn_node *
real(struct qnn_node *x)
{
	return convert(x, FLOAT32, PLAIN);
}

static struct qnn_node *
int8(struct qnn_node *x, float scale)
{
	return convert(x, INT8, QUANT(scale, 3));
}

static struct qnn_node *
int8_input(struct qnn_shape shape)
{
	return typed_input(INT8, QUANT(0.02f, -5), shape);
}

static void
test_prune_keeps_inputs(void **state)
{
	struct qnn_node *x = input(SHAPE(2));

	(void)state;
	relu(input(SHAPE(2)));
	qnn_graph_mark_output(graph, qnn_build_unary(graph, QNN_UNARY_EXP, x), "y");
	dense(x, 3);
	assert_int_equal(qnn_passes_prune(graph), 0);
	assert_int_equal(graph->nb_nodes, 3);
	assert_string_equal(describe(), "unary");
}

static void
test_types_are_legalized(void **state)
{
	const struct qnn_quant per_axis = {2, 0, (const float[]){0.1f, 0.2f},
					   (const int32_t[]){1, -1}};
	struct qnn_node *x = typed_input(FLOAT16, PLAIN, SHAPE(2, 4));

	(void)state;
	lowers_to(real(dense(RESHAPE(relu(dense(x, 3)), 6), 2)),
		  "convert dense+range reshape dense");
	lowers_to(real(convert(input(SHAPE(2)), FLOAT16, PLAIN)), "convert:float16 convert");
	lowers_to(ADD(DENSE,
		      QNN_INPUTS(input(SHAPE(4)), convert(values(SHAPE(2, 4)), INT8, per_axis))),
		  "dense");
	lowers_to(relu(typed_input(INT16, PLAIN, SHAPE(5))),
		  "convert:int32 binary:int32 convert:int16");
	x = int8_input(SHAPE(4));
	lowers_to(BINARY(LESS, x, int8(values(SHAPE(4)), 0.01f)), "convert binary:uint8");
	x = typed_input(UINT8, QUANT(0.02f, 100), SHAPE(2, 3));
	lowers_to(BINARY(ADD, TRANSPOSE(BINARY(MUL, x, x), 1, 0),
			 convert(values(SHAPE(2)), UINT8, QUANT(0.01f, 128))),
		  "convert:int8 binary:int8 binary:int8 convert:uint8 transpose:uint8");
}

static void
test_integers_stay_exact_or_are_refused(void **state)
{
	struct qnn_node *x = typed_input(QDEV_IO_TYPE_UINT64, PLAIN, SHAPE(4));

	(void)state;
	lowers_to(BINARY(MUL, x, x), "convert:int64 convert:int64 binary:int64 convert:uint64");
	x = typed_input(QDEV_IO_TYPE_UINT64, PLAIN, SHAPE(4));
	qnn_graph_mark_output(graph, BINARY(LESS, x, x), "y");
	assert_int_equal(qnn_passes_lower(graph), -ENOTSUP);

	/* Float32 would round the sum of 259 products of 255 by 255, so it stays an integer. */
	restart(QNN_FORMAT_ONNX, 100);
	x = typed_input(UINT8, PLAIN, SHAPE(259));
	lowers_to(ADD(DENSE, QNN_INPUTS(x, constant(UINT8, PLAIN, SHAPE(1, 259), NULL)),
		      .type = INT32),
		  "reshape:uint8 convert:int8 dense:int32");
}

static void
test_transposes_cancel(void **state)
{
	struct qnn_node *x = relu(nchw_conv(input(SHAPE(1, 1, 6, 5)), 3, 1)), *y;

	(void)state;
	y = relu(BINARY(ADD, nchw_conv(x, 3, 1), x));
	y = ADD(CONCAT, QNN_INPUTS(qnn_build_slice(graph, y, 1, 1, 2), x), .axis = 1);
	y = nchw_conv(pad_image(y, 2, 1), 4, 0);
	lowers_to(qnn_build_reduce(graph, QNN_REDUCE_MEAN, y, 0xc, false, 0, NULL),
		  "reshape conv+range conv binary+range slice concat pad conv reshape reduce "
		  "reshape");

	x = relu(conv_1d(relu(conv_1d(input(SHAPE(1, 1, 9)), 3)), 4));
	lowers_to(dense(qnn_build_unary(graph, QNN_UNARY_TANH, RESHAPE(x, 1, 20)), 2),
		  "reshape conv+range conv+range unary reshape dense");
	lowers_to(dense(RESHAPE(TRANSPOSE(input(SHAPE(2, 3, 4)), 0, 2, 1), 2, 12), 2),
		  "reshape dense");
	lowers_to(dense(RESHAPE(TRANSPOSE(input(SHAPE(2, 3, 4)), 2, 0, 1), 2, 12), 2),
		  "transpose reshape dense");
	lowers_to(TRANSPOSE(TRANSPOSE(input(SHAPE(2, 3, 4)), 1, 2, 0), 1, 2, 0), "transpose");
	lowers_to(qnn_build_slice(graph, input(SHAPE(2, 3)), 1, 0, 3), "");
}

static void
test_constant_product_is_a_layer(void **state)
{
	struct qnn_node *x = input(SHAPE(2, 3, 4));

	(void)state;
	x = ADD(MATMUL, QNN_INPUTS(x, values(SHAPE(1, 4, 5))));
	lowers_to(relu(BINARY(ADD, values(SHAPE(5)), x)), "dense+range");
	lowers_to(ADD(MATMUL, QNN_INPUTS(input(SHAPE(2, 3, 4)), values(SHAPE(2, 4, 5)))), "matmul");
}

static struct qnn_node *
standardize(struct qnn_node *x, struct qnn_shape shape, double mean)
{
	x = BINARY(SUB, x, random_floats(shape, mean, mean + 1));
	return BINARY(DIV, x, factors(shape));
}

static void
test_scales_merge(void **state)
{
	struct qnn_node *x = input(SHAPE(3, 4));

	(void)state;
	x = BINARY(MUL, input(SHAPE(3, 1)), x);
	lowers_to(clip(BINARY(ADD, input(SHAPE(4)), x), 0, 6), "scale+range");
	lowers_to(BINARY(SUB, values(SHAPE(1)), standardize(input(SHAPE(3, 4)), SHAPE(4), 0)),
		  "scale");
	lowers_to(standardize(input(SHAPE(4)), SHAPE(4), 1000), "scale scale");

	/* A comparison must see the value that the model defines, to the last bit. */
	x = standardize(input(SHAPE(4)), SHAPE(4), 0);
	lowers_to(BINARY(LESS, x, values(SHAPE(4))), "scale binary binary:uint8");
}

static void
test_scales_fold_into_layers(void **state)
{
	struct qnn_node *x = nchw_conv(input(SHAPE(1, 1, 4, 4)), 3, 0);

	(void)state;
	lowers_to(relu(ADD(SCALE, QNN_INPUTS(x, values(SHAPE(3, 1, 1)), values(SHAPE(3, 1, 1))))),
		  "reshape conv+range transpose");
	x = RESHAPE(dense(input(SHAPE(4)), 6), 2, 3);
	lowers_to(BINARY(MUL, x, values(SHAPE(2, 1))), "dense reshape");
	lowers_to(BINARY(MUL, dense(input(SHAPE(2, 4)), 2), values(SHAPE(2, 1))), "dense scale");
	lowers_to(BINARY(MUL, relu(dense(input(SHAPE(4)), 2)), values(SHAPE(2))),
		  "dense+range scale");
	x = dense(input(SHAPE(4)), 2);
	lowers_to(BINARY(MAX, x, BINARY(MUL, x, values(SHAPE(2)))), "dense scale binary");

	lowers_to(dense(standardize(input(SHAPE(4)), SHAPE(4), 0), 3), "dense");
	lowers_to(dense(standardize(input(SHAPE(4)), SHAPE(4), 1000), 3), "scale dense");
	x = standardize(input(SHAPE(1, 2, 4, 4)), SHAPE(2, 1, 1), 0);
	lowers_to(nchw_conv(x, 1, 0), "transpose conv reshape");
	x = standardize(input(SHAPE(1, 2, 4, 4)), SHAPE(2, 1, 1), 0);
	lowers_to(nchw_conv(x, 1, 1), "scale transpose conv reshape");
	x = BINARY(MUL, input(SHAPE(1, 4, 4, 2)), values(SHAPE(2)));
	lowers_to(conv_with(x, values(SHAPE(2, 3, 3, 1)), 1), "conv");
}

static void
test_clips_fuse(void **state)
{
	struct qnn_node *x = conv_with(input(SHAPE(1, 4, 4, 2)), values(SHAPE(3, 1, 1, 2)), 0);

	(void)state;
	lowers_to(relu(RESHAPE(pool(x, QNN_POOL_MAX, 2), 12)), "conv+range pool reshape");
	lowers_to(relu(pool(input(SHAPE(1, 4, 4, 2)), QNN_POOL_AVERAGE, 4)), "pool+range");
	lowers_to(clip(clip(dense(input(SHAPE(4)), 9), -1, 0), 0.5f, 2), "dense+range");
	lowers_to(BINARY(MIN, relu(dense(input(SHAPE(4)), 9)), qnn_build_scalar(graph, 0.5f)),
		  "dense+range");
	x = dense(input(SHAPE(4)), 2);
	lowers_to(BINARY(SUB, relu(x), x), "dense unary+range binary");
}

static void
test_zero_padding_folds(void **state)
{
	(void)state;
	lowers_to(nchw_conv(pad_image(input(SHAPE(1, 2, 4, 5)), 2, 0), 1, 1),
		  "transpose conv reshape");
	lowers_to(nchw_conv(pad_image(input(SHAPE(1, 1, 4, 5)), 2, 0), 1, 0),
		  "reshape conv reshape");
	lowers_to(nchw_conv(pad_image(input(SHAPE(1, 2, 4, 5)), 1, 0), 1, 0),
		  "pad transpose conv reshape");
}

static void
test_groups_split(void **state)
{
	(void)state;
	lowers_to(conv_with(input(SHAPE(1, 3, 3, 4)), values(SHAPE(6, 2, 2, 2)), 0),
		  "slice conv slice conv concat");
	lowers_to(conv_with(input(SHAPE(1, 3, 3, 2)), values(SHAPE(6, 2, 2, 1)), 0),
		  "reshape slice reshape conv");
	lowers_to(conv_with(input(SHAPE(1, 3, 3, 2)), values(SHAPE(2, 2, 2, 1)), 0), "conv");
}

static struct qnn_node *
qdq_product(struct qnn_node *x)
{
	const struct qnn_quant columns = {2, 1, (const float[]){0.004f, 0.005f}, NULL};

	x = ADD(MATMUL, QNN_INPUTS(real(x), real(convert(values(SHAPE(4, 2)), INT8, columns))));
	return BINARY(ADD, x, values(SHAPE(2)));
}

static void
test_qdq_becomes_integer(void **state)
{
	struct qnn_node *x = TRANSPOSE(real(int8_input(SHAPE(1, 2, 4, 4))), 0, 2, 3, 1), *y;

	(void)state;
	x = conv_with(pad_image(x, 1, 0), real(int8(values(SHAPE(3, 2, 2, 2)), 0.005f)), 0);
	x = pool(relu(BINARY(MUL, x, factors(SHAPE(3)))), QNN_POOL_MAX, 4);
	lowers_to(int8(TRANSPOSE(x, 0, 3, 1, 2), 0.03f),
		  "transpose:int8 conv:int8+range pool:int8 reshape:int8");
	lowers_to(int8(relu(qdq_product(int8_input(SHAPE(1, 4)))), 0.03f), "dense:int8+range");
	lowers_to(qdq_product(int8_input(SHAPE(1, 4))), "convert dense");
	x = convert(input(SHAPE(1, 4)), UINT8, QUANT(0.02f, 120));
	lowers_to(real(convert(qdq_product(x), UINT8, QUANT(0.03f, 99))),
		  "convert:int8 dense:int8 convert");

	x = real(int8_input(SHAPE(1, 2, 2, 3)));
	y = real(int8(qnn_build_unary(graph, QNN_UNARY_SIGMOID, x), 0.01f));
	y = real(int8(BINARY(MUL, x, y), 0.02f));
	lowers_to(int8(pool(y, QNN_POOL_AVERAGE, 2), 0.01f),
		  "unary:int8 binary:int8 reshape:int8 reduce:int8 reshape:int8");
	x = real(int8_input(SHAPE(3)));
	y = real(typed_input(INT8, QUANT(0.03f, 3), SHAPE(2)));
	lowers_to(int8(ADD(CONCAT, QNN_INPUTS(x, y)), 0.03f), "convert:int8 concat:int8");
	x = real(int8_input(SHAPE(5)));
	lowers_to(qnn_build_reduce(graph, QNN_REDUCE_ARGMAX, x, 1, true, 0, NULL), "reduce:int64");
}

static void
test_tflite_arithmetic_is_kept(void **state)
{
	(void)state;
	restart(QNN_FORMAT_TFLITE, 100);
	lowers_to(int8(qdq_product(int8_input(SHAPE(1, 4))), 0.03f), "convert dense convert:int8");
	lowers_to(int8(real(int8_input(SHAPE(4))), 0.03f), "convert convert:int8");
	lowers_to(int8(int8(int8_input(SHAPE(4)), 0.03f), 0.05f), "convert:int8 convert:int8");

	/* The bias is used as stored, although its scale is not quite the product. */
	struct qnn_node *bias =
		constant(INT32, QUANT(0.000101f, 0), SHAPE(1), (const int32_t[]){12345});

	qnn_graph_mark_output(graph,
			      ADD(DENSE, QNN_INPUTS(int8_input(SHAPE(4)),
						    int8(values(SHAPE(1, 4)), 0.005f), bias)),
			      "y");
	assert_int_equal(qnn_passes_lower(graph), 0);
	assert_int_equal(qnn_constant_integer(graph->outputs[0]->inputs[2], 0), 12345);
}

static size_t
memory_to_lower(uint32_t nb_layers)
{
	restart(QNN_FORMAT_ONNX, 100 * (size_t)nb_layers);

	struct qnn_node *x = input(SHAPE(1, 2, 3, 3));

	for (uint32_t i = 0; i < nb_layers; i++)
		x = relu(standardize(nchw_conv(x, 2, 1), SHAPE(2, 1, 1), 0));
	qnn_graph_mark_output(graph, x, "y");
	qnn_passes_lower(graph);
	assert_built();
	assert_int_equal(graph->nb_nodes, 3 * nb_layers + 3);
	return graph->arena.size;
}

static void
test_lowering_is_linear(void **state)
{
	size_t small = memory_to_lower(200);

	(void)state;
	assert_in_range(memory_to_lower(2000), small, 11 * small);
}

static void
test_long_chain_does_not_copy_weights_each_time(void **state)
{
	struct qnn_node *x = dense(input(SHAPE(256)), 256);
	size_t weights_size = qnn_node_size(x->inputs[1]);

	(void)state;
	for (int i = 0; i < 1000; i++)
		x = BINARY(MUL, x, qnn_build_scalar(graph, i % 2 == 0 ? 3 : 0.33f));
	qnn_graph_mark_output(graph, x, "y");
	assert_int_equal(qnn_passes_lower(graph), 0);
	assert_in_range(graph->arena.size, weights_size, 30 * weights_size);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_prune_keeps_inputs),
		GRAPH_TEST(test_types_are_legalized),
		GRAPH_TEST(test_integers_stay_exact_or_are_refused),
		GRAPH_TEST(test_transposes_cancel),
		GRAPH_TEST(test_constant_product_is_a_layer),
		GRAPH_TEST(test_scales_merge),
		GRAPH_TEST(test_scales_fold_into_layers),
		GRAPH_TEST(test_clips_fuse),
		GRAPH_TEST(test_zero_padding_folds),
		GRAPH_TEST(test_groups_split),
		GRAPH_TEST(test_qdq_becomes_integer),
		GRAPH_TEST(test_tflite_arithmetic_is_kept),
		GRAPH_TEST(test_lowering_is_linear),
		GRAPH_TEST(test_long_chain_does_not_copy_weights_each_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
