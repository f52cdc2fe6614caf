/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds an operator's row among the families. */

#include "tflite/operator.h"

#include <string.h>

static const struct tflite_operator *const families[] = {
	qnn_tflite_index_operators,  qnn_tflite_layer_operators, qnn_tflite_logic_operators,
	qnn_tflite_list_operators,   qnn_tflite_loop_operators,	 qnn_tflite_lstm_operators,
	qnn_tflite_math_operators,   qnn_tflite_move_operators,	 qnn_tflite_quant_operators,
	qnn_tflite_reduce_operators, qnn_tflite_shape_operators,
};

const struct tflite_operator *
qnn_tflite_find_operator(uint32_t code, const char *name)
{
	for (size_t i = 0; code == TFLITE_OP_CUSTOM && qnn_tflite_flex_operators[i].name != NULL;
	     i++)
		if (strcmp(qnn_tflite_flex_operators[i].name, name) == 0)
			return &qnn_tflite_flex_operators[i].op;
	for (size_t i = 0; code < TFLITE_OP_COUNT && i < QNN_DIM(families); i++)
		if (families[i][code].read != NULL)
			return &families[i][code];
	return NULL;
}
