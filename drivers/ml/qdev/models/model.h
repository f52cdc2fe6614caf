/* SPDX-License-Identifier: BSD-3-Clause */

/* A loaded model: its program, the layout of its buffers, and what each thread needs to run it. */

#ifndef QDEV_MODEL_H
#define QDEV_MODEL_H

#include <rte_mldev.h>

#include "base/latency.h"
#include "base/segments.h"
#include "engines/engine.h"
#include "qdev_io_converter.h"

/* A runner's buffer for tensors that straddle two segments. */
#define QDEV_BOUNCE_SIZE (16 * 1024)

/* One runner's private part of a model. */
struct __rte_cache_aligned qdev_lane {
	void *context; /* The engine's. */
	char *bounce;  /* Takes the place of the runner's if that cannot hold one sample. */
	RTE_ATOMIC(uint32_t) until_timed; /* Engine calls to pass before one is timed. */
	RTE_ATOMIC(uint64_t) calls[QNN_MAX_BATCH + 1]; /* By their number of samples. */
	struct qdev_latency run_time;
};

/* What the dequeuing thread of one queue pair has seen of a model. */
struct __rte_cache_aligned qdev_tally {
	RTE_ATOMIC(uint64_t) errors;
	struct qdev_summary device_time; /* Simulated, without the wait for an engine. */
	struct qdev_latency total_time;	 /* From enqueue to completion. */
};

/* A model's inputs or its outputs. */
struct qdev_side {
	struct qdev_layout layout;
	struct qdev_layout float_layout; /* Of the same tensors as float32. */
	struct qdev_io_converter *converters;
	struct rte_ml_io_info *info; /* The start of the one block that holds all these arrays. */
	uint32_t (*shapes)[QNN_MAX_RANK];
};

struct qdev_model_config {
	enum qdev_engine_id engine;
	struct qnn_config qnn;
	enum rte_ml_io_layout layout;
	uint16_t nb_lanes;
	uint16_t nb_tallies;
};

struct qdev_model {
	struct qdev_lane *lanes;
	struct qdev_tally *tallies;
	bool is_one_to_one; /* It has one input and one output, of these sizes: */
	uint32_t input_size;
	uint32_t output_size;
	uint64_t sample_size; /* Of all inputs and outputs. */
	struct qdev_side inputs;
	struct qdev_side outputs;
	struct qdev_program program;
	enum qnn_format format;
	struct qdev_model_config config;
	char name[64 + 8]; /* The file's, until the device makes it unique. */
	uint64_t wb_size;
	/* What an xstats reset has taken off the lanes' and tallies' counters. */
	uint64_t calls_at_reset[QNN_MAX_BATCH + 1];
	uint64_t errors_at_reset;
};

/* Both return 0, or a negative errno with a message. */
int qdev_model_create(const struct qdev_model_config *config, const void *file, size_t size,
		      struct qdev_model **created, struct qnn_error *error);

/* Puts a retrained file in the place of a model that nobody runs. A failure changes nothing. */
int qdev_model_update(struct qdev_model *model, const void *file, size_t size,
		      struct qnn_error *error);

void qdev_model_free(struct qdev_model *model);

#endif /* QDEV_MODEL_H */
