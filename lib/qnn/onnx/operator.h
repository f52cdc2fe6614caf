/* SPDX-License-Identifier: BSD-3-Clause */

/* The table of ONNX operators. Each op_*.c file holds one family and its rows. */

#ifndef QNN_ONNX_OPERATOR_H
#define QNN_ONNX_OPERATOR_H

#include "onnx/call.h"
#include "onnx/compose.h"

enum onnx_flag {
	/* Only moves its first input's elements, which may be quantized or stand for strings. */
	ONNX_MOVES = 1 << 0,
	/* Composed of several nodes: 16-bit floats go through them as float32. */
	ONNX_WIDENS = 1 << 1,
	/* Sees the quantization that earlier nodes gave its inputs; others see plain integers. */
	ONNX_SEES_QUANT = 1 << 2,
	/* Its reductions span the batch in the file, and each sample gets its own here. */
	ONNX_PER_SAMPLE = 1 << 3,
	/* With ONNX_WIDENS: all outputs go back to 16 bits, and not only the first. */
	ONNX_NARROWS_ALL = 1 << 4,
};

struct onnx_operator {
	const char *name; /* After "DOMAIN." unless in the default domain. NULL ends a family. */
	/* Returns the first output. */
	struct qnn_node *(*read)(struct onnx_call *call);
	uint32_t nb_required; /* Leading inputs that are never NULL. */
	unsigned int flags;
	int variant; /* Tells apart the operators that share a function. */
};

extern const struct onnx_operator qnn_onnx_activation_operators[];
extern const struct onnx_operator qnn_onnx_attention_operators[];
extern const struct onnx_operator qnn_onnx_constant_operators[];
extern const struct onnx_operator qnn_onnx_einsum_operators[];
extern const struct onnx_operator qnn_onnx_encoder_operators[];
extern const struct onnx_operator qnn_onnx_layer_operators[];
extern const struct onnx_operator qnn_onnx_logic_operators[];
extern const struct onnx_operator qnn_onnx_loop_operators[];
extern const struct onnx_operator qnn_onnx_math_operators[];
extern const struct onnx_operator qnn_onnx_ml_operators[];
extern const struct onnx_operator qnn_onnx_move_operators[];
extern const struct onnx_operator qnn_onnx_norm_operators[];
extern const struct onnx_operator qnn_onnx_quant_operators[];
extern const struct onnx_operator qnn_onnx_recurrent_operators[];
extern const struct onnx_operator qnn_onnx_reduce_operators[];
extern const struct onnx_operator qnn_onnx_shape_operators[];
extern const struct onnx_operator qnn_onnx_svm_operators[];
extern const struct onnx_operator qnn_onnx_trees_operators[];

#define ONNX_NB_FAMILIES 18
extern const struct onnx_operator *const qnn_onnx_families[ONNX_NB_FAMILIES];

/* NULL if there is none of that name. */
const struct onnx_operator *qnn_onnx_find_operator(const char *name);

/* Prepares the call's inputs as the row asks, reads the node and returns its first output. */
struct qnn_node *qnn_onnx_apply(const struct onnx_operator *op, struct onnx_call *call);

#endif /* QNN_ONNX_OPERATOR_H */
