/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs a model on made-up inputs at load, to learn what its file does not say. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>

#include "base/common.h"
#include "engines/engine.h"
#include "engines/onnxruntime/session.h"
#include "qdev_io_converter.h"
#include "qdev_io_type.h"

/* Rounding may make a batch differ from its samples by this share. */
#define TOLERANCE 1e-3

/* Made-up inputs. A real element is real + spread * (1 + its place % 5), for each sample. */
struct trial {
	uint32_t nb_samples;
	float integer, real, spread[2];
};

static void
fill_input(const struct ort_model *model, uint32_t index, const struct trial *trial, char *data)
{
	const struct qnn_port *port = &model->ports[index];
	const enum qdev_io_type type =
		is_narrowed(model, index) ? QDEV_IO_TYPE_FLOAT64 : port->type;
	const size_t nb_samples = port->unchecked_axis != 0 ? trial->nb_samples : 1;
	struct qdev_io_format format = {.type = type, .scale = 1};
	struct qdev_io_converter converter;
	size_t run = 1; /* Neighbouring elements that belong to one sample. */

	for (uint32_t axis = port->unchecked_axis; axis < port->shape.rank; axis++)
		run *= port->shape.dim[axis];
	qdev_io_converter_init(&converter, QDEV_IO_FROM_FLOAT32, &format, SIMD_ISA_GENERIC);
	for (size_t i = 0; i < nb_samples * port->nb_elements; i++) {
		const size_t sample = i / run % nb_samples,
			     place = i / run / nb_samples * run + i % run;
		const float spread = port->unchecked_axis != 0 ? trial->spread[sample] : 0;
		const float value = qdev_io_type_is_integer(type) ?
					    trial->integer :
					    trial->real + spread * (float)(1 + place % 5);

		qdev_io_converter_run(&converter, &value, data + i * qdev_io_type_size(type), 1);
	}
}

static bool
run_trial(const struct ort_model *model, struct trial trial, char *scratch, OrtValue **values)
{
	for (uint32_t i = 0; i < model->nb_inputs; i++)
		fill_input(model, i, &trial,
			   scratch + model->own[i].scratch_offset * trial.nb_samples);
	return is_ok(qdev_ort_run(model, scratch, trial.nb_samples, values));
}

/* Gives each output the shape that it has had in a trial. After the first, sizes must agree. */
static int
take_shapes(struct ort_model *model, OrtValue *const *values, bool is_first,
	    struct qnn_error *error)
{
	for (uint32_t i = model->nb_inputs; i < model->nb_ports; i++) {
		struct qnn_port *port = &model->ports[i];
		size_t element_size = qdev_io_type_size(port->type), count;
		struct qnn_shape shape = {0};

		if (model->own[i].is_zipmap)
			continue;
		count = qdev_ort_measure(values[i], &shape);
		if (count == port->nb_elements)
			continue;
		if (!is_first)
			return QDEV_REFUSE(error, ENOTSUP,
					   "the size of output '%s' depends on the input's values",
					   port->name);
		if (count > UINT32_MAX / element_size)
			return QDEV_REFUSE(error, ENOTSUP,
					   "output '%s' has over %d dimensions or 4 GiB",
					   port->name, QNN_MAX_RANK);
		port->shape = shape;
		port->nb_elements = count;
		port->size = count * element_size;
	}
	return 0;
}

/*
 * Files state the shapes of their outputs loosely, so trial runs find them. The first trial sets
 * every integer input to 1, which suits a length, a divisor and most indices. A model that rejects
 * every trial keeps the shapes that its file states.
 */
static int
find_output_shapes(struct ort_model *model, char *scratch, struct qnn_error *error)
{
	static const struct trial trials[] = {
		{1, .integer = 1, .real = 1}, {1, .integer = 1}, {1, .integer = 0}};
	OrtValue *values[2 * QNN_MAX_IO] = {NULL};
	bool has_run = false;
	int ret = 0;

	for (size_t i = 0; i < RTE_DIM(trials) && ret == 0; i++) {
		if (has_run && trials[i].integer == 0)
			break;
		if (run_trial(model, trials[i], scratch, values)) {
			ret = take_shapes(model, values, !has_run, error);
			if (!has_run)
				qdev_ort_order_classes(model, values);
			has_run = true;
		}
		qdev_ort_release(model, values);
	}
	return ret;
}

