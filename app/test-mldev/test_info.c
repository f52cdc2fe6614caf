/* SPDX-License-Identifier: BSD-3-Clause */

/* --test=info: lists each model's tensors and metadata. */

#include <stdlib.h>

#include "model.h"
#include "tests.h"

#define SHOWN_LENGTH 2000

static json_t *
describe_tensor(const struct tensor *tensor)
{
	const struct rte_ml_io_info *info = &tensor->info;
	json_t *shape = json_array();

	for (unsigned int d = 0; d < info->nb_dims; d++)
		json_array_append_new(shape, json_integer(info->shape[d]));
	return json_pack("{s:o, s:s, s:o, s:I, s:o, s:I}", "name", report_text(info->name), "type",
			 tensor->type_name, "shape", shape, "bytes", (json_int_t)info->size,
			 "scale", report_number(info->scale), "zero_point",
			 (json_int_t)info->zero_point);
}

static void
describe_side(const struct tensors *tensors, const char *key, json_t *entry, json_t *table)
{
	for (unsigned int t = 0; t < tensors->count; t++) {
		json_t *row = json_pack("{s:o}", "tensor", json_sprintf("%s %u", tensors->role, t));

		json_object_update(row,
				   report_append(entry, key, describe_tensor(&tensors->list[t])));
		json_array_append_new(table, row);
	}
}

/* The JSON has every value whole. */
static void
print_metadata(json_t *metadata)
{
	const char *key;
	json_t *value;

	json_object_foreach(metadata, key, value) {
		char *list = json_is_string(value) ? NULL : json_dumps(value, 0);
		const char *text = json_is_string(value) ? json_string_value(value) : list;
		int length = 0;

		if (text == NULL)
			continue;
		/* The cut must not fall inside a character of UTF-8. */
		while (text[length] != '\0' &&
		       (length < SHOWN_LENGTH || (text[length] & 0xc0) == 0x80))
			length++;
		report_line("  %s: %.*s%s", key, length, text,
			    text[length] != '\0' ? "... (see --json)" : "");
		free(list);
	}
}

static void
describe_model(const struct model *model, json_t *report)
{
	const struct rte_ml_model_info *info = &model->info;
	const char *layout = model->inputs.split ? "split" : "packed";
	json_t *table = json_array(), *entry;

	entry = report_append(report, "models",
			      json_pack("{s:o, s:o, s:o, s:s, s:i, s:i}", "path",
					report_text(model->path), "name", report_text(info->name),
					"version", report_text(info->version), "layout", layout,
					"min_batches", info->min_batches, "max_batches",
					info->max_batches));
	describe_side(&model->inputs, "inputs", entry, table);
	describe_side(&model->outputs, "outputs", entry, table);
	report_line("%s: \"%s\", %s layout, %u to %u batches an op", model->path, info->name,
		    layout, info->min_batches, info->max_batches);
	report_table(table);
	json_decref(table);
	json_object_set(entry, "metadata", model->metadata);
	print_metadata(model->metadata);
}

int
test_info(struct device *device, json_t *report)
{
	const struct options *options = device->options;
	int ret = device_start(device, device_requested_config(device));

	for (unsigned int m = 0; m < options->nb_models && ret == 0; m++) {
		struct model model = {.device = device, .path = options->files[m].model};

		ret = model_load(&model);
		if (ret == 0)
			describe_model(&model, report);
		if (ret == 0 && options->debug)
			rte_ml_dev_dump(device->id, stdout);
		ret |= model_unload(&model);
	}
	return ret;
}
