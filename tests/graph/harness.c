/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds, describes and runs the graph under test. */

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/value.h"
#include "passes/passes.h"
#include "precise/precise.h"
#include "tflite/arithmetic.h"

#define MAX_PORTS 32 /* Of a batch, each way. */

static struct qnn_graph the_graph;
static struct qnn_error error;
static unsigned short random_state[3];

struct qnn_graph *const graph = &the_graph;

void
restart(enum qnn_format format, size_t file_size)
{
	qnn_graph_free(graph);
	qnn_graph_init(graph, file_size, &error);
	graph->signature.format = format;
	if (format == QNN_FORMAT_TFLITE)
		qnn_tflite_use_arithmetic(graph);
}

int
graph_set_up(void **state)
{
	(void)state;
	seed_random(1);
	restart(QNN_FORMAT_ONNX, 100);
	return 0;
}

int
graph_tear_down(void **state)
{
	(void)state;
	qnn_graph_free(graph);
	return 0;
}

void
seed_random(uint64_t seed)
{
	/* Neighbouring seeds must not give related first numbers. */
	seed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
	seed ^= seed >> 29;
	memcpy(random_state, &seed, sizeof(random_state));
}

double
random_between(double min, double max)
{
	return min + erand48(random_state) * (max - min);
}

uint32_t
random_below(uint32_t end)
{
	return (uint32_t)random_between(0, end);
}

struct qnn_node *
typed_input(enum qdev_io_type type, struct qnn_quant quant, struct qnn_shape shape)
{
	struct qnn_node *x = ADD(INPUT, .type = type, .quant = quant, .shape = shape);

	qnn_graph_mark_input(graph, x, "x");
	return x;
}

struct qnn_node *
input(struct qnn_shape shape)
{
	return typed_input(FLOAT32, PLAIN, shape);
}

struct qnn_node *
constant(enum qdev_io_type type, struct qnn_quant quant, struct qnn_shape shape, const void *data)
{
	size_t size = qnn_shape_span(&shape, 0, shape.rank) * qdev_io_type_size(type);
	void *copy = qnn_graph_alloc(graph, size, 1);

	if (copy != NULL && data != NULL)
		memcpy(copy, data, size);
	return ADD(CONSTANT, .type = type, .quant = quant, .shape = shape, .data = copy);
}

struct qnn_node *
random_floats(struct qnn_shape shape, double min, double max)
{
	size_t count = qnn_shape_span(&shape, 0, shape.rank);
	float *data = qnn_graph_alloc(graph, count, sizeof(*data));

	for (size_t i = 0; data != NULL && i < count; i++)
		data[i] = (float)random_between(min, max);
	return qnn_build_constant(graph, FLOAT32, &shape, data);
}

struct qnn_node *
convert(struct qnn_node *x, enum qdev_io_type type, struct qnn_quant quant)
{
	return qnn_build_convert(graph, x, type, &quant);
}

struct qnn_node *
clip(struct qnn_node *x, float min, float max)
{
	return ADD(UNARY, QNN_INPUTS(x), .range = RANGE(min, max));
}

void
assert_built(void)
{
	if (graph->status != 0)
		fail_msg("%s", error.text);
}

