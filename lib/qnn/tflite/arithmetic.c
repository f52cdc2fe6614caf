/* SPDX-License-Identifier: BSD-3-Clause */

/* How TFLite's reference kernels round. */

#include "tflite/arithmetic.h"

void
qnn_tflite_use_arithmetic(struct qnn_graph *graph)
{
	graph->signature.rounding = QDEV_IO_ROUND_TIES_AWAY;
}
