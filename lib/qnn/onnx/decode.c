/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * protobuf-c recurses without limit, and merges repeats of a message in quadratic time. So a first
 * pass over the wire format refuses both before the library sees the file.
 */

#include <errno.h>

#include "onnx/decode.h"
#include "onnx/onnx.h"

/* A field's number and wire type, as the file holds them. */
#define TAG(number, type) ((number) << 3 | PROTOBUF_C_WIRE_TYPE_##type)
#define IR_VERSION_TAG TAG(1, VARINT)
#define TENSOR_NAME_TAG TAG(8, LENGTH_PREFIXED)
#define TENSOR_LOCATION_TAG TAG(14, VARINT)

/*
 * The first IR version with operator sets. Accepting version 1 would take a TensorFlow SavedModel
 * for ONNX, as it starts with the same bytes.
 */
#define FIRST_IR_VERSION 3
#define NB_SIZE_CLASSES 32

struct wire {
	const uint8_t *at;
	const uint8_t *end;
};

struct survey {
	struct qnn_graph *graph;
	const uint8_t *file;
	size_t nb_nodes;
};

/*
 * For each message protobuf-c takes and frees work tables, 16 times the size of a tree's attribute
 * or more. Their sizes are powers of two, so keeping one freed block of each such size serves them.
 */
struct recycler {
	struct qnn_graph *graph;
	void *last[NB_SIZE_CLASSES];
	bool is_free[NB_SIZE_CLASSES];
};

static bool
read_varint(struct wire *wire, uint64_t *value)
{
	*value = 0;
	for (unsigned int shift = 0; shift < 64 && wire->at < wire->end; shift += 7) {
		uint8_t byte = *wire->at++;

		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/* Steps over one field. */
static bool
read_field(struct wire *wire, uint64_t *tag, struct wire *payload)
{
	uint64_t length;

	if (!read_varint(wire, tag) || *tag > UINT32_MAX)
		return false;
	switch (*tag & 7) {
	case PROTOBUF_C_WIRE_TYPE_VARINT:
		payload->at = wire->at;
		payload->end = wire->end;
		return read_varint(wire, &length);
	case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
		if (!read_varint(wire, &length))
			return false;
		break;
	case PROTOBUF_C_WIRE_TYPE_32BIT:
		length = sizeof(uint32_t);
		break;
	case PROTOBUF_C_WIRE_TYPE_64BIT:
		length = sizeof(uint64_t);
		break;
	default:
		return false;
	}
	if (length > (size_t)(wire->end - wire->at))
		return false;
	*payload = (struct wire){wire->at, wire->at + length};
	wire->at += length;
	return true;
}

/* Any engine would have to find that file through the working folder, which may hold another's. */
static void
refuse_external_data(struct qnn_graph *graph, struct wire tensor)
{
	struct wire payload, name = {0};
	uint64_t tag, location = 0;

	while (tensor.at < tensor.end && read_field(&tensor, &tag, &payload)) {
		if (tag == TENSOR_NAME_TAG)
			name = payload;
		else if (tag == TENSOR_LOCATION_TAG)
			read_varint(&payload, &location);
	}
	if ((uint32_t)location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL)
		qnn_graph_fail(
			graph, -ENOTSUP,
			"tensor '%s': its data is in an external file; put the weights inside the "
			"model with onnx.save(onnx.load(path), new_path), or export from PyTorch "
			"with external_data=False",
			qnn_graph_name(graph, name.at, name.end - name.at));
}

static void
survey_message(struct survey *survey, const ProtobufCMessageDescriptor *type, struct wire wire,
	       unsigned int depth)
{
	struct qnn_graph *graph = survey->graph;
	uint64_t seen = 0; /* No message of ONNX has as many as 64 fields. */

	if (depth > ONNX_MAX_NESTING)
		qnn_graph_fail(graph, -ENOTSUP, "messages are nested more than %d deep",
			       ONNX_MAX_NESTING);
	if (type == &onnx__node_proto__descriptor && ++survey->nb_nodes > QNN_MAX_NODES)
		qnn_graph_fail(graph, -ENOTSUP, "the model has more than %d nodes", QNN_MAX_NODES);
	if (type == &onnx__tensor_proto__descriptor)
		refuse_external_data(graph, wire);

	while (wire.at < wire.end && graph->status == 0) {
		const ProtobufCFieldDescriptor *field;
		size_t offset = wire.at - survey->file;
		struct wire payload;
		uint64_t tag, bit;

		if (!read_field(&wire, &tag, &payload)) {
			qnn_graph_fail(graph, -EINVAL,
				       "the ONNX file is damaged or cut short at byte %zu", offset);
			return;
		}
		if ((tag & 7) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
			continue;
		field = protobuf_c_message_descriptor_get_field(type, tag >> 3);
		if (field == NULL || field->type != PROTOBUF_C_TYPE_MESSAGE)
			continue;
		bit = UINT64_C(1) << (field - type->fields);
		if (field->label != PROTOBUF_C_LABEL_REPEATED && (seen & bit) != 0)
			qnn_graph_fail(graph, -EINVAL,
				       "the ONNX file is damaged: a second '%s' at byte %zu",
				       field->name, offset);
		seen |= bit;
		survey_message(survey, field->descriptor, payload, depth + 1);
	}
}

static void *
recycler_alloc(void *context, size_t size)
{
	struct recycler *recycler = context;
	unsigned int order;

	if (size > UINT32_MAX || __builtin_popcount(size) != 1)
		return qnn_graph_alloc(recycler->graph, 1, size);
	order = __builtin_ctz(size);
	if (!recycler->is_free[order])
		recycler->last[order] = qnn_graph_alloc(recycler->graph, 1, size);
	recycler->is_free[order] = false;
	return recycler->last[order];
}

static void
recycler_free(void *context, void *block)
{
	struct recycler *recycler = context;

	for (unsigned int order = 0; order < NB_SIZE_CLASSES; order++) {
		if (recycler->last[order] == block)
			recycler->is_free[order] = true;
	}
}

bool
qnn_onnx_matches(const void *file, size_t size)
{
	const uint8_t *bytes = file;

	return size >= 2 && bytes[0] == IR_VERSION_TAG && bytes[1] >= FIRST_IR_VERSION &&
	       bytes[1] < 0x80;
}

const Onnx__ModelProto *
qnn_onnx_decode(struct qnn_graph *graph, const void *file, size_t size)
{
	struct survey survey = {.graph = graph, .file = file};
	struct recycler recycler = {.graph = graph};
	ProtobufCAllocator allocator = {recycler_alloc, recycler_free, &recycler};
	const Onnx__ModelProto *model;

	survey_message(&survey, &onnx__model_proto__descriptor,
		       (struct wire){survey.file, survey.file + size}, 1);
	if (graph->status != 0)
		return NULL;
	model = onnx__model_proto__unpack(&allocator, size, file);
	if (model == NULL)
		return qnn_graph_fail(graph, -EINVAL,
				      "the ONNX file is damaged: a field has the wrong form");
	if (model->graph == NULL)
		return qnn_graph_fail(graph, -EINVAL, "the ONNX file has no graph");
	return model;
}
