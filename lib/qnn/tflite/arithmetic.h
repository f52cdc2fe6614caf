/* SPDX-License-Identifier: BSD-3-Clause */

/* How TFLite's reference kernels round. */

#ifndef QNN_TFLITE_ARITHMETIC_H
#define QNN_TFLITE_ARITHMETIC_H

#include "graph/graph.h"

/* Makes every node that is added from now on state TFLite's arithmetic. */
void qnn_tflite_use_arithmetic(struct qnn_graph *graph);

#endif /* QNN_TFLITE_ARITHMETIC_H */
