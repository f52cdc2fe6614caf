/* SPDX-License-Identifier: BSD-3-Clause */

/* Pairs two models' ports by name if they have the same names, and otherwise in order. */

#include <inttypes.h>

#include "pairing.h"

static bool
has_all_names(const struct tensors *tensors, const struct tensors *of)
{
	for (unsigned int t = 0; t < of->count; t++) {
		const struct tensor *twin = tensors_find(tensors, of->list[t].info.name);

		/* Other drivers may give several ports one name, or none. */
		if (twin == NULL || twin->info.nb_elements != of->list[t].info.nb_elements ||
		    tensors_find(of, of->list[t].info.name) != &of->list[t])
			return false;
	}
	return true;
}

static bool
lists_differ(const json_t *a, const json_t *b)
{
	return a != NULL && b != NULL && !json_equal(a, b);
}

static const struct tensor *
tensor_holding(const struct tensors *tensors, size_t element)
{
	const struct tensor *tensor = tensors->list;

	while (element >= tensor->first_element + tensor->info.nb_elements)
		tensor++;
	return tensor;
}

/* Copies one tensor of every sample, from the values that start at this element of the source. */
static int
copy_tensor(struct workload *target, const struct tensor *tensor, const struct samples *source,
	    size_t first)
{
	for (size_t i = 0; i < tensor->info.nb_elements; i++) {
		const struct tensor *origin = tensor_holding(source->tensors, first + i);

		for (size_t sample = 0; sample < source->count; sample++) {
			long double value = samples_value(source, sample, origin,
							  first + i - origin->first_element);

			if (!samples_set(&target->inputs, sample, tensor, i, value))
				return FAIL("%s: sample %zu: expected %s values for input \"%s\", "
					    "found %.9Lg",
					    target->model.path, sample, tensor->type_name,
					    tensor->info.name, value);
		}
	}
	return 0;
}

static int
copy_inputs(struct workload *target, const struct samples *source)
{
	const struct tensors *tensors = &target->model.inputs;
	bool by_name = has_all_names(source->tensors, tensors);
	/* samples_set() stores floats as float32, for the device to convert. */
	enum verbatim verbatim = RTE_MIN(source->verbatim, VERBATIM_INTEGERS);

	if (samples_alloc(&target->inputs, tensors, source->count, verbatim) < 0)
		return -1;
	for (unsigned int t = 0; t < tensors->count; t++) {
		const struct tensor *tensor = &tensors->list[t];
		const struct tensor *twin =
			by_name ? tensors_find(source->tensors, tensor->info.name) : tensor;

		if (copy_tensor(target, tensor, source, twin->first_element) < 0)
			return -1;
	}
	return 0;
}

/* Only a file with a header can give each of two models its own features. */
static int
read_for_each(struct workload *tested, struct workload *trusted)
{
	if (workload_get_inputs(tested) < 0 || workload_get_inputs(trusted) < 0)
		return -1;
	if (!tested->inputs.is_by_name || !trusted->inputs.is_by_name ||
	    tested->inputs.count != trusted->inputs.count)
		return FAIL("%s and %s have different features or categories: give the inputs as "
			    "a CSV file with a header",
			    tested->model.path, trusted->model.path);
	return 0;
}

int
pairing_share_inputs(struct workload *tested, struct workload *trusted)
{
	const struct tensors *ours = &tested->model.inputs, *theirs = &trusted->model.inputs;
	struct workload *source = trusted, *target = tested;

	if (lists_differ(ours->features, theirs->features) ||
	    lists_differ(ours->categories, theirs->categories))
		return read_for_each(tested, trusted);
	if (ours->nb_elements != theirs->nb_elements)
		return FAIL("%s takes %zu values, but %s takes %zu", tested->model.path,
			    ours->nb_elements, trusted->model.path, theirs->nb_elements);
	/*
	 * A file is laid out for the tested model, unless only the other has names to read it by.
	 * Inputs generated for a quantized model would lie on its levels, and hide what those lose.
	 */
	if (tested->files->input != NULL && (ours->features != NULL || theirs->features == NULL))
		RTE_SWAP(source, target);
	if (workload_get_inputs(source) < 0)
		return -1;
	return copy_inputs(target, &source->inputs);
}

int
pairing_match_outputs(const struct workload *tested, const struct workload *trusted,
		      struct tensors *twins)
{
	const struct tensors *ours = &tested->outputs, *theirs = &trusted->model.outputs;
	bool by_name = has_all_names(theirs, ours);

	*twins = *theirs;
	twins->count = ours->count;
	twins->list = checked_calloc(ours->count, sizeof(*twins->list));
	if (twins->list == NULL)
		return -1;
	if (lists_differ(json_object_get(tested->model.metadata, "classes"),
			 json_object_get(trusted->model.metadata, "classes")))
		return FAIL("%s and %s have different classes", tested->model.path,
			    trusted->model.path);
	if (!by_name && tested->model.outputs.count != theirs->count)
		return FAIL("%s has %u outputs and %s has %u, under other names",
			    tested->model.path, tested->model.outputs.count, trusted->model.path,
			    theirs->count);
	for (unsigned int t = 0; t < ours->count; t++) {
		const struct tensor *tensor = &ours->list[t];

		twins->list[t] = by_name ? *tensors_find(theirs, tensor->info.name) :
					   theirs->list[tensor->index];
		if (twins->list[t].info.nb_elements != tensor->info.nb_elements)
			return FAIL("output %u has %" PRIu64 " values in %s, but %" PRIu64 " in %s",
				    tensor->index, tensor->info.nb_elements, tested->model.path,
				    twins->list[t].info.nb_elements, trusted->model.path);
	}
	return 0;
}
