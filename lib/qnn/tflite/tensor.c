/* SPDX-License-Identifier: BSD-3-Clause */

/* Reads the types, shapes, scales and data of the tensors of a TFLite subgraph. */

#include "tflite/tensor.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "graph/build.h"
#include "tflite/schema.h"

/* By TFLite's code. Those that the engine lacks have only a name. */
static const struct {
	enum qdev_io_type type;
	const char *name;
	bool is_bool;
	bool is_int4;
	bool is_list;
} types[] = {
	{.type = QDEV_IO_TYPE_FLOAT32},
	{.type = QDEV_IO_TYPE_FLOAT16},
	{.type = QDEV_IO_TYPE_INT32},
	{.type = QDEV_IO_TYPE_UINT8},
	{.type = QDEV_IO_TYPE_INT64},
	{.name = "string"},
	{.type = QDEV_IO_TYPE_UINT8, .is_bool = true},
	{.type = QDEV_IO_TYPE_INT16},
	{.name = "complex64"},
	{.type = QDEV_IO_TYPE_INT8},
	{.type = QDEV_IO_TYPE_FLOAT64},
	{.name = "complex128"},
	{.type = QDEV_IO_TYPE_UINT64},
	{.name = "resource"},
	{.is_list = true},
	{.type = QDEV_IO_TYPE_UINT32},
	{.type = QDEV_IO_TYPE_UINT16},
	{.type = QDEV_IO_TYPE_INT8, .is_int4 = true},
	{.type = QDEV_IO_TYPE_BFLOAT16},
	{.name = "int2"},
	{.name = "uint4"},
	{.type = QDEV_IO_TYPE_FP8_E4M3},
	{.type = QDEV_IO_TYPE_FP8_E5M2},
};

