/* SPDX-License-Identifier: BSD-3-Clause */

/* The table of TFLite operators. Each op_*.c file holds one family and its rows. */

#ifndef QNN_TFLITE_OPERATOR_H
#define QNN_TFLITE_OPERATOR_H

#include "tflite/call.h"

/* For nb_required: one or more inputs, of which none may be left out. */
#define TFLITE_ALL_INPUTS UINT32_MAX

struct tflite_operator {
	/* Returns the first output. Called only while the graph is sound. See also op_list.h. */
	struct qnn_node *(*read)(const struct tflite_call *call);
	uint32_t nb_required; /* Leading inputs that are never NULL. */
	enum tflite_options options;
	int variant; /* Tells apart the operators that share a function. */
	bool has_many_outputs;
	bool starts_fresh; /* Its variable tensors are NULL, as no state outlives a sample. */
};

/* Each has its rows at their operators' codes. */
extern const struct tflite_operator qnn_tflite_index_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_layer_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_logic_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_list_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_loop_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_lstm_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_math_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_move_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_quant_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_reduce_operators[TFLITE_OP_COUNT];
extern const struct tflite_operator qnn_tflite_shape_operators[TFLITE_OP_COUNT];

/* The operators of TensorFlow itself that a file can name. NULL ends the list. */
extern const struct tflite_flex_operator {
	const char *name;
	struct tflite_operator op;
} qnn_tflite_flex_operators[];

/* NULL if there is none. The name counts only if the code is CUSTOM. */
const struct tflite_operator *qnn_tflite_find_operator(uint32_t code, const char *name);

#endif /* QNN_TFLITE_OPERATOR_H */
