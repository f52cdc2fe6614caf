/* SPDX-License-Identifier: BSD-3-Clause */

/* One subgraph of a TFLite model, on its way into the graph. Errors are sticky. */

#ifndef QNN_TFLITE_SUBGRAPH_H
#define QNN_TFLITE_SUBGRAPH_H

#include "graph/while.h"
#include "tflite/tensor.h"

struct tflite_model {
	struct qnn_fb file;
	struct qnn_fb_table root;
	struct qnn_fb_vector codes;
	struct qnn_fb_vector subgraphs;
};

struct tflite_subgraph {
	const struct tflite_model *model;
	struct qnn_fb_table table;
	struct qnn_fb_vector operators;
	struct qnn_fb_vector inputs;
	struct qnn_fb_vector outputs;
	struct tflite_tensors tensors;
	uint32_t depth;	       /* The number of loops around it. */
	struct qnn_trip *trip; /* For the body of a loop. */
};

/* Returns false once the graph has failed. */
bool qnn_tflite_subgraph_open(struct tflite_subgraph *subgraph, const struct tflite_model *model,
			      uint32_t index);

/* Fails the graph with a list of all the operators that the reader lacks, if there are any. */
void qnn_tflite_subgraph_check_operators(const struct tflite_subgraph *subgraph);

/* Reads all operators, once they are checked and the inputs have their values. */
void qnn_tflite_subgraph_read(struct tflite_subgraph *subgraph);

/* Makes "KIND INDEX (NAME)" the graph's context. */
void qnn_tflite_set_context(struct qnn_graph *graph, const char *kind, uint32_t index,
			    const char *name);

#endif /* QNN_TFLITE_SUBGRAPH_H */
