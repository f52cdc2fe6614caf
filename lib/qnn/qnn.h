/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The native inference engine. It reads a model's file, plans all memory at load and then runs
 * batches of samples with no allocation, lock or system call.
 *
 * Functions that can fail return 0, -EINVAL for a damaged model, -ENOTSUP for a valid model that
 * the engine cannot run or that is past a limit, or -ENOMEM. They then fill in a qnn_error.
 */

#ifndef QNN_H
#define QNN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "qdev_io.h"
#include "simd_isa.h"

#define QNN_MAX_RANK 8
#define QNN_MAX_IO 256	 /* Inputs of one model, and outputs. */
#define QNN_MAX_BATCH 64 /* Samples in one call: one bit each in its result. */
#define QNN_NAME_SIZE 128
#define QNN_ALIGN 64 /* Of scratch memory. */

/* Printable ASCII on one line, whatever bytes the model's names hold. */
struct qnn_error {
	char text[1024];
};

struct qnn_shape {
	uint32_t rank;
	uint32_t dim[QNN_MAX_RANK];
};

/* One input or output, for one sample. A free batch dimension reads as 1. */
struct qnn_port {
	char name[QNN_NAME_SIZE]; /* Printable ASCII without quotes or backslashes. */
	enum qdev_io_type type;
	struct qnn_shape shape;
	uint32_t nb_elements;
	uint32_t size; /* In bytes. */
	float scale;   /* 1 unless quantized. */
	int32_t zero_point;
	/* Of an input that was only inspected: 1 + a free axis that is just assumed to be a batch.
	 */
	uint32_t unchecked_axis;
};

enum qnn_format {
	QNN_FORMAT_TFLITE,
	QNN_FORMAT_ONNX,
	QNN_FORMAT_LIGHTGBM,
	QNN_FORMAT_XGBOOST,
	QNN_FORMAT_CATBOOST,
};

/* Both are valid UTF-8, and may hold control characters. A list is a JSON array. */
struct qnn_metadata {
	const char *key;
	const char *value;
};

/* What a caller must know of a model to feed it. */
struct qnn_signature {
	char name[QNN_NAME_SIZE]; /* As a port's name; empty if the file has none. */
	enum qnn_format format;
	enum qdev_io_rounding rounding; /* How the format quantizes. */
	uint32_t nb_inputs;
	uint32_t nb_outputs;
	uint32_t nb_metadata;
	/* These belong to the model. */
	struct qnn_port *inputs;
	struct qnn_port *outputs;
	struct qnn_metadata *metadata;
};

/* Fixes the free dimensions of that name. A name that is a number means that axis of each input. */
struct qnn_dim {
	const char *name;
	uint32_t length;
};

/* Gives the memory that a model keeps. */
struct qnn_allocator {
	void *(*alloc)(void *context, size_t size); /* Zeroed, or NULL. */
	void (*free)(void *context, void *memory, size_t size);
	void *context;
};

struct qnn_config {
	enum simd_isa isa; /* Must be one that the CPU supports. */
	bool precise;	   /* Evaluate in float64 with plain loops. */
	uint32_t nb_dims;
	const struct qnn_dim *dims;
	struct qnn_allocator allocator; /* Without one, the heap serves. */
	bool describes_steps;		/* For qnn_model_steps(). */
	/* For tests: the name of an algorithm to use wherever it applies, whatever it costs. */
	const char *forced_algorithm;
};

/*
 * Where the samples of one call are: inputs[t][s] is input t of sample s. Buffers may have any
 * alignment, and nothing outside them is read or written. A sample's outputs may overlap its own
 * inputs.
 */
struct qnn_batch {
	uint32_t nb_samples; /* 1 to QNN_MAX_BATCH. */
	const void *(*inputs)[QNN_MAX_BATCH];
	void *(*outputs)[QNN_MAX_BATCH];
};

/* One step of a plan. A loop is one step, with all that it holds. */
struct qnn_step_info {
	char layers[QNN_NAME_SIZE]; /* What the file calls the layers that it computes. */
	const char *algorithm;
	struct qnn_shape shape; /* Of its result, for one sample. */
};

/* Adds up the time that each step takes, in the clock's unit. */
struct qnn_timer {
	uint64_t (*clock)(void);
	uint64_t *totals; /* One for each step. */
};

struct qnn_model;

/*
 * Reads only a model's signature, also when the engine lacks some of its operators. Such a model
 * cannot run.
 */
int qnn_model_inspect(const void *file, size_t size, const struct qnn_config *config,
		      struct qnn_model **model, struct qnn_error *error);

/* The file may have any alignment, and the model keeps no pointer into it. */
int qnn_model_load(const void *file, size_t size, const struct qnn_config *config,
		   struct qnn_model **model, struct qnn_error *error);

void qnn_model_free(struct qnn_model *model);

const struct qnn_signature *qnn_model_signature(const struct qnn_model *model);

/* The value of a key of the metadata, or NULL. */
const char *qnn_signature_metadata(const struct qnn_signature *signature, const char *key);

/* Such as "onnx". */
const char *qnn_format_name(enum qnn_format format);

/* Bytes of scratch that qnn_model_run() needs. It need not be initialised or kept between calls. */
size_t qnn_model_scratch_size(const struct qnn_model *model);

/*
 * Runs a batch. Threads may share a model if each brings its own scratch. A sample's result
 * depends on no other sample.
 *
 * Returns a mask with bit s set if sample s failed, which happens only when it holds an index, a
 * length or a category that is out of range. Such a sample's outputs are unspecified.
 */
uint64_t qnn_model_run(const struct qnn_model *model, void *scratch, const struct qnn_batch *batch);

/* The steps in the order that they run. Only a planned model with describes_steps has any. */
const struct qnn_step_info *qnn_model_steps(const struct qnn_model *model, uint32_t *count);

/* As qnn_model_run(), and times the steps of qnn_model_steps(). */
uint64_t qnn_model_run_timed(const struct qnn_model *model, void *scratch,
			     const struct qnn_batch *batch, const struct qnn_timer *timer);

#endif /* QNN_H */
