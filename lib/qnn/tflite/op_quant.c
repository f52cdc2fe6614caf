/* SPDX-License-Identifier: BSD-3-Clause */

/* Operators that quantize, requantize or dequantize. */

#include <errno.h>

#include "tflite/operator.h"

static struct qnn_node *
read_quantize(const struct tflite_call *call)
{
	if (call->out.quant.count == 0)
		return qnn_graph_fail(call->graph, -EINVAL, "the result '%s' has no scale",
				      call->out.name);
	return qnn_tflite_to_output(call, call->inputs[0]);
}

static struct qnn_node *
read_dequantize(const struct tflite_call *call)
{
	const struct qnn_node *x = call->inputs[0];

	if (x->type <= QDEV_IO_TYPE_UINT64 && !qnn_node_is_quantized(x))
		return qnn_graph_fail(call->graph, -EINVAL, "the %s input has no scale",
				      qdev_io_type_name(x->type));
	return qnn_tflite_to_output(call, call->inputs[0]);
}

const struct tflite_operator qnn_tflite_quant_operators[TFLITE_OP_COUNT] = {
	[TFLITE_OP_QUANTIZE] = {read_quantize, .nb_required = 1},
	[TFLITE_OP_DEQUANTIZE] = {read_dequantize, .nb_required = 1},
};
