/* SPDX-License-Identifier: BSD-3-Clause */

/* A graph's memory, errors, limits and list of nodes. */

#include "graph/graph.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/build.h"
#include "graph/check.h"
#include "graph/fold.h"
#include "graph/forest.h"

/* Enough to dequantize, transpose and rescale every weight, and for small made-up tensors. */
#define BUDGET_BASE (UINT64_C(1) << 26)
#define BUDGET_PER_FILE_BYTE 64

/* Each reader of a constant packs its own copy, so sharing one cannot be free. */
#define CONSTANTS_BASE (UINT64_C(1) << 24)
#define CONSTANTS_PER_FILE_BYTE 16

/* How much the passes may spend for each byte of the graph and each constant element in use. */
#define PASS_BUDGET_FACTOR 128

void
qnn_graph_init(struct qnn_graph *graph, size_t file_size, struct qnn_error *error)
{
	static const struct qnn_config defaults;

	memset(graph, 0, sizeof(*graph));
	graph->config = &defaults;
	graph->error = error;
	graph->file_size = QNN_MIN(file_size, QNN_MAX_FILE_SIZE);
	graph->budget = BUDGET_BASE + (uint64_t)graph->file_size * BUDGET_PER_FILE_BYTE;
	error->text[0] = '\0';
}

void
qnn_graph_free(struct qnn_graph *graph)
{
	qnn_arena_free(&graph->arena);
	free(graph->nodes);
	graph->nodes = NULL;
	graph->nb_nodes = 0;
	graph->max_nodes = 0;
}

void
qnn_graph_reset(struct qnn_graph *graph)
{
	const struct qnn_config *config = graph->config;

	qnn_graph_free(graph);
	qnn_graph_init(graph, graph->file_size, graph->error);
	graph->config = config;
}

static void
make_printable(char *text, size_t length, const char *also_banned)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~' || strchr(also_banned, text[i]) != NULL)
			text[i] = '?';
}

void *
qnn_graph_fail(struct qnn_graph *graph, int status, const char *format, ...)
{
	char *text = graph->error->text;
	size_t length = 0;
	va_list args;

	if (graph->status != 0)
		return NULL;
	graph->status = status;
	if (graph->context != NULL && graph->context[0] != '\0')
		length = snprintf(text, sizeof(graph->error->text), "%.200s: ", graph->context);
	va_start(args, format);
	vsnprintf(text + length, sizeof(graph->error->text) - length, format, args);
	va_end(args);
	make_printable(text, strlen(text), "");
	return NULL;
}

bool
qnn_graph_spend(struct qnn_graph *graph, uint64_t amount)
{
	if (amount > graph->budget)
		qnn_graph_fail(graph, -ENOTSUP,
			       "loading needs %" PRIu64 " more bytes or operations, "
			       "past the limit for a file of %zu bytes",
			       amount, graph->file_size);
	else
		graph->budget -= amount;
	return graph->status == 0;
}

void *
qnn_graph_alloc_in(struct qnn_graph *graph, struct qnn_arena *arena, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		bytes = SIZE_MAX;
	if (!qnn_graph_spend(graph, bytes))
		return NULL;

	void *memory = qnn_arena_alloc(arena, bytes);

	return memory != NULL ? memory : qnn_graph_fail(graph, -ENOMEM, "out of memory");
}

void *
qnn_graph_alloc(struct qnn_graph *graph, size_t count, size_t size)
{
	return qnn_graph_alloc_in(graph, &graph->arena, count, size);
}

void *
qnn_graph_copy_in(struct qnn_graph *graph, struct qnn_arena *arena, const void *source,
		  size_t count, size_t size)
{
	void *copy = qnn_graph_alloc_in(graph, arena, count, size);

	if (copy != NULL && source != NULL)
		memcpy(copy, source, count * size);
	return copy;
}

static void *
duplicate(struct qnn_graph *graph, const void *source, size_t count, size_t size)
{
	return qnn_graph_copy_in(graph, &graph->arena, source, count, size);
}

void *
qnn_graph_grow(struct qnn_graph *graph, void *array, size_t count, size_t size)
{
	if ((count & (count - 1)) != 0)
		return array;

	void *larger = qnn_graph_alloc(graph, QNN_MAX(2 * count, 1), size);

	if (larger == NULL)
		return array;
	return count > 0 ? memcpy(larger, array, count * size) : larger;
}

