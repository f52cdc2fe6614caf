/* SPDX-License-Identifier: BSD-3-Clause */

/* What the linear and the tree models of ai.onnx.ml share: labels and post transforms. */

#ifndef QNN_ONNX_OP_ML_H
#define QNN_ONNX_OP_ML_H

#include "onnx/call.h"

/* Numbered as the TreeEnsemble operator does. */
enum onnx_transform {
	ONNX_TRANSFORM_NONE,
	ONNX_TRANSFORM_SOFTMAX,
	ONNX_TRANSFORM_LOGISTIC,
	ONNX_TRANSFORM_SOFTMAX_ZERO,
	ONNX_TRANSFORM_PROBIT,
};

/* The string attribute "post_transform". */
enum onnx_transform qnn_onnx_post_transform(const struct onnx_call *call);

struct qnn_node *qnn_onnx_transform(struct qnn_graph *graph, enum onnx_transform transform,
				    struct qnn_node *scores);

/* The first input as float32 [rows, features]. */
struct qnn_node *qnn_onnx_feature_rows(const struct onnx_call *call);

/* The labels as an int64 constant. Strings become their indices, and mark the call as text. */
struct qnn_node *qnn_onnx_class_labels(struct onnx_call *call, const char *ints_name);

/* [rows, 1] -> [rows, 2]: total - score for the first class, and the score for the second. */
struct qnn_node *qnn_onnx_two_classes(struct qnn_graph *graph, struct qnn_node *score, float total);

/* Puts the labels of the model's ZipMap, or of its only classifier, in the metadata. */
void qnn_onnx_describe_classes(struct qnn_graph *graph, const Onnx__GraphProto *proto);

/* The labels that indices or booleans pick. */
struct qnn_node *qnn_onnx_label_at(struct qnn_graph *graph, struct qnn_node *index,
				   struct qnn_node *labels);

/* The label of each row's first highest score. */
struct qnn_node *qnn_onnx_top_label(struct qnn_graph *graph, struct qnn_node *scores,
				    struct qnn_node *labels);

/* The post transform of a pair from qnn_onnx_two_classes(): ONNX Runtime skips a softmax. */
struct qnn_node *qnn_onnx_transform_pair(struct qnn_graph *graph, enum onnx_transform transform,
					 struct qnn_node *pair);

#endif /* QNN_ONNX_OP_ML_H */
