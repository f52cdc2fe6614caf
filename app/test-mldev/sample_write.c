/* SPDX-License-Identifier: BSD-3-Clause */

/* Chooses the format of a file of results, and writes raw and .npy files. */

#include <limits.h>
#include <string.h>

#include "destination.h"
#include "file.h"
#include "report.h"
#include "sample_csv.h"
#include "sample_file.h"

static void
write_model_types(FILE *file, const void *content)
{
	const struct samples *samples = content;

	fwrite(samples->bytes, samples->tensors->nb_bytes, samples->count, file);
}

static void
write_raw(FILE *file, const void *content)
{
	const struct samples *samples = content;

	if (samples->verbatim == VERBATIM_ALL)
		write_model_types(file, samples);
	else
		fwrite(samples->floats, samples->tensors->nb_elements * sizeof(float),
		       samples->count, file);
}

/* Samples are joined along the batch dimension where there is one, else along a new one. */
static struct npy_shape
array_shape(const struct samples *samples)
{
	const struct tensors *tensors = samples->tensors;
	struct npy_shape shape = {1, {tensors->nb_elements}};

	if (tensors->count == 1) {
		shape = tensor_shape(tensors->list);
		if (shape.nb_dims > 0 && shape.dims[0] == tensors->nb_batches) {
			shape.dims[0] *= samples->count;
			return shape;
		}
	}
	memmove(shape.dims + 1, shape.dims, shape.nb_dims++ * sizeof(*shape.dims));
	shape.dims[0] = samples->count;
	return shape;
}

/* Whether the samples' bytes, in the model's own types, are an array of one NumPy type. */
static bool
is_uniform(const struct samples *samples)
{
	const struct tensors *tensors = samples->tensors;
	struct scalar_type type = tensors->list[0].type;

	for (unsigned int t = 0; t < tensors->count; t++) {
		if (!scalar_same_type(tensors->list[t].type, type) ||
		    !samples_are_verbatim(samples, &tensors->list[t]))
			return false;
	}
	return type.kind != SCALAR_BFLOAT && tensors->nb_bytes == tensors->nb_elements * type.size;
}

static bool
is_all_float32(const struct samples *samples)
{
	for (unsigned int t = 0; t < samples->tensors->count; t++) {
		if (samples_are_verbatim(samples, &samples->tensors->list[t]))
			return false;
	}
	return true;
}

static void
write_float64(FILE *file, const struct samples *samples)
{
	for (size_t sample = 0; sample < samples->count; sample++) {
		for (unsigned int t = 0; t < samples->tensors->count; t++) {
			const struct tensor *tensor = &samples->tensors->list[t];

			for (size_t i = 0; i < tensor->info.nb_elements; i++) {
				double value = (double)samples_value(samples, sample, tensor, i);

				fwrite(&value, sizeof(value), 1, file);
			}
		}
	}
}

static void
write_npy(FILE *file, const void *content)
{
	const struct samples *samples = content;
	const struct tensors *tensors = samples->tensors;
	struct npy_shape shape = array_shape(samples);

	if (is_all_float32(samples)) {
		npy_write_header(file, (struct scalar_type){SCALAR_FLOAT, sizeof(float)}, &shape);
		write_raw(file, samples);
	} else if (is_uniform(samples)) {
		npy_write_header(file, tensors->list[0].type, &shape);
		write_model_types(file, samples);
	} else {
		npy_write_header(file, (struct scalar_type){SCALAR_FLOAT, sizeof(double)}, &shape);
		write_float64(file, samples);
	}
}

/* Fails if a file of float32 values, or else of float64 ones, would round one of the integers. */
static int
check_exact(const char *path, const struct samples *samples, bool is_float32)
{
	for (unsigned int t = 0; t < samples->tensors->count; t++) {
		const struct tensor *tensor = &samples->tensors->list[t];
		size_t count = tensor->info.nb_elements;

		if (!samples_are_integers(samples, tensor))
			continue;
		for (size_t i = 0; i < samples->count * count; i++) {
			long double value = samples_value(samples, i / count, tensor, i % count);

			if (value != (is_float32 ? (float)value : (double)value))
				return FAIL(
					"cannot write %s: sample %zu of output \"%s\" is %.0Lf, "
					"which %s would round: name a .csv file, or with "
					"--only_output an .npy file",
					path, i / count, tensor->info.name, value,
					is_float32 ? "raw float32" : "float64");
		}
	}
	return 0;
}

int
sample_file_write(const char *path, const char *suffix, const struct samples *samples)
{
	char name[PATH_MAX + 32];

	if (destination_is_stream(path)) {
		suffix = "";
	} else {
		snprintf(name, sizeof(name), "%s.q%s", path, suffix);
		if (destination_write(name, write_model_types, samples) < 0)
			return -1;
	}
	snprintf(name, sizeof(name), "%s%s", path, suffix);
	if (file_has_extension(path, ".csv"))
		return destination_write(name, sample_csv_print_commas, samples);
	if (file_has_extension(path, ".tsv"))
		return destination_write(name, sample_csv_print_tabs, samples);
	if (file_has_extension(path, ".npy")) {
		if (!is_uniform(samples) && check_exact(name, samples, false) < 0)
			return -1;
		return destination_write(name, write_npy, samples);
	}
	if (samples->verbatim != VERBATIM_ALL && check_exact(name, samples, true) < 0)
		return -1;
	return destination_write(name, write_raw, samples);
}
