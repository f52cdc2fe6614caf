/* SPDX-License-Identifier: BSD-3-Clause */

/* --show: prints the first samples' inputs and outputs, with the names of their classes. */

#include <stdlib.h>

#include "names.h"
#include "report.h"
#include "show.h"

#define SHOWN_INPUT_VALUES 6
#define SHOWN_OUTPUT_VALUES 12
#define VALUE_TEXT_SIZE 32

static void
print_tensor(const struct samples *samples, size_t sample, const struct tensor *tensor,
	     bool is_output)
{
	size_t limit = is_output ? SHOWN_OUTPUT_VALUES : SHOWN_INPUT_VALUES;
	char text[(SHOWN_OUTPUT_VALUES + 4) * VALUE_TEXT_SIZE] = "";
	int digits = samples_are_integers(samples, tensor) ? 20 : 4, length = 0;
	size_t count = tensor->info.nb_elements;
	const json_t *class = NULL;
	char *class_name;

	for (size_t i = 0; i < RTE_MIN(count, limit); i++)
		length += sprintf(text + length, " %.*Lg", digits,
				  samples_value(samples, sample, tensor, i));
	if (count > limit)
		length += sprintf(text + length, " ... (%zu values)", count);
	if (is_output && count > 1) {
		size_t argmax = samples_argmax(samples, sample, tensor);

		sprintf(text + length, "  -> largest is [%zu], %.*Lg", argmax, digits,
			samples_value(samples, sample, tensor, argmax));
		class = names_class(tensor, argmax);
	} else if (tensor_is_label(tensor)) {
		class = names_class(tensor, samples_value(samples, sample, tensor, 0));
	}
	class_name = json_dumps(class, JSON_ENCODE_ANY);
	report_line("    %-6s %s:%s%s%s", samples->tensors->role, tensor->info.name, text,
		    class_name != NULL ? ", class " : "", class_name != NULL ? class_name : "");
	free(class_name);
}

static json_t *
tensor_values(const struct samples *samples, size_t sample, const struct tensor *tensor)
{
	json_t *values = json_array();

	for (size_t i = 0; i < tensor->info.nb_elements; i++) {
		long double value = samples_value(samples, sample, tensor, i);

		json_array_append_new(values, samples_are_integers(samples, tensor) ?
						      report_integer(value) :
						      report_number((double)value));
	}
	return values;
}

void
show_samples(const struct samples *inputs, const struct samples *results, size_t count,
	     json_t *report)
{
	for (size_t sample = 0; sample < RTE_MIN(count, results->count); sample++) {
		json_t *outputs = report_append(report, "results", json_array());

		report_line("  sample %zu", sample);
		for (unsigned int t = 0; t < inputs->tensors->count; t++)
			print_tensor(inputs, sample, &inputs->tensors->list[t], false);
		for (unsigned int t = 0; t < results->tensors->count; t++) {
			const struct tensor *tensor = &results->tensors->list[t];

			print_tensor(results, sample, tensor, true);
			json_array_append_new(outputs, tensor_values(results, sample, tensor));
		}
	}
}
