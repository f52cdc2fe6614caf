/* SPDX-License-Identifier: BSD-3-Clause */

/* What the reader knows of the versions of TFLite's operators and of their options. */

#ifndef QNN_TFLITE_VERSION_H
#define QNN_TFLITE_VERSION_H

#include "tflite/flatbuffer.h"

/*
 * Fails the graph if an operator of a known code is newer than the reader, or sets an option that
 * is. It might otherwise run with a meaning that it no longer has.
 */
void qnn_tflite_check_version(struct qnn_fb_table op, struct qnn_fb_table code_table,
			      uint32_t code);

#endif /* QNN_TFLITE_VERSION_H */