const char *
qnn_graph_name(struct qnn_graph *graph, const void *bytes, size_t length)
{
	char *name = qnn_graph_alloc(graph, QNN_MIN(length, QNN_NAME_SIZE - 1) + 1, 1);

	if (name == NULL)
		return "";
	length = QNN_MIN(length, QNN_NAME_SIZE - 1);
	if (length > 0)
		memcpy(name, bytes, length);
	make_printable(name, length, "\"\\");
	return name;
}

bool
qnn_shape_equal(const struct qnn_shape *a, const struct qnn_shape *b)
{
	return a->rank == b->rank && memcmp(a->dim, b->dim, a->rank * sizeof(a->dim[0])) == 0;
}

bool
qnn_quant_equal(const struct qnn_quant *a, const struct qnn_quant *b)
{
	if (a->count != b->count || (a->count > 1 && a->axis != b->axis))
		return false;
	if (a->scale == b->scale && a->zero_point == b->zero_point)
		return true;
	for (uint32_t i = 0; i < a->count; i++)
		if (a->scale[i] != b->scale[i] ||
		    (a->zero_point != NULL ? a->zero_point[i] : 0) !=
			    (b->zero_point != NULL ? b->zero_point[i] : 0))
			return false;
	return true;
}

bool
qnn_transpose_keeps_order(const struct qnn_node *node)
{
	uint32_t last = 0;

	for (uint32_t axis = 0; axis < node->shape.rank; axis++) {
		if (node->shape.dim[axis] == 1)
			continue;
		if (node->perm[axis] < last)
			return false;
		last = node->perm[axis];
	}
	return true;
}

void
qnn_graph_complete(struct qnn_graph *graph)
{
	if (graph->is_complete)
		return;
	graph->budget += PASS_BUDGET_FACTOR * (graph->arena.size + graph->constants_used);
	graph->pass_reserve = graph->budget / 2;
	graph->is_complete = true;
}

struct qnn_node *
qnn_graph_append(struct qnn_graph *graph, struct qnn_node *node)
{
	if (graph->status != 0)
		return NULL;
	if (graph->nb_nodes >= QNN_MAX_NODES && !graph->is_complete)
		return qnn_graph_fail(graph, -ENOTSUP, "the model has more than %d nodes",
				      QNN_MAX_NODES);
	if (graph->nb_nodes == graph->max_nodes) {
		uint32_t max_nodes = QNN_MAX(2 * graph->max_nodes, 64);
		struct qnn_node **nodes =
			realloc(graph->nodes, max_nodes * sizeof(struct qnn_node *));

		if (nodes == NULL)
			return qnn_graph_fail(graph, -ENOMEM, "out of memory");
		graph->nodes = nodes;
		graph->max_nodes = max_nodes;
	}
	node->id = graph->nb_nodes++;
	graph->nodes[node->id] = node;
	return node;
}

static void
count_work(struct qnn_graph *graph, const struct qnn_node *node, uint64_t work)
{
	uint64_t max_constants =
		CONSTANTS_BASE + (uint64_t)graph->file_size * CONSTANTS_PER_FILE_BYTE;

	/* The cap keeps the product from wrapping. */
	if (node->scan != NULL)
		work = QNN_MIN(work + QNN_TRIP_WORK, 2 * QNN_MAX_WORK) * qnn_node_trips(node);
	graph->work += work;
	if (graph->work > QNN_MAX_WORK)
		qnn_graph_fail(graph, -ENOTSUP,
			       "one sample takes %" PRIu64
			       " operations, past the limit of %" PRIu64,
			       graph->work, QNN_MAX_WORK);
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (qnn_node_is_constant(node->inputs[i]))
			graph->constants_used += qnn_node_elements(node->inputs[i]);
	if (graph->constants_used > max_constants)
		qnn_graph_fail(graph, -ENOTSUP,
			       "the layers use %" PRIu64 " weights, "
			       "past the limit for a file of %zu bytes",
			       graph->constants_used, graph->file_size);
}

static void
accept_from_reader(struct qnn_graph *graph, struct qnn_node *node, uint64_t work)
{
	count_work(graph, node, work);
	if (graph->fixed_point_of != NULL && graph->status == 0)
		node->arithmetic.fixed = graph->fixed_point_of(graph, node);
}

