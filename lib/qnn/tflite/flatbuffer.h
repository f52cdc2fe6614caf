/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Bounds-checked access to a flatbuffer of any alignment, on a little-endian CPU.
 *
 * What lies outside the file fails the graph and reads as absent, so callers need no test between
 * calls: an absent table has only default fields, and an absent vector is empty.
 */

#ifndef QNN_FLATBUFFER_H
#define QNN_FLATBUFFER_H

#include "graph/graph.h"

struct qnn_fb {
	struct qnn_graph *graph;
	const uint8_t *bytes;
	size_t size;
};

struct qnn_fb_table {
	const struct qnn_fb *file;
	size_t at; /* 0 if absent. */
	size_t vtable;
	uint32_t nb_fields;
};

struct qnn_fb_vector {
	const struct qnn_fb *file;
	size_t at; /* Of the first element. */
	uint32_t length;
};

/* The given bytes of the file, or NULL. */
const void *qnn_fb_span(const struct qnn_fb *file, uint64_t at, uint64_t size);

struct qnn_fb_table qnn_fb_root(const struct qnn_fb *file);

/* Fields of a table. */
bool qnn_fb_has(struct qnn_fb_table table, uint32_t field);
uint8_t qnn_fb_u8(struct qnn_fb_table table, uint32_t field);
int32_t qnn_fb_i32(struct qnn_fb_table table, uint32_t field, int32_t absent);
uint64_t qnn_fb_u64(struct qnn_fb_table table, uint32_t field);
float qnn_fb_f32(struct qnn_fb_table table, uint32_t field);
struct qnn_fb_table qnn_fb_table(struct qnn_fb_table table, uint32_t field);
struct qnn_fb_vector qnn_fb_vector(struct qnn_fb_table table, uint32_t field, size_t element_size);

/* A vector of tables, or of 32-bit integers. */
static inline struct qnn_fb_vector
qnn_fb_list(struct qnn_fb_table table, uint32_t field)
{
	return qnn_fb_vector(table, field, sizeof(uint32_t));
}

/* A string, as qnn_graph_name() returns it. */
const char *qnn_fb_name(struct qnn_fb_table table, uint32_t field);

/* Elements of a vector. An index past its end fails the graph. */
int32_t qnn_fb_i32_at(struct qnn_fb_vector vector, uint32_t index);
int64_t qnn_fb_i64_at(struct qnn_fb_vector vector, uint32_t index);
float qnn_fb_f32_at(struct qnn_fb_vector vector, uint32_t index);
struct qnn_fb_table qnn_fb_table_at(struct qnn_fb_vector vector, uint32_t index);

#endif /* QNN_FLATBUFFER_H */
