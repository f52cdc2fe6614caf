/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs the graph under test through the planner, so that tests know nothing of kernels' insides. */

#ifndef KERNELS_ENGINE_H
#define KERNELS_ENGINE_H

#include "../graph/harness.h"

#define FOREACH_ISA(isa) \
	for (enum simd_isa(isa) = 0; (isa) < SIMD_ISA_COUNT; (isa)++) \
		if (simd_isa_is_supported(isa))

/* Starts an empty graph, with room for large constants and several plans. */
void begin(enum qnn_format format);

/* Makes the node the graph's one output, and lowers the graph. */
void finish(struct qnn_node *output);

struct engine {
	struct qnn_arena arena;
	const struct qnn_plan *plan;
	void *scratch;
};

void engine_init(struct engine *engine, enum simd_isa isa);
void engine_free(struct engine *engine);

/* Each array holds one tensor of all samples. They run in batches of at most batch_size. */
void engine_run(const struct engine *engine, const void *const *inputs, void *output,
		size_t nb_samples, uint32_t batch_size);

/* Samples, and the bytes that they must give. A batch_size of 0 means every size in turn. */
struct trial {
	uint32_t seed;
	const void *inputs[2];
	const void *expected;
	size_t nb_samples;
	uint32_t batch_size;
};

/* Fails the test unless every instruction set gives exactly the expected bytes. */
void assert_exact(const struct trial *trial);

/* The same, and again with each algorithm of layers that applies but is not the cheapest. */
void assert_exact_by_any_algorithm(const struct trial *trial);

/* Memory that lasts until the next begin(). */
void *allocate(size_t count, size_t size);

int8_t random_int8(void);

/* Spread evenly on a logarithmic scale. A quarter are powers of two, which make exact ties. */
float random_scale(double min, double max);

/* None, ReLU, or bounds that lie within the int8 results of a tensor with this scale. */
struct qnn_range random_range(float scale);

/* Runs the tests, and names the instruction sets that they skip. argv[1] is read by scaled(). */
int run_kernel_tests(int argc, char **argv, const struct CMUnitTest *tests, size_t count);

/* A number of trials, scaled by the percentage that the program was given. */
uint32_t scaled(uint32_t count);

#endif /* KERNELS_ENGINE_H */
