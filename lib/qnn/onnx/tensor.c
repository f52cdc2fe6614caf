/* SPDX-License-Identifier: BSD-3-Clause */

/* Turns ONNX's element types and stored tensors into the graph's types and constants. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "graph/build.h"
#include "graph/compose.h"
#include "onnx/tensor.h"

/* By number, because an older onnx.proto does not name the later ones. */
static const struct {
	const char *name;
	enum qdev_io_type type;
} data_types[] = {
	[1] = {"float", QDEV_IO_TYPE_FLOAT32},
	[2] = {"uint8", QDEV_IO_TYPE_UINT8},
	[3] = {"int8", QDEV_IO_TYPE_INT8},
	[4] = {"uint16", QDEV_IO_TYPE_UINT16},
	[5] = {"int16", QDEV_IO_TYPE_INT16},
	[6] = {"int32", QDEV_IO_TYPE_INT32},
	[7] = {"int64", QDEV_IO_TYPE_INT64},
	[8] = {"string", QDEV_IO_TYPE_INT64},
	[9] = {"bool", QDEV_IO_TYPE_UINT8},
	[10] = {"float16", QDEV_IO_TYPE_FLOAT16},
	[11] = {"double", QDEV_IO_TYPE_FLOAT64},
	[12] = {"uint32", QDEV_IO_TYPE_UINT32},
	[13] = {"uint64", QDEV_IO_TYPE_UINT64},
	[14] = {"complex64", QDEV_IO_TYPE_UNKNOWN},
	[15] = {"complex128", QDEV_IO_TYPE_UNKNOWN},
	[16] = {"bfloat16", QDEV_IO_TYPE_BFLOAT16},
	[17] = {"float8e4m3fn", QDEV_IO_TYPE_FP8_E4M3},
	[18] = {"float8e4m3fnuz", QDEV_IO_TYPE_UNKNOWN},
	[19] = {"float8e5m2", QDEV_IO_TYPE_FP8_E5M2},
	[20] = {"float8e5m2fnuz", QDEV_IO_TYPE_UNKNOWN},
	[21] = {"uint4", QDEV_IO_TYPE_UNKNOWN},
	[22] = {"int4", QDEV_IO_TYPE_UNKNOWN},
};

enum qdev_io_type
qnn_onnx_type(struct qnn_graph *graph, int64_t data_type)
{
	if (data_type <= 0)
		qnn_graph_fail(graph, -EINVAL, "the element type is missing");
	else if (data_type >= (int64_t)QNN_DIM(data_types))
		qnn_graph_fail(graph, -ENOTSUP, "element type %" PRId64 " is not supported",
			       data_type);
	else if (data_types[data_type].type == QDEV_IO_TYPE_UNKNOWN)
		qnn_graph_fail(graph, -ENOTSUP, "element type %s is not supported",
			       data_types[data_type].name);
	else
		return data_types[data_type].type;
	return QDEV_IO_TYPE_UNKNOWN;
}

bool
qnn_onnx_shape(struct qnn_graph *graph, const int64_t *dims, size_t rank, struct qnn_shape *shape)
{
	uint64_t bound = 1;

	if (rank > QNN_MAX_RANK)
		return qnn_graph_fail(graph, -ENOTSUP, "rank %zu is above the limit of %d", rank,
				      QNN_MAX_RANK);
	*shape = (struct qnn_shape){.rank = rank};
	for (size_t axis = 0; axis < rank; axis++) {
		if (dims[axis] < 0)
			return qnn_graph_fail(graph, -EINVAL, "dimension %zu is %" PRId64, axis,
					      dims[axis]);
		if ((uint64_t)dims[axis] > QNN_MAX_ELEMENTS / bound)
			return qnn_graph_fail(graph, -ENOTSUP,
					      "a tensor has more than %" PRIu64 " elements",
					      QNN_MAX_ELEMENTS);
		bound *= QNN_MAX(dims[axis], 1);
		shape->dim[axis] = dims[axis];
	}
	return graph->status == 0;
}

/* The list that holds a tensor without raw data. Its items may be wider than the elements. */
struct typed_list {
	const void *items;
	size_t count;
	size_t item_size;
};

#define TYPED_LIST(tensor, field) \
	((struct typed_list){(tensor)->field, (tensor)->n_##field, sizeof(*(tensor)->field)})

static struct typed_list
typed_list(const Onnx__TensorProto *tensor, enum qdev_io_type type)
{
	switch (type) {
	case QDEV_IO_TYPE_FLOAT32:
		return TYPED_LIST(tensor, float_data);
	case QDEV_IO_TYPE_FLOAT64:
		return TYPED_LIST(tensor, double_data);
	case QDEV_IO_TYPE_INT64:
		return TYPED_LIST(tensor, int64_data);
	case QDEV_IO_TYPE_UINT32:
	case QDEV_IO_TYPE_UINT64:
		return TYPED_LIST(tensor, uint64_data);
	default:
		return TYPED_LIST(tensor, int32_data);
	}
}

/* Keeps the low bytes of each item. */
static const void *
narrow_list(struct qnn_graph *graph, struct typed_list list, size_t size)
{
	const uint8_t *items = list.items;
	uint8_t *data;

	if (list.item_size == size && list.count > 0)
		return items;
	data = qnn_graph_alloc(graph, list.count, size);
	for (size_t i = 0; data != NULL && i < list.count; i++)
		memcpy(data + i * size, items + i * list.item_size, size);
	return data;
}

static void *
fail_size(struct qnn_graph *graph, const char *unit, size_t found, size_t needed)
{
	return qnn_graph_fail(graph, -EINVAL, "the tensor holds %zu %s, but its shape needs %zu",
			      found, unit, needed);
}

struct qnn_node *
qnn_onnx_tensor(struct qnn_graph *graph, const Onnx__TensorProto *tensor)
{
	enum qdev_io_type type = qnn_onnx_type(graph, tensor->data_type);
	struct typed_list list = typed_list(tensor, type);
	size_t size = qdev_io_type_size(type);
	struct qnn_shape shape;
	size_t count;

	if (!qnn_onnx_shape(graph, tensor->dims, tensor->n_dims, &shape))
		return NULL;
	count = qnn_shape_span(&shape, 0, shape.rank);

	if (tensor->data_type == ONNX_STRING) {
		if (tensor->n_string_data != count)
			return fail_size(graph, "strings", tensor->n_string_data, count);
		return qnn_build_sequence(graph, &shape, 0, 1);
	}
	if (tensor->raw_data.len > 0) {
		if (tensor->raw_data.len != count * size)
			return fail_size(graph, "bytes", tensor->raw_data.len, count * size);
		return qnn_build_constant(graph, type, &shape, tensor->raw_data.data);
	}
	if (list.count != count)
		return fail_size(graph, "values", list.count, count);
	return qnn_build_constant(graph, type, &shape, narrow_list(graph, list, size));
}