/* An output's sum of squares, which is the same wherever a batch puts its samples. */
struct summary {
	size_t count;
	double squares;
};

/* Returns whether the model has run. Only float32 outputs are summed. */
static bool
summarize(const struct ort_model *model, struct trial trial, char *scratch, struct summary *outputs)
{
	OrtValue *values[2 * QNN_MAX_IO] = {NULL};
	const bool has_run = run_trial(model, trial, scratch, values);

	for (uint32_t i = model->nb_inputs; has_run && i < model->nb_ports; i++, outputs++) {
		float *data;

		*outputs = (struct summary){0};
		if (model->own[i].type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT ||
		    !is_ok(qdev_ort->GetTensorMutableData(values[i], (void **)&data)))
			continue;
		outputs->count = qdev_ort_measure(values[i], NULL);
		for (size_t k = 0; outputs->count != SIZE_MAX && k < outputs->count; k++)
			outputs->squares += (double)data[k] * data[k];
	}
	qdev_ort_release(model, values);
	return has_run;
}

enum {
	FIRST,
	FIRST_AGAIN,
	SECOND,
	BOTH,
	NB_RUNS
};

static bool
differ(double a, double b)
{
	return fabs(a - b) > TOLERANCE * fmax(fmax(a, b), TOLERANCE);
}

/* An output of one element is a final mean or sum, which stays one result for each sample. */
static bool
mixes_samples(const struct summary runs[NB_RUNS][QNN_MAX_IO], uint32_t output)
{
	const struct summary first = runs[FIRST][output], second = runs[SECOND][output];
	const struct summary both = runs[BOTH][output];

	if (runs[FIRST_AGAIN][output].squares != first.squares)
		return false; /* It draws random numbers, or gives NaN. */
	if (both.count == first.count)
		return first.count > 1 && differ(first.squares, second.squares);
	return both.count != 2 * first.count ||
	       differ(both.squares, first.squares + second.squares);
}

/*
 * Along a batch, two samples together give what they give apart. A dynamic scale is the same only
 * for equal samples. A model that rejects the trial, as one that is built for one sample does,
 * passes.
 */
static int
check_batch(const struct ort_model *model, const struct qnn_port *input, char *scratch,
	    struct summary runs[NB_RUNS][QNN_MAX_IO], struct qnn_error *error)
{
	const float first = 0.125f, second = model->has_dynamic_scales ? first : -0.0625f;
	const struct trial trials[] = {
		[FIRST] = {1, 1, 0.5f, {first}},
		[FIRST_AGAIN] = {1, 1, 0.5f, {first}},
		[SECOND] = {1, 1, 0.5f, {second}},
		[BOTH] = {2, 1, 0.5f, {first, second}},
	};

	for (size_t i = 0; i < NB_RUNS; i++)
		if (!summarize(model, trials[i], scratch, runs[i]))
			return 0;
	for (uint32_t i = model->nb_inputs; i < model->nb_ports; i++)
		if (mixes_samples(runs, i - model->nb_inputs))
			return QDEV_REFUSE(
				error, ENOTSUP,
				"input '%s': dimension %u is free, and output '%s' shows that "
				"it is not a batch; set its length with the devarg dim=%u:N",
				input->name, input->unchecked_axis - 1, model->ports[i].name,
				input->unchecked_axis - 1);
	return 0;
}

int
qdev_ort_run_trials(struct ort_model *model, struct qnn_error *error)
{
	char *scratch = aligned_alloc(QNN_ALIGN, 2 * model->scratch_size + QNN_ALIGN);
	struct summary(*runs)[QNN_MAX_IO] = calloc(NB_RUNS, sizeof(*runs));
	const struct qnn_port *input = model->ports, *end = input + model->nb_inputs;
	int ret = scratch == NULL || runs == NULL ? QDEV_REFUSE(error, ENOMEM, "out of memory") :
						    find_output_shapes(model, scratch, error);

	while (input < end && input->unchecked_axis == 0)
		input++;
	if (ret == 0 && input < end)
		ret = check_batch(model, input, scratch, runs, error);
	free(runs);
	free(scratch);
	return ret;
}
