/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds an operator's row among the families, and prepares its inputs as the row asks. */

#include <errno.h>
#include <string.h>

#include "graph/free_axes.h"
#include "onnx/operator.h"

const struct onnx_operator *const qnn_onnx_families[ONNX_NB_FAMILIES] = {
	qnn_onnx_layer_operators, qnn_onnx_activation_operators, qnn_onnx_math_operators,
	qnn_onnx_shape_operators, qnn_onnx_constant_operators,	 qnn_onnx_move_operators,
	qnn_onnx_quant_operators, qnn_onnx_reduce_operators,	 qnn_onnx_norm_operators,
	qnn_onnx_logic_operators, qnn_onnx_attention_operators,	 qnn_onnx_einsum_operators,
	qnn_onnx_loop_operators,  qnn_onnx_recurrent_operators,	 qnn_onnx_ml_operators,
	qnn_onnx_trees_operators, qnn_onnx_svm_operators,	 qnn_onnx_encoder_operators,
};

const struct onnx_operator *
qnn_onnx_find_operator(const char *name)
{
	for (size_t i = 0; i < ONNX_NB_FAMILIES; i++) {
		for (const struct onnx_operator *op = qnn_onnx_families[i]; op->name != NULL;
		     op++) {
			if (strcmp(op->name, name) == 0)
				return op;
		}
	}
	return NULL;
}

static bool
is_narrow_float(const struct qnn_node *x)
{
	return onnx_is_float(x) && qdev_io_type_size(x->type) < sizeof(float);
}

static struct qnn_node *
prepare_input(struct qnn_graph *graph, unsigned int flags, uint32_t index, struct qnn_node *x)
{
	if ((flags & ONNX_WIDENS) != 0 && is_narrow_float(x))
		return qnn_onnx_to_float(graph, x);
	if ((flags & ONNX_SEES_QUANT) != 0 ||
	    ((flags & ONNX_MOVES) != 0 && index == 0 && x->quant.count == 1))
		return x;
	return qnn_onnx_plain(graph, x);
}

struct qnn_node *
qnn_onnx_apply(const struct onnx_operator *op, struct onnx_call *call)
{
	struct qnn_node *first = qnn_onnx_input(call, 0);
	struct qnn_graph *graph = call->graph;
	uint32_t first_id = graph->nb_nodes;
	struct qnn_node *result;

	for (uint32_t i = 0; i < op->nb_required; i++) {
		if (qnn_onnx_input(call, i) == NULL)
			return qnn_graph_fail(graph, -EINVAL, "input %u is missing", i);
	}
	for (uint32_t i = 0; i < call->nb_inputs; i++) {
		if (call->inputs[i] != NULL)
			call->inputs[i] = prepare_input(graph, op->flags, i, call->inputs[i]);
	}
	if (graph->status != 0)
		return NULL;

	call->variant = op->variant;
	result = op->read(call);
	if ((op->flags & ONNX_PER_SAMPLE) != 0)
		qnn_free_axes_excuse(graph, first_id);
	if ((op->flags & ONNX_WIDENS) == 0 || first == NULL || !is_narrow_float(first))
		return result;
	for (size_t i = 1; (op->flags & ONNX_NARROWS_ALL) != 0 && i < call->proto->n_output; i++)
		if (call->outputs[i] != NULL)
			call->outputs[i] =
				qnn_build_convert(graph, call->outputs[i], first->type, NULL);
	return qnn_build_convert(graph, result, first->type, NULL);
}
