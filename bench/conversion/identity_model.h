/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef IDENTITY_MODEL_H
#define IDENTITY_MODEL_H

#include "qdev_io.h"

/* A protobuf message that is short enough for one-byte lengths. */
struct message {
	uint8_t bytes[127];
	size_t size;
};

/* An ONNX model whose one input and one output have this type and count of elements. */
struct message identity_model(enum qdev_io_type type, uint32_t count);

#endif /* IDENTITY_MODEL_H */
