/* SPDX-License-Identifier: BSD-3-Clause */

/* Short ways to build a graph in a test, to run it in float64 and to describe it. */

#ifndef GRAPH_HARNESS_H
#define GRAPH_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "graph/build.h"
#include "graph/forest.h"

/* The graph under test, which everything here builds into. */
extern struct qnn_graph *const graph;

#define INT8 QDEV_IO_TYPE_INT8
#define UINT8 QDEV_IO_TYPE_UINT8
#define INT16 QDEV_IO_TYPE_INT16
#define INT32 QDEV_IO_TYPE_INT32
#define INT64 QDEV_IO_TYPE_INT64
#define FLOAT16 QDEV_IO_TYPE_FLOAT16
#define FLOAT32 QDEV_IO_TYPE_FLOAT32
#define FLOAT64 QDEV_IO_TYPE_FLOAT64

#define COUNT(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define SHAPE(...) ((struct qnn_shape){COUNT(uint32_t, __VA_ARGS__), {__VA_ARGS__}})
#define QUANT(scale, zero_point) \
	((struct qnn_quant){1, 0, (const float[]){scale}, (const int32_t[]){zero_point}})
#define PLAIN ((struct qnn_quant){0})
#define RANGE(min, max) ((struct qnn_range){true, min, max})
#define ADD(kind, ...) qnn_graph_add(graph, &(struct qnn_node){.op = QNN_OP_##kind, __VA_ARGS__})
#define BINARY(kind, a, b) qnn_build_binary(graph, QNN_BINARY_##kind, a, b)
#define TRANSPOSE(x, ...) qnn_build_transpose(graph, x, (const uint32_t[QNN_MAX_RANK]){__VA_ARGS__})
#define RESHAPE(x, ...) qnn_build_reshape(graph, x, &SHAPE(__VA_ARGS__))
#define FLOATS(shape, ...) constant(FLOAT32, PLAIN, shape, (const float[]){__VA_ARGS__})
#define INT64S(shape, ...) constant(INT64, PLAIN, shape, (const int64_t[]){__VA_ARGS__})

/* A test that starts with an empty graph for a tiny ONNX file. */
#define GRAPH_TEST(test) cmocka_unit_test_setup_teardown(test, graph_set_up, graph_tear_down)

int graph_set_up(void **state);
int graph_tear_down(void **state);
void restart(enum qnn_format format, size_t file_size);

void seed_random(uint64_t seed);
uint32_t random_below(uint32_t end);
double random_between(double min, double max);

#define PICK(type, ...) ((type[]){__VA_ARGS__}[random_below(COUNT(type, __VA_ARGS__))])

static inline bool
one_in(uint32_t count)
{
	return random_below(count) == 0;
}

/* An input that is marked as one of the model's. */
struct qnn_node *typed_input(enum qdev_io_type type, struct qnn_quant quant,
			     struct qnn_shape shape);
struct qnn_node *input(struct qnn_shape shape);

/* With a copy of the data. */
struct qnn_node *constant(enum qdev_io_type type, struct qnn_quant quant, struct qnn_shape shape,
			  const void *data);
struct qnn_node *random_floats(struct qnn_shape shape, double min, double max);

struct qnn_node *convert(struct qnn_node *x, enum qdev_io_type type, struct qnn_quant quant);
struct qnn_node *clip(struct qnn_node *x, float min, float max);

/* Fails the test, with the graph's message, if the graph has failed. */
void assert_built(void);

/* The operators in order, without inputs and constants: "dense:int8+range reshape". */
const char *describe(void);

/* Fails the test unless the graph holds only what qnn_passes_lower() promises. */
void assert_lowered(void);

/* Buffers for the samples of a batch, each of exactly its size. */
struct qnn_batch *batch_create(uint32_t nb_samples);
void batch_free(struct qnn_batch *batch);

/* Plain integers get values in [-8, 8], and floats in [-2, 2]. */
void batch_randomize(const struct qnn_batch *batch);

/* Prunes the graph and runs it in float64. Returns the mask of failed samples. */
uint64_t run_precise(const struct qnn_batch *batch);

/* The real value of an element of an output. */
double output_at(const struct qnn_batch *batch, uint32_t output, uint32_t sample, size_t index);

/* Whether the last plan gave a node to the algorithm. The name is the pointer that its table has.
 */
bool is_in_use(const char *algorithm);

#endif /* GRAPH_HARNESS_H */
