/* SPDX-License-Identifier: BSD-3-Clause */

/* --test=device_ops and --test=model_ops: the control calls, without any inference. */

#include "model.h"
#include "tests.h"

int
test_device_ops(struct device *device, json_t *report __rte_unused)
{
	const struct rte_ml_dev_info *info = &device->info;
	struct device_config largest = {info->max_models, info->max_queue_pairs, info->max_desc};

	if (device_start(device, device_requested_config(device)) < 0 || device_stop(device) < 0 ||
	    device_start(device, largest) < 0)
		return -1;
	report_line("Reconfigured to %u models and %u queue pairs of %u ops", largest.nb_models,
		    largest.nb_queue_pairs, largest.queue_size);
	return 0;
}

/* Each phase makes its calls on one model after another, before the next phase begins. */
static const struct {
	const char *description;
	int (*phases[4][5])(struct model *model);
} model_orders[] = {
	{"A: each model in turn", {{model_load, model_start, model_stop, model_unload}}},
	{"B: each step on all models", {{model_load}, {model_start}, {model_stop}, {model_unload}}},
	{"C: all loaded, one started", {{model_load}, {model_start, model_stop}, {model_unload}}},
	{"D: all started, then all unloaded",
	 {{model_load, model_start}, {model_stop, model_unload}}},
};

static int
run_phase(struct model *models, unsigned int count, int (*const *calls)(struct model *model))
{
	for (unsigned int m = 0; m < count; m++) {
		for (unsigned int s = 0; calls[s] != NULL; s++) {
			if (calls[s](&models[m]) < 0)
				return -1;
		}
	}
	return 0;
}

int
test_model_ops(struct device *device, json_t *report __rte_unused)
{
	const struct options *options = device->options;
	struct device_config config = device_requested_config(device);
	struct model models[MAX_MODELS];
	int ret;

	config.nb_models = options->nb_models;
	ret = device_start(device, config);
	for (unsigned int m = 0; m < options->nb_models; m++)
		models[m] = (struct model){.device = device, .path = options->files[m].model};
	for (unsigned int o = 0; o < RTE_DIM(model_orders) && ret == 0; o++) {
		for (unsigned int p = 0; p < RTE_DIM(model_orders[o].phases) && ret == 0; p++)
			ret = run_phase(models, options->nb_models, model_orders[o].phases[p]);
		if (ret == 0)
			report_line("Passed order %s", model_orders[o].description);
	}
	for (unsigned int m = 0; m < options->nb_models; m++)
		model_unload(&models[m]);
	return ret;
}
