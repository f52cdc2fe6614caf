/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads and writes the elements of any type as float64 or int64, with their quantization. */

#include "graph/value.h"

#include <math.h>
#include <string.h>

#include "qdev_io_converter.h"

/* Elements that pass through a buffer on the stack at once. */
#define CHUNK 256

#define FOR_EACH_INTEGER_TYPE(X) \
	X(INT8, int8_t) \
	X(UINT8, uint8_t) \
	X(INT16, int16_t) \
	X(UINT16, uint16_t) \
	X(INT32, int32_t) \
	X(UINT32, uint32_t) \
	X(INT64, int64_t) \
	X(UINT64, uint64_t)

#define LOAD(type, member) \
	for (size_t i = 0; i < count; i++) { \
		type element; \
		memcpy(&element, bytes + i * sizeof(element), sizeof(element)); \
		values[i].member = (__typeof__(values[i].member))element; \
	}

#define STORE(type, member) \
	for (size_t i = 0; i < count; i++) { \
		type element = (type)values[i].member; \
		memcpy(bytes + i * sizeof(element), &element, sizeof(element)); \
	}

struct qnn_limits
qnn_type_limits(enum qdev_io_type type)
{
	static const struct qnn_limits limits[] = {
		[QDEV_IO_TYPE_INT8] = {INT8_MIN, INT8_MAX},
		[QDEV_IO_TYPE_UINT8] = {0, UINT8_MAX},
		[QDEV_IO_TYPE_INT16] = {INT16_MIN, INT16_MAX},
		[QDEV_IO_TYPE_UINT16] = {0, UINT16_MAX},
		[QDEV_IO_TYPE_INT32] = {INT32_MIN, INT32_MAX},
		[QDEV_IO_TYPE_UINT32] = {0, UINT32_MAX},
		[QDEV_IO_TYPE_INT64] = {-0x1p63, 0x1p63 - 0x1p10},
		[QDEV_IO_TYPE_UINT64] = {0, 0x1p64 - 0x1p11},
	};

	return limits[type];
}

int64_t
qnn_type_wrap(enum qdev_io_type type, int64_t value)
{
	switch (type) {
#define X(name, c_type) \
	case QDEV_IO_TYPE_##name: \
		return (int64_t)(c_type)value;
		FOR_EACH_INTEGER_TYPE(X)
#undef X
	default:
		return value;
	}
}

static int64_t
truncate_real(enum qdev_io_type type, double real)
{
	struct qnn_limits limits = qnn_type_limits(type);

	if (isnan(real))
		return 0;
	if (real > limits.max && qdev_io_type_size(type) == sizeof(int64_t))
		return type == QDEV_IO_TYPE_INT64 ? INT64_MAX : (int64_t)UINT64_MAX;
	real = qnn_clamp(real, limits.min, limits.max);
	return type == QDEV_IO_TYPE_UINT64 ? (int64_t)(uint64_t)real : (int64_t)real;
}

static void
convert_small_floats(enum qdev_io_type type, enum qdev_io_direction direction, const void *in,
		     void *out, size_t count)
{
	struct qdev_io_converter converter;

	/* It cannot fail for a floating type. */
	(void)qdev_io_converter_init(&converter, direction,
				     &(struct qdev_io_format){.type = type, .scale = 1},
				     SIMD_ISA_GENERIC);
	qdev_io_converter_run(&converter, in, out, count);
}

/* Up to CHUNK elements as they are stored, ignoring any quantization. */
static void
load_stored(enum qdev_io_type type, const char *bytes, size_t count, union qnn_value *values)
{
	float floats[CHUNK];

	switch (type) {
#define X(name, c_type) \
	case QDEV_IO_TYPE_##name: \
		LOAD(c_type, integer) \
		return;
		FOR_EACH_INTEGER_TYPE(X)
#undef X
	case QDEV_IO_TYPE_FLOAT32:
		LOAD(float, real)
		return;
	case QDEV_IO_TYPE_FLOAT64:
		LOAD(double, real)
		return;
	default:
		convert_small_floats(type, QDEV_IO_TO_FLOAT32, bytes, floats, count);
		bytes = (const char *)floats;
		LOAD(float, real)
	}
}

static void
store_stored(enum qdev_io_type type, const union qnn_value *values, size_t count, char *bytes)
{
	float floats[CHUNK];

	switch (type) {
#define X(name, c_type) \
	case QDEV_IO_TYPE_##name: \
		STORE(c_type, integer) \
		return;
		FOR_EACH_INTEGER_TYPE(X)
#undef X
	case QDEV_IO_TYPE_FLOAT32:
		STORE(float, real)
		return;
	case QDEV_IO_TYPE_FLOAT64:
		STORE(double, real)
		return;
	default:
		for (size_t i = 0; i < count; i++)
			floats[i] = (float)values[i].real;
		convert_small_floats(type, QDEV_IO_FROM_FLOAT32, floats, bytes, count);
	}
}

/* Steps through the scale and zero point of a quantized tensor's elements, without dividing. */
struct channel_walk {
	const struct qnn_quant *quant;
	size_t run;  /* Elements in a row that share a channel. */
	size_t left; /* Of the current run. */
	uint32_t channel;
};

struct channel {
	double scale, zero_point;
};