const char *
describe(void)
{
	static const char *const names[QNN_OP_COUNT] = {
		[QNN_OP_DENSE] = "dense",	  [QNN_OP_CONV] = "conv",
		[QNN_OP_MATMUL] = "matmul",	  [QNN_OP_POOL] = "pool",
		[QNN_OP_REDUCE] = "reduce",	  [QNN_OP_SOFTMAX] = "softmax",
		[QNN_OP_NORMALIZE] = "normalize", [QNN_OP_TOP_K] = "top_k",
		[QNN_OP_CUMSUM] = "cumsum",	  [QNN_OP_SELECT] = "select",
		[QNN_OP_UNARY] = "unary",	  [QNN_OP_BINARY] = "binary",
		[QNN_OP_SCALE] = "scale",	  [QNN_OP_CONVERT] = "convert",
		[QNN_OP_TRANSPOSE] = "transpose", [QNN_OP_SLICE] = "slice",
		[QNN_OP_CONCAT] = "concat",	  [QNN_OP_PAD] = "pad",
		[QNN_OP_GATHER] = "gather",	  [QNN_OP_SCATTER] = "scatter",
		[QNN_OP_RESHAPE] = "reshape",	  [QNN_OP_TREES] = "trees",
		[QNN_OP_ITEM] = "item",		  [QNN_OP_CARRY] = "carry",
		[QNN_OP_SCAN] = "scan",		  [QNN_OP_RESULT] = "result",
		[QNN_OP_COUPLE] = "couple",
	};
	static char text[4096];
	size_t length = 0;

	text[1] = '\0';
	for (uint32_t id = 0; id < graph->nb_nodes && length < sizeof(text); id++) {
		const struct qnn_node *node = graph->nodes[id];
		bool is_float = node->type == FLOAT32;

		if (node->nb_inputs > 0)
			length += snprintf(text + length, sizeof(text) - length, " %s%s%s%s",
					   names[node->op], is_float ? "" : ":",
					   is_float ? "" : qdev_io_type_name(node->type),
					   node->range.is_set ? "+range" : "");
	}
	return text + 1;
}

static void
assert_lowered_int8(const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];

	assert_int_equal(x->quant.count, 1);
	if (qnn_node_is_integer(node) && !qnn_node_finds_index(node)) {
		assert_true(node->type == INT32 && x->quant.scale[0] == 1 &&
			    (qnn_is_layer(node) || node->op == QNN_OP_MATMUL));
	} else if (!qnn_node_finds_index(node)) {
		assert_int_equal(node->type, INT8);
		assert_int_equal(node->quant.count, 1);
	}
	switch (node->op) {
	case QNN_OP_DENSE:
	case QNN_OP_CONV:
		assert_int_equal(node->inputs[1]->type, INT8);
		assert_true(node->inputs[1]->quant.count == 1 || node->inputs[1]->quant.axis == 0);
		assert_true(node->nb_inputs == 2 || node->inputs[2]->type == INT32);
		break;
	case QNN_OP_MATMUL:
	case QNN_OP_BINARY:
		assert_true(node->inputs[1]->type == INT8 && node->inputs[1]->quant.count == 1);
		assert_true(node->op == QNN_OP_MATMUL || node->binary != QNN_BINARY_DIV);
		break;
	case QNN_OP_POOL:
		assert_true(qnn_node_same_format(node, x));
		break;
	case QNN_OP_SOFTMAX:
		assert_true(!node->softmax.is_log &&
			    qnn_quant_equal(&node->quant, &QUANT(0x1p-8f, -128)));
		break;
	default:
		assert_true(node->op == QNN_OP_UNARY || node->op == QNN_OP_REDUCE);
	}
}

static void
assert_lowered_arithmetic(const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];

	if (node->op == QNN_OP_CONV && node->conv.groups > 1)
		assert_true(node->conv.groups == x->shape.dim[3] &&
			    node->conv.groups == node->shape.dim[3]);
	if (x->type == INT8 && qnn_node_is_quantized(x)) {
		assert_lowered_int8(node);
		return;
	}
	if (x->type != FLOAT32 && x->type != FLOAT64) {
		assert_true(x->type == INT8 || x->type == UINT8 || x->type == INT32 ||
			    x->type == INT64);
		assert_true(qnn_node_is_integer(x) && !node->range.is_set &&
			    node->op != QNN_OP_UNARY);
	}
	if (x->type != FLOAT32)
		assert_true(node->op == QNN_OP_UNARY || node->op == QNN_OP_BINARY ||
			    node->op == QNN_OP_REDUCE || node->op == QNN_OP_CUMSUM ||
			    node->op == QNN_OP_TOP_K || node->op == QNN_OP_MATMUL);
	for (uint32_t i = 1; i < node->nb_inputs; i++)
		assert_true(qnn_node_same_format(node->inputs[i], x));
	assert_true(qnn_node_is_comparison(node) || qnn_node_finds_index(node) ||
		    qnn_node_same_format(node, x));
}

