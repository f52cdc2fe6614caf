/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A program is a model file as an engine has loaded it. Loading one is the slow part of a load or
 * an update, and needs nothing of the device, so it happens outside every lock.
 */

#ifndef QDEV_PROGRAM_H
#define QDEV_PROGRAM_H

#include "base/common.h"
#include "engines/engine.h"
#include "models/metadata.h"
#include "qdev_io_converter.h"

struct qdev_model;
struct qdev_run_stats;
struct qdev_scratch;

struct qdev_program_config {
	enum qdev_engine_id engine;
	struct qnn_config qnn; /* Without an allocator: the program brings its own. */
	int socket_id;	       /* For the weights. */
};

/* Where each sample of a batch has one tensor. */
typedef const void *qdev_sample_row[QNN_MAX_BATCH];

/* One runner's memory for a program, worked out once so that a burst need not. */
struct qdev_workspace {
	char *scratch;
	qdev_sample_row *inputs; /* A row for each input, in the scratch block. */
	qdev_sample_row *outputs;
	struct qdev_run_stats *stats;
};

struct qdev_program {
	const struct qdev_engine *engine;
	void *handle;
	/* Set when a model takes the program. */
	struct qdev_model *model;
	struct qdev_scratch *scratch;
	struct qdev_workspace workspaces[QDEV_MAX_RUNNERS];

	/* Offsets in a scratch block, which begins with the engine's own part. */
	size_t rows_at;
	size_t step_times_at;
	size_t bounce_at;

	uint32_t nb_timed_steps; /* 0 without layer_stats=1. */
	RTE_ATOMIC(uint64_t) * step_cycles;
	RTE_ATOMIC(uint64_t) nb_timed_samples;

	int socket_id;
	enum simd_isa isa;
	size_t file_size;
	struct qnn_error reason;	/* Why this engine runs it. */
	struct qnn_signature signature; /* Its arrays belong to the engine. */
	struct qdev_metadata metadata;
};

/* Returns 0, or a negative errno with a message. */
int qdev_program_load(const struct qdev_program_config *config, const void *file, size_t size,
		      struct qdev_program **loaded, struct qnn_error *error);

void qdev_program_free(struct qdev_program *program);

/* Prepares the conversion of one of the program's ports. Fails for a scale that is unusable. */
int qdev_program_converter(const struct qdev_program *program, const struct qnn_port *port,
			   enum qdev_io_direction direction, struct qdev_io_converter *converter);

#endif /* QDEV_PROGRAM_H */
