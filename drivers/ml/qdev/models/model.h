/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A loaded model: what the application knows by one id. Its description and its statistics last
 * from load to unload, while an update or a replacement gives it another program.
 */

#ifndef QDEV_MODEL_H
#define QDEV_MODEL_H

#include <rte_mldev.h>

#include "base/latency.h"
#include "base/segments.h"
#include "models/program.h"
#include "models/scratch.h"
#include "qdev_io_converter.h"

/* A runner has at least this much room for copies of tensors that straddle two segments. */
#define QDEV_BOUNCE_SIZE (16 * 1024)

/* An xstat's name must hold this much of the file's name, a number and its own suffix. */
#define QDEV_MODEL_NAME_LENGTH 96

/* What one runner has seen of a model. */
struct __rte_cache_aligned qdev_run_stats {
	RTE_ATOMIC(uint32_t) until_timed; /* Engine calls to pass before one is timed. */
	RTE_ATOMIC(uint64_t) calls[QNN_MAX_BATCH + 1]; /* By their number of samples. */
	struct qdev_summary run_time;
};

/* What the dequeuing thread of one queue pair has seen of a model. */
struct __rte_cache_aligned qdev_op_stats {
	RTE_ATOMIC(uint64_t) errors;
	struct qdev_summary device_time; /* Simulated, without the wait for an engine. */
	struct qdev_summary total_time;	 /* From enqueue to completion. */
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
	enum rte_ml_io_layout layout;
	struct qdev_scratch_pool *pool; /* It also says how many runners there are. */
	uint16_t nb_queues;
};

struct qdev_model {
	struct qdev_run_stats *run_stats; /* For each runner. */
	struct qdev_op_stats *op_stats;	  /* For each queue pair. */
	bool is_one_to_one;		  /* It has one input and one output, of these sizes: */
	uint32_t input_size;
	uint32_t output_size;
	uint64_t sample_size; /* Of all inputs and outputs. */
	uint16_t max_batches;
	struct qdev_side inputs;
	struct qdev_side outputs;

	/* For control calls. The fast path finds a program in the table of started ones. */
	struct qdev_program *program;
	struct qdev_model_config config;
	char name[QDEV_MODEL_NAME_LENGTH + sizeof("_65535")];
	uint64_t wb_size;
	/* What the counters above held at their last reset. */
	uint64_t calls_at_reset[QNN_MAX_BATCH + 1];
	uint64_t errors_at_reset;

	struct qdev_histogram run_times;
	struct qdev_histogram total_times;
};

/* The fast path reads these inside a guard, and each entry is stored with release. */
struct qdev_model_table {
	RTE_ATOMIC(struct qdev_program *) started[QDEV_MAX_MODELS];
	RTE_ATOMIC(struct qdev_model *) loaded[QDEV_MAX_MODELS];
};

/* Both return NULL for any id that has none. */
static inline struct qdev_model *
qdev_loaded_model(struct qdev_model_table *table, uint32_t model_id)
{
	return model_id < QDEV_MAX_MODELS ? qdev_acquire(&table->loaded[model_id]) : NULL;
}

static inline struct qdev_program *
qdev_started_program(struct qdev_model_table *table, uint32_t model_id)
{
	return model_id < QDEV_MAX_MODELS ? qdev_acquire(&table->started[model_id]) : NULL;
}

/* The error for an op whose model has no started program. */
static inline enum rte_pmd_qdev_error
qdev_why_not_started(struct qdev_model_table *table, uint32_t model_id)
{
	return qdev_loaded_model(table, model_id) != NULL ? RTE_PMD_QDEV_ERROR_MODEL_STOPPED :
							    RTE_PMD_QDEV_ERROR_BAD_MODEL;
}

/* Makes a model that owns the program. Without memory it frees the program and returns NULL. */
struct qdev_model *qdev_model_create(const struct qdev_model_config *config,
				     struct qdev_program *program);

void qdev_model_free(struct qdev_model *model);

/* Readies a program with the model's ports to run as that model. Returns false without memory. */
bool qdev_model_attach(struct qdev_model *model, struct qdev_program *program);

/* Frees a program that no op uses, and gives back its scratch. */
void qdev_model_drop(struct qdev_model *model, struct qdev_program *program);

/* Takes the scales and zero points of the model's program. Nobody may be converting meanwhile. */
void qdev_model_adopt_scales(struct qdev_model *model);

#endif /* QDEV_MODEL_H */
