/* SPDX-License-Identifier: BSD-3-Clause */

/* What the benchmark's Python calls through ctypes. native.py repeats these prototypes. */

#ifndef BENCH_HOST_H
#define BENCH_HOST_H

#include <stddef.h>
#include <stdint.h>

#include "simd_isa.h"

struct rte_ml_op;

/* device.c: an application of the rte_ml API. An int is an ID or 0, or negative on failure. */

int bench_eal_init(const char *plugin, unsigned int cpu);

/* A started device, with no devargs. */
int bench_device_open(const char *name);
int bench_device_close(const char *name, int device);

int bench_model_start(int device, void *file, size_t size);
int bench_model_stop(int device, int model);

/* Sizes in bytes of one sample: in the model's own types, and as float32. */
struct bench_sizes {
	uint64_t input, output, real_input, real_output;
};

/* A single-sample op with buffers of its own. NULL if memory runs out. */
struct rte_ml_op *bench_op_create(int model, const struct bench_sizes *sizes, const void *input,
				  const float *real_input);
const void *bench_op_output(const struct rte_ml_op *op);
void bench_op_free(struct rte_ml_op *op);

#define BENCH_MAX_BURST 256

/* Enqueues the ops and dequeues them again. The pipeline also quantizes and dequantizes each. */
void bench_burst(int device, struct rte_ml_op **ops, unsigned int nb_ops);
void bench_pipeline(int device, struct rte_ml_op **ops, unsigned int nb_ops);

/* How many ops and conversions have failed so far. */
uint64_t bench_failures(void);

/* calls.c: the one loop that times every runtime. */

/* Any C function of up to eight integers or pointers. Both ABIs let it ignore the others. */
struct bench_call {
	void (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
			 uintptr_t, uintptr_t);
	uintptr_t args[8];
};

/* Makes count calls, from the first on and round the list. Returns their CPU time in ns. */
uint64_t bench_time_calls(const struct bench_call *calls, size_t nb_calls, size_t first,
			  size_t count);

/* Goes round the list from its start, and stores how long each call took by the wall clock. */
void bench_time_each(const struct bench_call *calls, size_t nb_calls, uint64_t *times,
		     size_t count);

/* facts.c: what the engine knows of a model file and of the CPU. */

/* Returns 0 with a JSON object in the text, or else -errno with a message. free() the text. */
int bench_describe(const void *file, size_t size, char **text);
const char *bench_isa_name(void);

/* peak.c: loops of nothing but arithmetic. Each returns how many multiply-accumulates it did. */
#define BENCH_DECLARE_PEAKS(isa, ISA, bits) \
	uint64_t bench_peak_f32_##isa(void); \
	uint64_t bench_peak_int8_##isa(void);
SIMD_FOREACH_ISA(BENCH_DECLARE_PEAKS)

#endif /* BENCH_HOST_H */
