/* SPDX-License-Identifier: BSD-3-Clause */

/* The tensors of a TFLite subgraph, and the nodes that stand for them. */

#ifndef QNN_TFLITE_TENSOR_H
#define QNN_TFLITE_TENSOR_H

#include "tflite/flatbuffer.h"

/* A SLICE whose bounds are computed. It has no node, and can only be part of a write to a list. */
struct tflite_list_part {
	struct qnn_node *list, *begin, *size;
};

struct tflite_tensors {
	struct qnn_graph *graph;
	struct qnn_fb_vector tables;
	struct qnn_fb_vector buffers;
	struct qnn_node **nodes; /* For each tensor; NULL until it has a value. */
	const struct tflite_list_part **list_parts; /* Likewise. */
};

/* What the file declares of a tensor. */
struct tflite_tensor {
	struct qnn_fb_table table;
	uint32_t index;
	const char *name;
	enum qdev_io_type type;
	bool is_bool; /* Held in a uint8. */
	bool is_int4; /* Held in an int8. */
	bool is_list; /* Held in a tensor of any type, whose first axis counts the items. */
	struct qnn_quant quant;
	/* TFLite works shapes out again at load, so that of a result may be only a guess. */
	struct qnn_shape shape;
	uint32_t free_axes; /* A bit for each. */
	bool has_rank;
};

struct tflite_bytes {
	const void *data; /* NULL if it lies outside the file. */
	uint64_t size;
};

struct tflite_bytes qnn_tflite_buffer_bytes(struct qnn_fb_table buffer);

/* These four return false or NULL once the graph has failed. */

bool qnn_tflite_tensors_open(struct tflite_tensors *tensors, struct qnn_fb_table model,
			     struct qnn_fb_table subgraph);

bool qnn_tflite_tensor_describe(const struct tflite_tensors *tensors, int32_t index,
				struct tflite_tensor *tensor);

/* The node of a constant, a model input or the result of an earlier operator. */
struct qnn_node *qnn_tflite_tensor_value(struct tflite_tensors *tensors, int32_t index);

/*
 * Gives a tensor its value. The node's bytes take the tensor's quantization, since an operator
 * that only moves data copies them unchanged.
 */
struct qnn_node *qnn_tflite_tensor_define(struct tflite_tensors *tensors,
					  const struct tflite_tensor *tensor,
					  struct qnn_node *node);

#endif /* QNN_TFLITE_TENSOR_H */
