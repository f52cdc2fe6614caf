/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A change of bytes that alters a protobuf's length rarely leaves a file that parses. So most
 * mutations change one field of the parsed model, and write the model again.
 */

#include <stdlib.h>
#include <string.h>

#include "onnx/decode.h"
#include "onnx/operator.h"

/* Only libFuzzer has this, and only libFuzzer calls the mutator. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

struct mutator {
	struct qnn_graph graph; /* For its memory. */
	Onnx__GraphProto *root; /* The innermost graph on the way down, whose names are drawn. */
	unsigned int seed;
};

static size_t
below(struct mutator *m, size_t bound)
{
	return (size_t)rand_r(&m->seed) % bound;
}

static int64_t
any_integer(struct mutator *m)
{
	static const int64_t edges[] = {INT64_MIN, INT32_MIN, -129,	 255,	     1000,
					65536,	   1 << 27,   INT32_MAX, UINT32_MAX, INT64_MAX};

	return below(m, 5) == 0 ? edges[below(m, QNN_DIM(edges))] : (int64_t)below(m, 23) - 3;
}

static const char *
any_tensor_name(struct mutator *m)
{
	const Onnx__GraphProto *root = m->root;
	size_t index = below(m, root->n_node + root->n_initializer + root->n_input + 1);

	if (index < root->n_node)
		return root->node[index]->n_output > 0 ? root->node[index]->output[0] : "";
	index -= root->n_node;
	if (index < root->n_initializer)
		return onnx_text(root->initializer[index]->name);
	index -= root->n_initializer;
	return index < root->n_input ? onnx_text(root->input[index]->name) : "";
}

/* The reader joins the domain and the type with a dot, so the whole name can stand as the type. */
static void
change_operator(struct mutator *m, Onnx__NodeProto *node)
{
	const struct onnx_operator *family = qnn_onnx_families[below(m, ONNX_NB_FAMILIES)];
	size_t count = 1;

	while (family[count].name != NULL)
		count++;
	node->op_type = (char *)family[below(m, count)].name;
	node->domain = NULL;
}

static void
change_bytes(struct mutator *m, ProtobufCBinaryData *bytes)
{
	int64_t value = any_integer(m);

	if (bytes->len >= sizeof(value) && below(m, 2) == 0)
		memcpy(bytes->data + below(m, bytes->len / sizeof(value)) * sizeof(value), &value,
		       sizeof(value));
	else if (bytes->len > 0)
		LLVMFuzzerMutate(bytes->data, bytes->len, bytes->len);
}

static size_t
item_size(ProtobufCType type)
{
	switch (type) {
	case PROTOBUF_C_TYPE_INT32:
	case PROTOBUF_C_TYPE_ENUM:
	case PROTOBUF_C_TYPE_FLOAT:
		return sizeof(int32_t);
	case PROTOBUF_C_TYPE_BYTES:
		return sizeof(ProtobufCBinaryData);
	default:
		return sizeof(int64_t);
	}
}

/* Drops or repeats an item. */
static void
change_length(struct mutator *m, char **items, size_t *count, size_t size)
{
	char *longer = qnn_graph_alloc(&m->graph, *count + 1, size);
	size_t index = below(m, *count);

	if (longer == NULL || below(m, 2) == 0) {
		memmove(*items + index * size, *items + (index + 1) * size,
			(--*count - index) * size);
		return;
	}
	memcpy(mempcpy(longer, *items, *count * size), *items + index * size, size);
	*items = longer;
	++*count;
}

/* One item of a field that is in use, or NULL. May change the length of a list instead. */
static void *
pick_item(struct mutator *m, ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
	  bool *is_done)
{
	char *member = (char *)message + field->offset;
	void *quantifier = (char *)message + field->quantifier_offset;
	size_t size = item_size(field->type);

	if (field->label != PROTOBUF_C_LABEL_REPEATED) {
		if ((field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0)
			return *(uint32_t *)quantifier == field->id ? member : NULL;
		if (field->quantifier_offset != 0)
			return *(protobuf_c_boolean *)quantifier ? member : NULL;
		return *(void **)member != NULL ? member : NULL;
	}
	if (*(size_t *)quantifier == 0)
		return NULL;
	*is_done = below(m, 8) == 0;
	if (!*is_done)
		return *(char **)member + below(m, *(size_t *)quantifier) * size;
	change_length(m, (char **)member, quantifier, size);
	return NULL;
}

/* Walks down from a message at random until it has changed something. */
static void
mutate(struct mutator *m, ProtobufCMessage *message)
{
	bool is_done = false;

	for (int attempt = 0; attempt < 200 && !is_done; attempt++) {
		const ProtobufCMessageDescriptor *type = message->descriptor;
		const ProtobufCFieldDescriptor *field = &type->fields[below(m, type->n_fields)];
		void *item = pick_item(m, message, field, &is_done);
		int64_t value = any_integer(m);

		if (item == NULL || strcmp(field->name, "name") == 0)
			continue;
		is_done = field->type != PROTOBUF_C_TYPE_MESSAGE;
		if (field->descriptor == &onnx__graph_proto__descriptor)
			m->root = *(Onnx__GraphProto **)item;
		if (!is_done)
			message = *(ProtobufCMessage **)item;
		else if (strcmp(field->name, "op_type") == 0)
			change_operator(m, (Onnx__NodeProto *)message);
		else if (field->type == PROTOBUF_C_TYPE_STRING)
			*(const char **)item = any_tensor_name(m);
		else if (field->type == PROTOBUF_C_TYPE_BYTES)
			change_bytes(m, item);
		else if (field->type == PROTOBUF_C_TYPE_FLOAT)
			LLVMFuzzerMutate(item, sizeof(float), sizeof(float));
		else
			memcpy(item, &value, item_size(field->type));
	}
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	struct mutator m = {.seed = seed};
	Onnx__ModelProto *model = NULL;
	struct qnn_error error;

	qnn_graph_init(&m.graph, size, &error);
	if (below(&m, 4) != 0)
		model = (Onnx__ModelProto *)qnn_onnx_decode(&m.graph, data, size);
	if (model != NULL) {
		m.root = model->graph;
		mutate(&m, below(&m, 10) == 0 ? &model->base : &model->graph->base);
	}
	if (model != NULL && onnx__model_proto__get_packed_size(model) <= max_size)
		size = onnx__model_proto__pack(model, data);
	else
		size = LLVMFuzzerMutate(data, size, max_size);
	qnn_graph_free(&m.graph);
	return size;
}