static struct channel_walk
start_walk(const struct qnn_node *node, size_t first)
{
	const struct qnn_quant *quant = &node->quant;
	size_t run = quant->count > 1 ?
			     qnn_shape_span(&node->shape, quant->axis + 1, node->shape.rank) :
			     SIZE_MAX;

	run = QNN_MAX(run, 1);
	return (struct channel_walk){quant, run, run - first % run, first / run % quant->count};
}

static inline struct channel
next_channel(struct channel_walk *walk)
{
	if (walk->left == 0) {
		walk->left = walk->run;
		walk->channel = walk->channel + 1 == walk->quant->count ? 0 : walk->channel + 1;
	}
	walk->left--;
	return (struct channel){walk->quant->scale[walk->channel],
				walk->quant->zero_point[walk->channel]};
}

static int64_t
quantize(const struct qnn_node *node, struct channel channel, double real)
{
	double steps = real / channel.scale;

	/* Frameworks divide in float32, which decides ties. Wider types need all the digits. */
	if (qdev_io_type_size(node->type) <= sizeof(int16_t))
		steps = (float)steps;
	if (isnan(steps))
		steps = 0;
	steps = node->arithmetic.rounding == QDEV_IO_ROUND_TIES_AWAY ? round(steps) :
								       nearbyint(steps);
	return truncate_real(node->type, steps + channel.zero_point);
}

void
qnn_values_load(const struct qnn_node *node, const void *bytes, size_t first, size_t count,
		union qnn_value *values)
{
	size_t size = qdev_io_type_size(node->type);

	for (size_t done = 0; done < count; done += CHUNK)
		load_stored(node->type, (const char *)bytes + (first + done) * size,
			    QNN_MIN(count - done, CHUNK), values + done);
	if (!qnn_node_is_quantized(node))
		return;

	struct channel_walk walk = start_walk(node, first);

	for (size_t i = 0; i < count; i++) {
		struct channel channel = next_channel(&walk);

		values[i].real = ((double)values[i].integer - channel.zero_point) * channel.scale;
	}
}

void
qnn_values_store(const struct qnn_node *node, const union qnn_value *values, size_t first,
		 size_t count, void *bytes)
{
	size_t size = qdev_io_type_size(node->type);
	union qnn_value quantized[CHUNK];

	for (size_t done = 0; done < count; done += CHUNK) {
		const union qnn_value *stored = values + done;
		size_t length = QNN_MIN(count - done, CHUNK);

		if (qnn_node_is_quantized(node)) {
			struct channel_walk walk = start_walk(node, first + done);

			for (size_t i = 0; i < length; i++)
				quantized[i].integer =
					quantize(node, next_channel(&walk), stored[i].real);
			stored = quantized;
		}
		store_stored(node->type, stored, length, (char *)bytes + (first + done) * size);
	}
}

void
qnn_values_of_constant(const struct qnn_node *constant, size_t first, size_t count,
		       union qnn_value *values)
{
	if (constant->data == NULL)
		constant = constant->quantized;
	qnn_values_load(constant, constant->data, first, count, values);
}

void
qnn_values_saturate(const struct qnn_node *node, union qnn_value *values)
{
	struct qnn_limits limits = qnn_type_limits(node->type);
	struct channel_walk walk = start_walk(node, 0);
	size_t count = qnn_node_elements(node);

	for (size_t i = 0; i < count; i++) {
		struct channel channel = next_channel(&walk);

		/* NaN becomes the zero point. */
		values[i].real = qnn_clamp(isnan(values[i].real) ? 0 : values[i].real,
					   (limits.min - channel.zero_point) * channel.scale,
					   (limits.max - channel.zero_point) * channel.scale);
	}
}

void
qnn_values_relabel(const struct qnn_node *from, const struct qnn_node *to, union qnn_value *values)
{
	size_t count = qnn_node_elements(to);

	if (qnn_node_is_quantized(from)) {
		struct channel_walk walk = start_walk(from, 0);

		for (size_t i = 0; i < count; i++) {
			struct channel channel = next_channel(&walk);
			double real = values[i].real;

			if (qnn_node_is_quantized(to))
				values[i].real = real / channel.scale + channel.zero_point;
			else
				values[i].integer = quantize(to, channel, real);
		}
	}
	if (qnn_node_is_quantized(to)) {
		struct channel_walk walk = start_walk(to, 0);

		for (size_t i = 0; i < count; i++) {
			struct channel channel = next_channel(&walk);

			values[i].real = (qnn_value_real(from, values[i]) - channel.zero_point) *
					 channel.scale;
		}
	}
}

void
qnn_values_cast(const struct qnn_node *from, const struct qnn_node *to, size_t count,
		union qnn_value *values)
{
	if (qnn_node_is_integer(from) && qnn_node_is_integer(to))
		for (size_t i = 0; i < count; i++)
			values[i].integer = qnn_type_wrap(to->type, values[i].integer);
	else if (qnn_node_is_integer(from))
		for (size_t i = 0; i < count; i++)
			values[i].real = qnn_value_real(from, values[i]);
	else if (qnn_node_is_integer(to))
		for (size_t i = 0; i < count; i++)
			values[i].integer = truncate_real(to->type, values[i].real);
}
