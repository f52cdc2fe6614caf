/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that give or take booleans, which a graph holds as 0 or 1 in a uint8. */

#include <errno.h>

#include "tflite/operator.h"

#define ONE_HOT_AXIS 0

static struct qnn_node *
read_compare(const struct tflite_call *call)
{
	return qnn_build_compare(call->graph, call->variant, call->inputs[0], call->inputs[1]);
}

static struct qnn_node *
read_not(const struct tflite_call *call)
{
	return qnn_build_not(call->graph, call->inputs[0]);
}

static struct qnn_node *
read_and_or(const struct tflite_call *call)
{
	return qnn_build_binary(call->graph, call->variant, call->inputs[0], call->inputs[1]);
}

/* A cast takes the stored value, also of a quantized tensor. */
static struct qnn_node *
read_cast(const struct tflite_call *call)
{
	struct qnn_node *x = qnn_build_relabel(call->graph, call->inputs[0], NULL);

	if (call->out.is_bool)
		return qnn_build_to_bool(call->graph, x);
	return qnn_build_convert(call->graph, x, call->out.type, NULL);
}

/* TFLite chooses among stored values, whatever their scales. */
static struct qnn_node *
stored_choice(const struct tflite_call *call, uint32_t input)
{
	return qnn_build_relabel(call->graph, call->inputs[input], &call->out.quant);
}

static struct qnn_node *
read_select(const struct tflite_call *call)
{
	struct qnn_node *condition = call->inputs[0];
	uint32_t rank = call->inputs[1]->shape.rank;
	bool is_first_version = call->variant;

	/* In SELECT, unlike SELECT_V2, a vector chooses along the first axis and not the last. */
	if (is_first_version && condition->shape.rank == 1 && rank > 1)
		condition = qnn_build_add_axes(call->graph, condition, 0, rank - 1);
	return qnn_build_where(call->graph, condition, stored_choice(call, 1),
			       stored_choice(call, 2));
}

static struct qnn_node *
read_one_hot(const struct tflite_call *call)
{
	struct qnn_node *indices = call->inputs[0];
	const uint32_t axis = qnn_build_axis(
		call->graph, qnn_fb_i32(call->options, ONE_HOT_AXIS, 0), indices->shape.rank + 1);

	return qnn_build_one_hot(call->graph, indices, qnn_tflite_ints_of(call, 1, 1).values[0],
				 axis, stored_choice(call, 2), stored_choice(call, 3));
}

const struct tflite_operator qnn_tflite_logic_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_EQUAL] = {read_compare, 2, .variant = QNN_COMPARE_EQUAL},
	[TFLITE_OP_LESS] = {read_compare, 2, .variant = QNN_COMPARE_LESS},
	[TFLITE_OP_LESS_EQUAL] = {read_compare, 2, .variant = QNN_COMPARE_LESS_EQUAL},
	[TFLITE_OP_GREATER] = {read_compare, 2, .variant = QNN_COMPARE_GREATER},
	[TFLITE_OP_GREATER_EQUAL] = {read_compare, 2, .variant = QNN_COMPARE_GREATER_EQUAL},
	[TFLITE_OP_NOT_EQUAL] = {read_compare, 2, .variant = QNN_COMPARE_NOT_EQUAL},
	[TFLITE_OP_LOGICAL_NOT] = {read_not, .nb_required = 1},
	[TFLITE_OP_LOGICAL_AND] = {read_and_or, 2, .variant = QNN_BINARY_MIN},
	[TFLITE_OP_LOGICAL_OR] = {read_and_or, 2, .variant = QNN_BINARY_MAX},
	[TFLITE_OP_CAST] = {read_cast, .nb_required = 1},
	[TFLITE_OP_SELECT] = {read_select, 3, .variant = true},
	[TFLITE_OP_SELECT_V2] = {read_select, .nb_required = 3},
	[TFLITE_OP_ONE_HOT] = {read_one_hot, 4, .options = TFLITE_OPTIONS_ONE_HOT},
};
