/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The converter writes item i of a list as the CONCATENATION of a SLICE before i, the item and a
 * SLICE after i. The two parts change their shapes from trip to trip, so they get no nodes: the
 * three operators are read as one write.
 */

#ifndef QNN_TFLITE_OP_LIST_H
#define QNN_TFLITE_OP_LIST_H

#include "tflite/call.h"

/* Notes a SLICE with computed bounds, and returns NULL although the graph is sound. */
struct qnn_node *qnn_tflite_read_list_part(const struct tflite_call *call);

/* Both take a CONCATENATION whose inputs have not been read. */
bool qnn_tflite_joins_list_parts(const struct tflite_call *call);
struct qnn_node *qnn_tflite_read_list_write(const struct tflite_call *call);

#endif /* QNN_TFLITE_OP_LIST_H */
