/* SPDX-License-Identifier: BSD-3-Clause */

/* Recognises the format of a file of samples, and reads raw and .npy files. */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "report.h"
#include "sample_csv.h"
#include "sample_file.h"

/* Four real float32 values pass for text less than once in a million times. */
#define MIN_TEXT_SIZE 16
#define ZIP_MAGIC "PK\3\4"

static bool
is_zip(struct file_data file)
{
	return file.size >= strlen(ZIP_MAGIC) &&
	       memcmp(file.bytes, ZIP_MAGIC, strlen(ZIP_MAGIC)) == 0;
}

static bool
is_text(struct file_data file)
{
	for (size_t i = 0; i < file.size; i++) {
		if (iscntrl(file.bytes[i]) && !isspace(file.bytes[i]))
			return false;
	}
	return file.size >= MIN_TEXT_SIZE && memchr(file.bytes, '\n', file.size) != NULL &&
	       report_is_utf8((const char *)file.bytes, file.size);
}

/* Raw files have no header, so text of a fitting size would pass for one. */
static bool
is_csv(const char *path, struct file_data file, bool quantized)
{
	return file_has_extension(path, ".csv") || file_has_extension(path, ".tsv") ||
	       file_has_extension(path, ".txt") || (!quantized && is_text(file));
}

static int
read_raw(const char *path, struct file_data file, const struct tensors *tensors, bool quantized,
	 struct samples *samples)
{
	size_t float_size = tensors->nb_elements * sizeof(float);
	size_t size = quantized ? tensors->nb_bytes : float_size;
	bool fits_quantized = file.size > 0 && file.size % tensors->nb_bytes == 0;

	if (file.size == 0 || file.size % size != 0)
		return FAIL("%s: expected a multiple of %zu bytes (%zu %s values a sample, as %s), "
			    "found %zu%s",
			    path, size, tensors->nb_elements, tensors->role,
			    quantized ? "the model's types" : "float32", file.size,
			    fits_quantized ? ", which would fit --quantized_io" : "");
	if (samples_alloc(samples, tensors, file.size / size,
			  quantized ? VERBATIM_ALL : VERBATIM_NONE) < 0)
		return -1;
	memcpy(quantized ? (void *)samples->bytes : samples->floats, file.bytes, file.size);
	return 0;
}

static struct npy_shape
without_unit_dims(struct npy_shape shape)
{
	struct npy_shape squeezed = {0};

	for (unsigned int d = 0; d < shape.nb_dims; d++) {
		if (shape.dims[d] != 1)
			squeezed.dims[squeezed.nb_dims++] = shape.dims[d];
	}
	return squeezed;
}

/* Whether the array is one item of this shape, or a list of them. */
static bool
is_list_of(const struct npy_array *array, struct npy_shape item)
{
	struct npy_shape found = without_unit_dims(array->shape);
	unsigned int extra;

	item = without_unit_dims(item);
	extra = found.nb_dims - item.nb_dims;
	return extra <= 1 &&
	       memcmp(found.dims + extra, item.dims, item.nb_dims * sizeof(*item.dims)) == 0;
}

static int
check_shape(const char *path, const struct npy_array *array, const struct tensors *tensors)
{
	struct npy_shape flat = {1, {tensors->nb_elements}};
	struct npy_shape sample = tensors->count == 1 ? tensor_shape(tensors->list) : flat;
	struct npy_shape batch_item = sample;
	char expected[SHAPE_TEXT_SIZE], found[SHAPE_TEXT_SIZE];

	/* The samples of a model with a fixed batch size may be joined along that dimension. */
	if (tensors->count == 1 && (sample.nb_dims > 1 || sample.dims[0] == tensors->nb_batches))
		batch_item.dims[0] = 1;
	if (array->nb_elements > 0 && array->nb_elements % tensors->nb_elements == 0 &&
	    (is_list_of(array, sample) || is_list_of(array, batch_item) || is_list_of(array, flat)))
		return 0;
	return FAIL("%s: expected one or more %s samples of shape %s%s, found shape %s", path,
		    tensors->role, shape_text(&sample, expected),
		    tensors->count > 1 ? " (all tensors, flattened and joined)" : "",
		    shape_text(&array->shape, found));
}

/* An int8 array for a quantized int8 tensor could hold its levels or the values they stand for. */
static int
refuse_ambiguous_type(const char *path, const struct npy_array *array,
		      const struct tensors *tensors)
{
	for (unsigned int t = 0; t < tensors->count; t++) {
		const struct tensor *tensor = &tensors->list[t];

		if (tensor_is_quantized(tensor) && scalar_same_type(tensor->type, array->type))
			return FAIL("%s: expected real values, found %s, the quantized type of %s "
				    "\"%s\": add --quantized_io, or save real values as float32",
				    path, tensor->type_name, tensors->role, tensor->info.name);
	}
	return 0;
}

static int
convert_tensor(const char *path, const struct npy_array *array, struct samples *samples,
	       size_t sample, const struct tensor *tensor)
{
	size_t first = sample * samples->tensors->nb_elements + tensor->first_element;

	for (size_t i = 0; i < tensor->info.nb_elements; i++) {
		long double value = npy_element(array, first + i);

		if (!samples_set(samples, sample, tensor, i, value))
			return FAIL("%s: sample %zu: expected %s values for %s \"%s\", found %.9Lg",
				    path, sample, tensor->type_name, samples->tensors->role,
				    tensor->info.name, value);
	}
	return 0;
}

static int
read_npy(const char *path, struct file_data file, const struct tensors *tensors, bool quantized,
	 struct samples *samples)
{
	enum verbatim verbatim = quantized ? VERBATIM_INTEGERS : VERBATIM_WIDE_INTEGERS;
	char error[NPY_ERROR_SIZE];
	struct npy_array array;

	if (npy_parse(file.bytes, file.size, &array, error) < 0)
		return FAIL("%s: %s", path, error);
	if (!quantized && array.type.kind == SCALAR_FLOAT && array.type.size <= sizeof(float))
		verbatim = VERBATIM_NONE;
	if (check_shape(path, &array, tensors) < 0 ||
	    (!quantized && refuse_ambiguous_type(path, &array, tensors) < 0) ||
	    samples_alloc(samples, tensors, array.nb_elements / tensors->nb_elements, verbatim) < 0)
		return -1;
	for (size_t sample = 0; sample < samples->count; sample++) {
		for (unsigned int t = 0; t < tensors->count; t++) {
			if (convert_tensor(path, &array, samples, sample, &tensors->list[t]) < 0)
				return -1;
		}
	}
	return 0;
}

static int
read_any(const char *path, struct file_data file, const struct tensors *tensors, bool quantized,
	 size_t expected_count, struct samples *samples)
{
	if (npy_has_magic(file.bytes, file.size) || file_has_extension(path, ".npy"))
		return read_npy(path, file, tensors, quantized, samples);
	if (is_zip(file))
		return FAIL(
			"%s: found a zip archive, such as .npz or .xlsx: save it as .npy or CSV",
			path);
	if (file_has_extension(path, ".json"))
		return FAIL("%s: found text in JSON: save it as .npy or CSV", path);
	if (is_csv(path, file, quantized))
		return sample_csv_read(path, file, tensors, quantized, expected_count, samples);
	return read_raw(path, file, tensors, quantized, samples);
}

int
sample_file_read(const char *path, const struct tensors *tensors, bool quantized,
		 size_t expected_count, struct samples *samples)
{
	struct file_data file;
	int ret = file_read(path, &file);

	if (ret == 0)
		ret = read_any(path, file, tensors, quantized, expected_count, samples);
	free(file.bytes);
	return ret;
}