#define FAIL(tensor, status, format, ...) \
	qnn_graph_fail((tensor)->table.file->graph, status, "tensor %u '%s' " format, \
		       (tensor)->index, (tensor)->name, ##__VA_ARGS__)

/* A large model keeps its weights after the flatbuffer. An offset of 1 is a placeholder. */
struct tflite_bytes
qnn_tflite_buffer_bytes(struct qnn_fb_table buffer)
{
	struct qnn_fb_vector data = qnn_fb_vector(buffer, TFLITE_BUFFER_DATA, 1);
	uint64_t at = qnn_fb_u64(buffer, TFLITE_BUFFER_OFFSET);
	uint64_t size = qnn_fb_u64(buffer, TFLITE_BUFFER_SIZE);

	if (at <= 1) {
		at = data.at;
		size = data.length;
	}
	return (struct tflite_bytes){qnn_fb_span(buffer.file, at, size), size};
}

bool
qnn_tflite_tensors_open(struct tflite_tensors *tensors, struct qnn_fb_table model,
			struct qnn_fb_table subgraph)
{
	struct qnn_graph *graph = model.file->graph;

	tensors->graph = graph;
	tensors->tables = qnn_fb_list(subgraph, TFLITE_SUBGRAPH_TENSORS);
	tensors->buffers = qnn_fb_list(model, TFLITE_MODEL_BUFFERS);
	tensors->nodes = qnn_graph_alloc(graph, tensors->tables.length, sizeof(struct qnn_node *));
	tensors->list_parts =
		qnn_graph_alloc(graph, tensors->tables.length, sizeof(struct tflite_list_part *));
	return graph->status == 0;
}

static void
read_type(struct tflite_tensor *tensor)
{
	uint8_t code = qnn_fb_u8(tensor->table, TFLITE_TENSOR_TYPE);

	if (code >= QNN_DIM(types)) {
		FAIL(tensor, -EINVAL, "has the unknown type %u", code);
		return;
	}
	if (types[code].name != NULL)
		FAIL(tensor, -ENOTSUP, "has the unsupported type %s", types[code].name);
	tensor->type = types[code].type;
	tensor->is_bool = types[code].is_bool;
	tensor->is_int4 = types[code].is_int4;
	tensor->is_list = types[code].is_list;
}

static void
read_shape(struct tflite_tensor *tensor)
{
	struct qnn_fb_vector dims = qnn_fb_list(tensor->table, TFLITE_TENSOR_SHAPE);
	struct qnn_fb_vector signature = qnn_fb_list(tensor->table, TFLITE_TENSOR_SHAPE_SIGNATURE);

	if (dims.length > QNN_MAX_RANK) {
		FAIL(tensor, -ENOTSUP, "has rank %u, above the limit of %d", dims.length,
		     QNN_MAX_RANK);
		return;
	}
	tensor->shape.rank = dims.length;
	tensor->has_rank = dims.length > 0 || qnn_fb_u8(tensor->table, TFLITE_TENSOR_HAS_RANK);
	for (uint32_t axis = 0; axis < dims.length; axis++) {
		int32_t dim = qnn_fb_i32_at(dims, axis);

		if (dim < -1)
			FAIL(tensor, -EINVAL, "has the dimension %d", dim);
		if (dim == -1 || (axis < signature.length && qnn_fb_i32_at(signature, axis) == -1))
			tensor->free_axes |= 1U << axis;
		tensor->shape.dim[axis] = dim < 0 ? 1 : (uint32_t)dim;
	}
}

static bool
can_be_quantized(const struct tflite_tensor *tensor)
{
	return tensor->type >= QDEV_IO_TYPE_INT8 && tensor->type <= QDEV_IO_TYPE_UINT64 &&
	       !tensor->is_bool;
}

/* Published models name an axis that their one-dimensional biases do not have. */
static uint32_t
read_quant_axis(const struct tflite_tensor *tensor, struct qnn_fb_table table, uint32_t count)
{
	int32_t axis = tensor->shape.rank == 1 ? 0 : qnn_fb_i32(table, TFLITE_QUANT_AXIS, 0);

	if (count == 1)
		return 0;
	if ((uint32_t)axis >= tensor->shape.rank || tensor->shape.dim[axis] != count)
		FAIL(tensor, -EINVAL, "has %u scales, which do not fit its axis %d", count, axis);
	return (uint32_t)axis;
}

static void
read_quant(struct qnn_graph *graph, struct tflite_tensor *tensor)
{
	struct qnn_fb_table table = qnn_fb_table(tensor->table, TFLITE_TENSOR_QUANT);
	struct qnn_fb_vector scales = qnn_fb_vector(table, TFLITE_QUANT_SCALE, sizeof(float));
	struct qnn_fb_vector zeros = qnn_fb_vector(table, TFLITE_QUANT_ZERO_POINT, sizeof(int64_t));
	uint32_t count = scales.length;

	if (qnn_fb_u8(table, TFLITE_QUANT_DETAILS_TYPE) != 0)
		FAIL(tensor, -ENOTSUP, "has blockwise or custom quantization");
	if (count == 0 || !can_be_quantized(tensor))
		return;
	/* Older converters give a plain integer tensor the scale 0. */
	if (count == 1 && qnn_fb_f32_at(scales, 0) == 0)
		return;
	if (zeros.length > 1 && zeros.length != count)
		FAIL(tensor, -EINVAL, "has %u scales but %u zero points", count, zeros.length);

	uint32_t axis = read_quant_axis(tensor, table, count);
	float *scale = qnn_graph_alloc(graph, count, sizeof(*scale));
	int32_t *zero_point = qnn_graph_alloc(graph, count, sizeof(*zero_point));

	for (uint32_t i = 0; i < count && graph->status == 0; i++) {
		int64_t zero = zeros.length > 0 ? qnn_fb_i64_at(zeros, i % zeros.length) : 0;

		scale[i] = qnn_fb_f32_at(scales, i);
		zero_point[i] = (int32_t)zero;
		if (zero_point[i] != zero || !isfinite(scale[i]) || scale[i] < 0)
			FAIL(tensor, -EINVAL, "has scale %g and zero point %" PRId64, scale[i],
			     zero);
	}
	tensor->quant = (struct qnn_quant){count, axis, scale, zero_point};
}

bool
qnn_tflite_tensor_describe(const struct tflite_tensors *tensors, int32_t index,
			   struct tflite_tensor *tensor)
{
	struct qnn_graph *graph = tensors->graph;

	*tensor = (struct tflite_tensor){.index = (uint32_t)index};
	if (tensor->index >= tensors->tables.length)
		qnn_graph_fail(graph, -EINVAL, "there is no tensor %d among the model's %u", index,
			       tensors->tables.length);
	if (graph->status != 0)
		return false;
	tensor->table = qnn_fb_table_at(tensors->tables, tensor->index);
	tensor->name = qnn_fb_name(tensor->table, TFLITE_TENSOR_NAME);
	read_type(tensor);
	read_shape(tensor);
	read_quant(graph, tensor);
	return graph->status == 0;
}

/* Two values to a byte, the first in its low half. */
static const void *
unpack_int4(struct qnn_graph *graph, const uint8_t *packed, size_t count)
{
	int8_t *values = qnn_graph_alloc(graph, count, sizeof(*values));

	for (size_t i = 0; values != NULL && i < count; i++)
		values[i] = (int8_t)((((packed[i / 2] >> (i % 2 * 4)) & 0xf) ^ 8) - 8);
	return values;
}

/* In floating point, where no shape overflows. Any count that a file can hold is exact. */
static double
count_elements(const struct qnn_shape *shape)
{
	double count = 1;

	for (uint32_t axis = 0; axis < shape->rank; axis++)
		count *= shape->dim[axis];
	return count;
}

static const void *
constant_data(const struct tflite_tensors *tensors, const struct tflite_tensor *tensor)
{
	uint32_t buffer = (uint32_t)qnn_fb_i32(tensor->table, TFLITE_TENSOR_BUFFER, 0);
	double count = count_elements(&tensor->shape);
	double size =
		tensor->is_int4 ? ceil(count / 2) : count * (double)qdev_io_type_size(tensor->type);
	struct tflite_bytes bytes;

	if (qnn_fb_u8(tensor->table, TFLITE_TENSOR_IS_VARIABLE))
		return FAIL(tensor, -ENOTSUP, "keeps state between inferences");
	if (qnn_fb_table(tensor->table, TFLITE_TENSOR_SPARSITY).at != 0)
		return FAIL(tensor, -ENOTSUP, "is sparse; export without EXPERIMENTAL_SPARSITY");
	if (qnn_fb_i32(tensor->table, TFLITE_TENSOR_EXTERNAL_BUFFER, 0) != 0)
		return FAIL(tensor, -ENOTSUP,
			    "is kept in another file; export with the weights in the model");
	if (buffer >= tensors->buffers.length)
		return FAIL(tensor, -EINVAL, "uses buffer %u of %u", buffer,
			    tensors->buffers.length);
	bytes = qnn_tflite_buffer_bytes(qnn_fb_table_at(tensors->buffers, buffer));
	if (bytes.size == 0 && count != 0)
		return FAIL(tensor, -EINVAL,
			    "is read before anything writes it: the graph is cyclic or damaged");
	if ((double)bytes.size != size)
		return FAIL(tensor, -EINVAL, "has %" PRIu64 " bytes, but its shape needs %.0f",
			    bytes.size, size);
	return tensor->is_int4 ? unpack_int4(tensors->graph, bytes.data, (size_t)count) :
				 bytes.data;
}

struct qnn_node *
qnn_tflite_tensor_value(struct tflite_tensors *tensors, int32_t index)
{
	struct tflite_tensor tensor;

	if (tensors->graph->status == 0 && (uint32_t)index < tensors->tables.length &&
	    tensors->nodes[index] != NULL)
		return tensors->nodes[index];
	if (!qnn_tflite_tensor_describe(tensors, index, &tensor))
		return NULL;
	if (tensors->list_parts[index] != NULL)
		return FAIL(
			&tensor, -ENOTSUP,
			"is a slice whose place depends on the data, but must be known at load");

	struct qnn_node constant = {
		.op = QNN_OP_CONSTANT,
		.name = tensor.name,
		.type = tensor.type,
		.quant = tensor.quant,
		.shape = tensor.shape,
		.data = constant_data(tensors, &tensor),
	};

	tensors->nodes[index] = qnn_graph_add(tensors->graph, &constant);
	return tensors->nodes[index];
}

struct qnn_node *
qnn_tflite_tensor_define(struct tflite_tensors *tensors, const struct tflite_tensor *tensor,
			 struct qnn_node *node)
{
	if (tensors->graph->status != 0)
		return NULL;
	if (tensors->nodes[tensor->index] != NULL)
		return FAIL(tensor, -EINVAL, "is written twice");
	if (tensor->is_int4)
		return FAIL(tensor, -ENOTSUP, "is int4, which only weights may be");
	if (tensor->is_list)
		return tensors->nodes[tensor->index] = node;
	if (node->type != tensor->type)
		return FAIL(tensor, -EINVAL, "is %s, but its value is %s",
			    qdev_io_type_name(tensor->type), qdev_io_type_name(node->type));
	tensors->nodes[tensor->index] = qnn_build_relabel(tensors->graph, node, &tensor->quant);
	return tensors->nodes[tensor->index];
}
