/* SPDX-License-Identifier: BSD-3-Clause */

/* Relates the lists in a model's metadata to the values of its tensors. */

#include <string.h>

#include "names.h"
#include "report.h"

/* What CatBoost, LightGBM, XGBoost and scikit-learn put before a nameless feature's number. */
static const char *const placeholder_prefixes[] = {"", "Column_", "f", "x"};

static bool
holds_strings(const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		if (!json_is_string(json_array_get(list, i)))
			return false;
	}
	return json_array_size(list) > 0;
}

static bool
is_numbered(const json_t *names, const char *prefix)
{
	char expected[64];

	for (size_t i = 0; i < json_array_size(names); i++) {
		snprintf(expected, sizeof(expected), "%s%zu", prefix, i);
		if (strcmp(json_string_value(json_array_get(names, i)), expected) != 0)
			return false;
	}
	return true;
}

void
names_attach(struct tensors *inputs, struct tensors *outputs, const json_t *metadata)
{
	const json_t *features = json_object_get(metadata, "features");
	const json_t *classes = json_object_get(metadata, "classes");

	/* Bare numbers as names could not be told from a row of values. */
	if (holds_strings(features) && json_array_size(features) == inputs->nb_elements &&
	    !is_numbered(features, ""))
		inputs->features = features;
	inputs->categories = json_object_get(metadata, "categories");
	for (unsigned int t = 0; t < outputs->count; t++) {
		struct tensor *tensor = &outputs->list[t];

		/* A label is an index only if the classes are strings; else it is the class. */
		if (tensor_is_label(tensor) ? holds_strings(classes) :
					      json_array_size(classes) == tensor->info.nb_elements)
			tensor->classes = classes;
	}
}

json_t *
names_of_values(const struct tensors *tensors)
{
	char name[RTE_ML_STR_MAX + 32];
	json_t *names;

	if (tensors->features != NULL)
		return json_deep_copy(tensors->features);
	names = json_array();
	for (unsigned int t = 0; t < tensors->count; t++) {
		const struct rte_ml_io_info *info = &tensors->list[t].info;

		for (size_t i = 0; i < info->nb_elements; i++) {
			snprintf(name, sizeof(name), "%s[%zu]", info->name, i);
			json_array_append_new(
				names, report_text(info->nb_elements > 1 ? name : info->name));
		}
	}
	return names;
}

bool
names_are_chosen(const struct tensors *tensors)
{
	/* A model that was exported from a data frame has an input for each column. */
	if (tensors->features == NULL)
		return strcmp(tensors->role, "input") == 0 && tensors->count > 1 &&
		       tensors->count == tensors->nb_elements;
	for (size_t i = 0; i < RTE_DIM(placeholder_prefixes); i++) {
		if (is_numbered(tensors->features, placeholder_prefixes[i]))
			return false;
	}
	return true;
}

const json_t *
names_class(const struct tensor *tensor, long double index)
{
	if (!(index >= 0 && index < (long double)json_array_size(tensor->classes)))
		return NULL;
	return json_array_get(tensor->classes, (size_t)index);
}
