/* SPDX-License-Identifier: BSD-3-Clause */

/* Writes the model field by field. The fields' numbers are those of onnx.proto. */

#include <string.h>

#include "identity_model.h"

#define WIRE_TYPE_BYTES 2
#define ONNX_FLOAT 1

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
	struct message head = number(field, content.size);

	head.bytes[0] |= WIRE_TYPE_BYTES;
	return both(head, content);
}

static struct message
text(uint8_t field, const char *string)
{
	return nested(field, append((struct message){0}, string, strlen(string)));
}

static struct message
scalar(const char *name, uint8_t onnx_type, const void *value, size_t size)
{
	struct message data = nested(9, append((struct message){0}, value, size));

	return nested(5, both(both(number(2, onnx_type), text(8, name)), data));
}

static struct message
node(const char *operation, const char *from, struct message more_inputs, const char *to)
{
	return nested(
		1, both(both(text(1, from), more_inputs), both(text(2, to), text(4, operation))));
}

static struct message
nodes_for(enum qdev_io_type type, float scale, uint8_t zero_point)
{
	struct message constants = both(scalar("s", ONNX_FLOAT, &scale, sizeof(scale)),
					scalar("z", onnx_types[type], &zero_point, 1));
	struct message names = both(text(1, "s"), text(1, "z"));

	if (type != QDEV_IO_TYPE_INT8 && type != QDEV_IO_TYPE_UINT8)
		return node("Identity", "x", (struct message){0}, "y");
	return both(constants, both(node("DequantizeLinear", "x", names, "real"),
				    node("QuantizeLinear", "real", names, "y")));
}

struct message
identity_model(enum qdev_io_type type, uint32_t count, float scale, uint8_t zero_point)
{
	struct message shape = both(nested(1, number(1, 1)), nested(1, number(1, count)));
	struct message tensor =
		nested(2, nested(1, both(number(1, onnx_types[type]), nested(2, shape))));
	struct message input = nested(11, both(text(1, "x"), tensor));
	struct message output = nested(12, both(text(1, "y"), tensor));
	struct message nodes = nodes_for(type, scale, zero_point);
	struct message graph =
		nested(7, both(both(nodes, text(2, "identity")), both(input, output)));
	struct message ir_version = number(1, 9), opset = nested(8, number(2, 19));

	return both(both(ir_version, graph), opset);
}