void
assert_lowered(void)
{
	assert_built();
	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		const struct qnn_node *node = graph->nodes[id];

		assert_int_equal(node->id, id);
		for (uint32_t i = 0; i < node->nb_inputs; i++)
			assert_true(node->inputs[i]->id < id &&
				    graph->nodes[node->inputs[i]->id] == node->inputs[i]);
		if (qnn_node_is_constant(node))
			assert_non_null(node->data);
		else if (node->op == QNN_OP_CONVERT || node->op == QNN_OP_SELECT ||
			 qnn_node_moves_data(node))
			assert_true(node->op == QNN_OP_RESHAPE ||
				    (node->quant.count <= 1 && node->inputs[0]->quant.count <= 1));
		else if (node->op != QNN_OP_INPUT && !qnn_node_shapes_loop(node))
			assert_lowered_arithmetic(node);
	}
}

struct qnn_batch *
batch_create(uint32_t nb_samples)
{
	struct qnn_batch *batch = calloc(1, sizeof(*batch));

	assert_built();
	assert_true(QNN_MAX(graph->signature.nb_inputs, graph->signature.nb_outputs) <= MAX_PORTS);
	batch->nb_samples = nb_samples;
	batch->inputs = calloc(MAX_PORTS, sizeof(*batch->inputs));
	batch->outputs = calloc(MAX_PORTS, sizeof(*batch->outputs));
	for (uint32_t sample = 0; sample < nb_samples; sample++) {
		for (uint32_t i = 0; i < graph->signature.nb_inputs; i++)
			batch->inputs[i][sample] = calloc(1, graph->signature.inputs[i].size);
		for (uint32_t i = 0; i < graph->signature.nb_outputs; i++)
			batch->outputs[i][sample] = calloc(1, graph->signature.outputs[i].size);
	}
	return batch;
}

void
batch_free(struct qnn_batch *batch)
{
	for (uint32_t i = 0; i < MAX_PORTS; i++) {
		for (uint32_t sample = 0; sample < QNN_MAX_BATCH; sample++) {
			free((void *)batch->inputs[i][sample]);
			free(batch->outputs[i][sample]);
		}
	}
	free(batch->inputs);
	free(batch->outputs);
	free(batch);
}

void
batch_randomize(const struct qnn_batch *batch)
{
	for (uint32_t i = 0; i < graph->signature.nb_inputs; i++) {
		const struct qnn_node *x = graph->inputs[i];
		bool is_unsigned = qnn_node_is_integer(x) && qnn_type_limits(x->type).min == 0;

		for (size_t k = 0; k < batch->nb_samples * qnn_node_elements(x); k++) {
			union qnn_value value = {.real = random_between(-2, 2)};

			if (qnn_node_is_integer(x))
				value.integer = is_unsigned ? random_below(9) :
							      (int64_t)random_below(17) - 8;
			qnn_values_store(x, &value, k % qnn_node_elements(x), 1,
					 (void *)batch->inputs[i][k / qnn_node_elements(x)]);
		}
	}
}

uint64_t
run_precise(const struct qnn_batch *batch)
{
	struct qnn_arena arena = {0};

	qnn_passes_prune(graph);
	assert_built();

	const struct qnn_precise *precise = qnn_precise_create(graph, &arena);

	assert_built();

	size_t size = qnn_precise_scratch_size(precise);
	void *scratch = memset(qnn_arena_alloc(&arena, size), 0xff, size);
	uint64_t failed = qnn_precise_run(precise, scratch, batch);

	qnn_arena_free(&arena);
	return failed;
}

double
output_at(const struct qnn_batch *batch, uint32_t output, uint32_t sample, size_t index)
{
	union qnn_value value;

	qnn_values_load(graph->outputs[output], batch->outputs[output][sample], index, 1, &value);
	return qnn_value_real(graph->outputs[output], value);
}

bool
is_in_use(const char *algorithm)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++)
		if (graph->nodes[id]->marks.algorithm == algorithm)
			return true;
	return false;
}
