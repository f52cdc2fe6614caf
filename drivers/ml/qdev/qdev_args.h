/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's arguments. */

#ifndef QDEV_ARGS_H
#define QDEV_ARGS_H

#include <stdio.h>

#include "base/common.h"
#include "rte_pmd_qdev.h"

#define QDEV_ARGS_USAGE \
	"engine=auto|native|onnxruntime|null precise=0|1 layout=packed|split " \
	"simd_bits=auto|64|128|256|512 dim=<name>:<int> layer_stats=0|1 " \
	"workers=<int> worker_cpus=<list> profile=none|cn10k memory_kb=<int> " \
	"latency_us=<int> jitter_us=<int> sample_ns=<int> hw_engines=<int> seed=<int> " \
	"fail_every=<int> fail_rate=<float> timeout_rate=<float> timeout_us=<int> " \
	"corrupt_rate=<float> refuse_rate=<float> fail_loads=<int> fail_starts=<int>"

#define QDEV_ARGS_MESSAGE_SIZE 640
#define QDEV_MAX_DIMS 8
#define QDEV_DIM_NAME_SIZE 128

struct qdev_cpu_list {
	uint32_t count;
	uint16_t cpus[QDEV_MAX_WORKERS];
};

/* Each name is there once. */
struct qdev_dim_list {
	uint32_t count;
	struct {
		char name[QDEV_DIM_NAME_SIZE];
		uint32_t size;
	} dims[QDEV_MAX_DIMS];
};

struct qdev_args {
	uint32_t engine;  /* enum qdev_engine_id */
	uint32_t layout;  /* enum rte_ml_io_layout */
	uint32_t profile; /* enum qdev_profile_id */
	uint32_t precise;
	uint32_t simd_bits; /* The index of the choice: see qdev_args_simd_bits(). */
	uint32_t layer_stats;
	uint32_t workers;
	uint32_t memory_kb; /* 0 for no limit. */
	struct qdev_cpu_list worker_cpus;
	struct rte_pmd_qdev_timing timing;
	struct rte_pmd_qdev_faults faults;
	struct qdev_dim_list dim;
};

/* Returns 0, or a negative errno with a message of printable ASCII that says what is allowed. */
int qdev_args_parse(struct qdev_args *args, const char *text, char message[QDEV_ARGS_MESSAGE_SIZE]);

/* The widest vectors that the arguments allow. */
unsigned int qdev_args_simd_bits(const struct qdev_args *args);

/* Prints every argument in the form that qdev_args_parse() reads. */
void qdev_args_print(const struct qdev_args *args, FILE *file);

#endif /* QDEV_ARGS_H */
