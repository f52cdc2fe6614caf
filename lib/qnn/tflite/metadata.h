/* SPDX-License-Identifier: BSD-3-Clause */

/* What a TFLite file says about its model. */

#ifndef QNN_TFLITE_METADATA_H
#define QNN_TFLITE_METADATA_H

#include "tflite/flatbuffer.h"

/* Adds to the metadata of the file's graph. */
void qnn_tflite_read_metadata(struct qnn_fb_table model);

#endif /* QNN_TFLITE_METADATA_H */
