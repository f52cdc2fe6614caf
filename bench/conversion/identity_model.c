/* SPDX-License-Identifier: BSD-3-Clause */

#include <string.h>

#include "identity_model.h"

#define WIRE_TYPE_BYTES 2

/* TensorProto.DataType. */
static const uint8_t onnx_types[] = {
	[QDEV_IO_TYPE_UINT8] = 2,     [QDEV_IO_TYPE_INT8] = 3,	    [QDEV_IO_TYPE_UINT16] = 4,
	[QDEV_IO_TYPE_INT16] = 5,     [QDEV_IO_TYPE_INT32] = 6,	    [QDEV_IO_TYPE_INT64] = 7,
	[QDEV_IO_TYPE_FLOAT16] = 10,  [QDEV_IO_TYPE_FLOAT64] = 11,  [QDEV_IO_TYPE_UINT32] = 12,
	[QDEV_IO_TYPE_UINT64] = 13,   [QDEV_IO_TYPE_BFLOAT16] = 16, [QDEV_IO_TYPE_FP8_E4M3] = 17,
	[QDEV_IO_TYPE_FP8_E5M2] = 19,
};

static struct message
number(uint8_t field, uint32_t value)
{
	struct message message = {{field << 3}, 1};

	for (; value >= 0x80; value >>= 7)
		message.bytes[message.size++] = (uint8_t)(value | 0x80);
	message.bytes[message.size++] = (uint8_t)value;
	return message;
}

static struct message
append(struct message message, const void *bytes, size_t size)
{
	memcpy(message.bytes + message.size, bytes, size);
	message.size += size;
	return message;
}

static struct message
both(struct message first, struct message second)
{
	return append(first, second.bytes, second.size);
}

static struct message
nested(uint8_t field, struct message content)
{
	return both((struct message){{field << 3 | WIRE_TYPE_BYTES, content.size}, 2}, content);
}

static struct message
text(uint8_t field, const char *string)
{
	return nested(field, append((struct message){0}, string, strlen(string)));
}

/* The numbers are those of the fields in onnx.proto. */
struct message
identity_model(enum qdev_io_type type, uint32_t count)
{
	struct message shape = both(nested(1, number(1, 1)), nested(1, number(1, count)));
	struct message tensor =
		nested(2, nested(1, both(number(1, onnx_types[type]), nested(2, shape))));
	struct message input = nested(11, both(text(1, "x"), tensor));
	struct message output = nested(12, both(text(1, "y"), tensor));
	struct message node =
		nested(1, both(both(text(1, "x"), text(2, "y")), text(4, "Identity")));
	struct message graph =
		nested(7, both(both(node, text(2, "identity")), both(input, output)));
	struct message ir_version = number(1, 9), opset = nested(8, number(2, 19));

	return both(both(ir_version, graph), opset);
}
