/* SPDX-License-Identifier: BSD-3-Clause */

/* Writes the smallest ONNX model that gives the device a tensor to convert. */

#ifndef IDENTITY_MODEL_H
#define IDENTITY_MODEL_H

#include "qdev_io.h"

/* A protobuf message. */
struct message {
	uint8_t bytes[256];
	size_t size;
};

/*
 * A model whose one input and one output have this type and count of elements. Only 8-bit integers
 * get the scale and zero point: the device reports none for wider ones.
 */
struct message identity_model(enum qdev_io_type type, uint32_t count, float scale,
			      uint8_t zero_point);

#endif /* IDENTITY_MODEL_H */
