/* SPDX-License-Identifier: BSD-3-Clause */

/* Follows the offsets of a flatbuffer, and checks each against the size of the file. */

#include "tflite/flatbuffer.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* A vtable starts with its own size and the table's; the fields' offsets follow. */
#define VTABLE_HEADER (2 * sizeof(uint16_t))

const void *
qnn_fb_span(const struct qnn_fb *file, uint64_t at, uint64_t size)
{
	if (at <= file->size && size <= file->size - at)
		return file->bytes + at;
	return qnn_graph_fail(file->graph, -EINVAL,
			      "the file is cut short or damaged: it has %zu bytes, "
			      "but refers to %" PRIu64 " at offset %" PRIu64,
			      file->size, size, at);
}

/* Leaves the value as it is if the position is 0, which stands for absent. */
static void
load(const struct qnn_fb *file, size_t at, void *value, size_t size)
{
	const void *bytes = at != 0 ? qnn_fb_span(file, at, size) : NULL;

	if (bytes != NULL)
		memcpy(value, bytes, size);
}

/* Where the offset that is stored at a position leads. */
static size_t
follow(const struct qnn_fb *file, size_t at)
{
	uint32_t offset = 0;

	load(file, at, &offset, sizeof(offset));
	return at + offset;
}

static struct qnn_fb_table
open_table(const struct qnn_fb *file, size_t at)
{
	struct qnn_fb_table absent = {.file = file};
	int32_t distance = 0;
	uint16_t size = 0;
	size_t vtable;

	if (at == 0)
		return absent;
	load(file, at, &distance, sizeof(distance));
	vtable = at - (size_t)distance;
	load(file, vtable, &size, sizeof(size));
	if (size < VTABLE_HEADER || qnn_fb_span(file, vtable, size) == NULL) {
		qnn_graph_fail(file->graph, -EINVAL, "the table at offset %zu is damaged", at);
		return absent;
	}
	return (struct qnn_fb_table){file, at, vtable, (size - VTABLE_HEADER) / sizeof(uint16_t)};
}

struct qnn_fb_table
qnn_fb_root(const struct qnn_fb *file)
{
	uint32_t at = 0;

	if (qnn_fb_span(file, 0, sizeof(at)) != NULL)
		memcpy(&at, file->bytes, sizeof(at));
	if (at == 0)
		qnn_graph_fail(file->graph, -EINVAL, "the file has no root table");
	return open_table(file, at);
}

static size_t
find_field(struct qnn_fb_table table, uint32_t field)
{
	uint16_t offset = 0;

	if (field < table.nb_fields)
		load(table.file, table.vtable + VTABLE_HEADER + field * sizeof(offset), &offset,
		     sizeof(offset));
	return offset != 0 ? table.at + offset : 0;
}

bool
qnn_fb_has(struct qnn_fb_table table, uint32_t field)
{
	return find_field(table, field) != 0;
}

uint8_t
qnn_fb_u8(struct qnn_fb_table table, uint32_t field)
{
	uint8_t value = 0;

	load(table.file, find_field(table, field), &value, sizeof(value));
	return value;
}

int32_t
qnn_fb_i32(struct qnn_fb_table table, uint32_t field, int32_t absent)
{
	int32_t value = absent;

	load(table.file, find_field(table, field), &value, sizeof(value));
	return value;
}

uint64_t
qnn_fb_u64(struct qnn_fb_table table, uint32_t field)
{
	uint64_t value = 0;

	load(table.file, find_field(table, field), &value, sizeof(value));
	return value;
}

float
qnn_fb_f32(struct qnn_fb_table table, uint32_t field)
{
	float value = 0;

	load(table.file, find_field(table, field), &value, sizeof(value));
	return value;
}

struct qnn_fb_table
qnn_fb_table(struct qnn_fb_table table, uint32_t field)
{
	return open_table(table.file, follow(table.file, find_field(table, field)));
}

struct qnn_fb_vector
qnn_fb_vector(struct qnn_fb_table table, uint32_t field, size_t element_size)
{
	size_t at = follow(table.file, find_field(table, field));
	struct qnn_fb_vector vector = {table.file, at + sizeof(vector.length), 0};

	load(table.file, at, &vector.length, sizeof(vector.length));
	if (qnn_fb_span(table.file, vector.at, (uint64_t)vector.length * element_size) == NULL)
		return (struct qnn_fb_vector){.file = table.file};
	return vector;
}

const char *
qnn_fb_name(struct qnn_fb_table table, uint32_t field)
{
	struct qnn_fb_vector text = qnn_fb_vector(table, field, 1);

	return qnn_graph_name(table.file->graph, table.file->bytes + text.at, text.length);
}

static size_t
find_element(struct qnn_fb_vector vector, uint32_t index, size_t size)
{
	if (index < vector.length)
		return vector.at + index * size;
	qnn_graph_fail(vector.file->graph, -EINVAL, "the file refers to entry %u of a list of %u",
		       index, vector.length);
	return 0;
}

int32_t
qnn_fb_i32_at(struct qnn_fb_vector vector, uint32_t index)
{
	int32_t value = 0;

	load(vector.file, find_element(vector, index, sizeof(value)), &value, sizeof(value));
	return value;
}

int64_t
qnn_fb_i64_at(struct qnn_fb_vector vector, uint32_t index)
{
	int64_t value = 0;

	load(vector.file, find_element(vector, index, sizeof(value)), &value, sizeof(value));
	return value;
}

float
qnn_fb_f32_at(struct qnn_fb_vector vector, uint32_t index)
{
	float value = 0;

	load(vector.file, find_element(vector, index, sizeof(value)), &value, sizeof(value));
	return value;
}

struct qnn_fb_table
qnn_fb_table_at(struct qnn_fb_vector vector, uint32_t index)
{
	size_t at = find_element(vector, index, sizeof(uint32_t));

	return open_table(vector.file, follow(vector.file, at));
}
