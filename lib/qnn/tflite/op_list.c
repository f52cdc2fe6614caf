/* SPDX-License-Identifier: BSD-3-Clause */

/* The three forms in which the converter writes the lists that a loop collects its results in. */

#include "tflite/op_list.h"

#include <errno.h>

#include "graph/check.h"
#include "tflite/operator.h"

/* The inputs of the CONCATENATION that writes an item. */
enum {
	PART_BEFORE,
	PART_ITEM,
	PART_AFTER,
	NB_PARTS
};

static bool
is_constant_of(const struct qnn_node *x, double value)
{
	return x != NULL && qnn_node_is_constant(x) && qnn_node_elements(x) == 1 &&
	       qnn_constant_real(x, 0) == value;
}

/* Whether a slice takes all of an axis from its begin on. */
static bool
runs_to_end(struct qnn_graph *graph, const struct tflite_list_part *part, uint32_t axis)
{
	const struct qnn_node *size = qnn_build_entry(graph, part->size, axis);

	return is_constant_of(size, -1) ||
	       (axis > 0 && is_constant_of(size, part->list->shape.dim[axis]));
}

static bool
takes_whole_items(struct qnn_graph *graph, const struct tflite_list_part *part)
{
	bool does = part->list->shape.rank > 0;

	for (uint32_t axis = 1; does && axis < part->list->shape.rank; axis++)
		does = is_constant_of(qnn_build_entry(graph, part->begin, axis), 0) &&
		       runs_to_end(graph, part, axis);
	return does;
}

struct qnn_node *
qnn_tflite_read_list_part(const struct tflite_call *call)
{
	struct tflite_list_part *part = qnn_graph_alloc(call->graph, 1, sizeof(*part));

	if (part != NULL)
		*part = (struct tflite_list_part){call->inputs[0], call->inputs[1],
						  call->inputs[2]};
	call->tensors->list_parts[call->out.index] = part;
	return NULL;
}

static const struct tflite_list_part *
list_part(const struct tflite_call *call, uint32_t input)
{
	struct qnn_fb_vector inputs = qnn_fb_list(call->table, TFLITE_OPERATOR_INPUTS);
	uint32_t index =
		inputs.length == NB_PARTS ? (uint32_t)qnn_fb_i32_at(inputs, input) : UINT32_MAX;

	return index < call->tensors->tables.length ? call->tensors->list_parts[index] : NULL;
}

bool
qnn_tflite_joins_list_parts(const struct tflite_call *call)
{
	return list_part(call, PART_BEFORE) != NULL && list_part(call, PART_AFTER) != NULL &&
	       qnn_fb_i32(call->options, TFLITE_CONCAT_AXIS, 0) == 0;
}

/* The row is the item under a first axis of size 1. */
static struct qnn_node *
write_row(const struct tflite_call *call, struct qnn_node *list, struct qnn_node *index,
	  struct qnn_node *row)
{
	struct qnn_graph *graph = call->graph;

	return qnn_list_write(graph, call->subgraph->trip, list, index,
			      qnn_build_drop_axes(graph, row, 1));
}

struct qnn_node *
qnn_tflite_read_list_write(const struct tflite_call *call)
{
	const struct tflite_list_part *before = list_part(call, PART_BEFORE),
				      *after = list_part(call, PART_AFTER);
	struct qnn_fb_vector inputs = qnn_fb_list(call->table, TFLITE_OPERATOR_INPUTS);
	struct qnn_node *row =
		qnn_tflite_tensor_value(call->tensors, qnn_fb_i32_at(inputs, PART_ITEM));
	struct qnn_graph *graph = call->graph;
	struct qnn_node *index = qnn_build_entry(graph, before->size, 0);

	if (before->list != after->list || !takes_whole_items(graph, before) ||
	    !takes_whole_items(graph, after) ||
	    !is_constant_of(qnn_build_entry(graph, before->begin, 0), 0) ||
	    !runs_to_end(graph, after, 0) ||
	    qnn_known_distance(index, qnn_build_entry(graph, after->begin, 0)) != 1)
		return qnn_graph_fail(graph, -ENOTSUP,
				      "it joins slices whose places depend on the data, but must "
				      "be known at load");
	return write_row(call, before->list, index, row);
}

/* As in TFLite, an index outside the list moves to its nearer end. */
static struct qnn_node *
read_update_slice(const struct tflite_call *call)
{
	struct qnn_node *list = call->inputs[0], *row = call->inputs[1], *index;
	struct qnn_graph *graph = call->graph;
	struct qnn_shape one_row = list->shape;

	if (qnn_shape_equal(&row->shape, &list->shape))
		return row;
	one_row.dim[0] = 1;
	if (!QNN_SUPPORTED(graph, qnn_shape_equal(&row->shape, &one_row),
			   "only one whole index of the first axis can be updated"))
		return NULL;
	index = qnn_build_with_scalar(graph, QNN_BINARY_MAX,
				      qnn_build_entry(graph, call->inputs[2], 0), 0);
	index = qnn_build_with_scalar(graph, QNN_BINARY_MIN, index, (float)list->shape.dim[0] - 1);
	return write_row(call, list, index, row);
}

/* The stated shape of the items has a free batch, so the list stays open until it gets one. */
static struct qnn_node *
read_reserve(const struct tflite_call *call)
{
	struct qnn_shape shape = {0};

	qnn_tflite_insert_dim(call->graph, &shape, 0, qnn_tflite_ints_of(call, 1, 1).values[0]);
	return qnn_build_expand(call->graph, qnn_build_scalar(call->graph, 0), &shape);
}

static struct qnn_node *
read_set_item(const struct tflite_call *call)
{
	return qnn_list_write(call->graph, call->subgraph->trip, call->inputs[0], call->inputs[1],
			      call->inputs[2]);
}

static struct qnn_node *
read_get_item(const struct tflite_call *call)
{
	return qnn_build_gather(call->graph, call->inputs[0], call->inputs[1], 0);
}

static struct qnn_node *
read_same_items(const struct tflite_call *call)
{
	return call->inputs[0];
}

const struct tflite_operator qnn_tflite_list_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_DYNAMIC_UPDATE_SLICE] = {read_update_slice, .nb_required = 3},
};

/* With a free batch, the converter cannot lower a list and keeps TensorFlow's own operators. */
const struct tflite_flex_operator qnn_tflite_flex_operators[] = {
	{"FlexTensorListReserve", {read_reserve, .nb_required = 2}},
	{"FlexTensorListSetItem", {read_set_item, .nb_required = 3}},
	{"FlexTensorListGetItem", {read_get_item, .nb_required = 2}},
	{"FlexTensorListFromTensor", {read_same_items, .nb_required = 1}},
	{"FlexTensorListStack", {read_same_items, .nb_required = 1}},
	{0},
};