/* Replaces what the node borrows from its caller with copies. */
static void
take_ownership(struct qnn_graph *graph, struct qnn_node *node)
{
	struct qnn_quant *quant = &node->quant;

	if (node->name == NULL)
		node->name = graph->context != NULL ? graph->context : "";
	node->inputs = duplicate(graph, node->inputs, node->nb_inputs, sizeof(struct qnn_node *));
	if (node->type != QDEV_IO_TYPE_UNKNOWN && quant->count > 0) {
		quant->scale = duplicate(graph, quant->scale, quant->count, sizeof(float));
		quant->zero_point =
			duplicate(graph, quant->zero_point, quant->count, sizeof(int32_t));
	}
	if (node->op == QNN_OP_TREES)
		node->forest = duplicate(graph, node->forest, 1, sizeof(*node->forest));
}

static void
align_constant(struct qnn_graph *graph, struct qnn_node *node)
{
	size_t size = qdev_io_type_size(node->type);

	if (qnn_node_elements(node) == 0 || (uintptr_t)node->data % size != 0)
		node->data = duplicate(graph, node->data, qnn_node_elements(node), size);
	else if (node->data == NULL && node->quantized == NULL)
		qnn_graph_fail(graph, -EINVAL, "a constant has no data");
}

static bool
has_only_constant_inputs(const struct qnn_node *node)
{
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		if (!qnn_node_is_constant(node->inputs[i]))
			return false;
	return node->nb_inputs > 0;
}

static void
scale_plain_bias(struct qnn_graph *graph, struct qnn_node *layer)
{
	if (layer->nb_inputs < 3 || !qnn_node_is_integer(layer->inputs[2]) ||
	    !qnn_node_is_quantized(layer->inputs[0]) || !qnn_node_is_quantized(layer->inputs[1]) ||
	    layer->inputs[0]->quant.count > 1 ||
	    (layer->inputs[1]->quant.count > 1 && layer->inputs[1]->quant.axis != 0))
		return;

	const struct qnn_quant *weights = &layer->inputs[1]->quant;
	float *scale = qnn_graph_alloc(graph, weights->count, sizeof(*scale));

	for (uint32_t i = 0; scale != NULL && i < weights->count; i++)
		scale[i] = layer->inputs[0]->quant.scale[0] * weights->scale[i];
	layer->inputs[2] =
		qnn_build_relabel(graph, layer->inputs[2],
				  &(struct qnn_quant){.count = weights->count, .scale = scale});
}

struct qnn_node *
qnn_graph_add(struct qnn_graph *graph, const struct qnn_node *node)
{
	uint64_t work;

	if (graph->status != 0)
		return NULL;

	struct qnn_node added = *node;

	added.marks = (struct qnn_pass_marks){0};
	added.arithmetic = graph->arithmetic;
	added.arithmetic.fixed = node->arithmetic.fixed;
	take_ownership(graph, &added);
	if (graph->status != 0 || !qnn_check_node(graph, &added, &work))
		return NULL;

	if (added.op == QNN_OP_RESHAPE) {
		if (added.inputs[0]->op == QNN_OP_RESHAPE)
			added.inputs[0] = added.inputs[0]->inputs[0];
		if (qnn_shape_equal(&added.shape, &added.inputs[0]->shape) &&
		    qnn_node_same_format(&added, added.inputs[0]))
			return added.inputs[0];
	} else if (added.op == QNN_OP_DENSE || added.op == QNN_OP_CONV) {
		scale_plain_bias(graph, &added);
		if (graph->status != 0)
			return NULL;
	}

	if (added.op == QNN_OP_CONSTANT)
		align_constant(graph, &added);
	else if (has_only_constant_inputs(&added) && !qnn_node_shapes_loop(&added))
		qnn_fold(graph, &added, work);
	else if (qnn_node_elements(&added) == 0)
		qnn_graph_fail(graph, -ENOTSUP, "a tensor of shape %s is empty",
			       qnn_shape_text(&added.shape).text);
	else if (!graph->is_complete)
		accept_from_reader(graph, &added, work);
	return qnn_graph_append(graph, duplicate(graph, &added, 1, sizeof(added)));
}
