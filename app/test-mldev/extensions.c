/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Looks the driver's own functions up in the plugin that EAL has loaded. Linking to the plugin
 * would load it a second time whenever -d names another copy.
 */

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "extensions.h"
#include "report.h"

#define PLUGIN_SONAME "librte_ml_qdev.so"
#define FIND(function) ((typeof(function) *)find_symbol(#function))

/* The search finds nothing if the driver is in DPDK's own folder, from which EAL loads it. */
void
extensions_load_installed_driver(void)
{
	dlopen(PLUGIN_SONAME, RTLD_NOW);
}

static void *
find_symbol(const char *name)
{
	void *plugin = dlopen(PLUGIN_SONAME, RTLD_LAZY | RTLD_NOLOAD), *symbol;

	if (plugin == NULL)
		return NULL;
	symbol = dlsym(plugin, name);
	dlclose(plugin);
	return symbol;
}

static json_t *
parse_value(const char *key, const char *value)
{
	bool is_json = strcmp(key, "classes") == 0 || strcmp(key, "features") == 0 ||
		       strcmp(key, "categories") == 0;
	json_t *parsed = is_json ? json_loads(value, 0, NULL) : NULL;

	return parsed != NULL ? parsed : report_text(value);
}

json_t *
extensions_metadata(int16_t dev_id, uint16_t model_id)
{
	typeof(rte_pmd_qdev_model_metadata_key) *get_key = FIND(rte_pmd_qdev_model_metadata_key);
	typeof(rte_pmd_qdev_model_metadata) *get_value = FIND(rte_pmd_qdev_model_metadata);
	json_t *metadata = json_object();
	const char *key;

	if (get_key == NULL || get_value == NULL)
		return metadata;
	for (unsigned int i = 0; (key = get_key(dev_id, model_id, i)) != NULL; i++)
		json_object_set_new(metadata, key,
				    parse_value(key, get_value(dev_id, model_id, key)));
	return metadata;
}

int
extensions_steps(int16_t dev_id, uint16_t model_id, struct rte_pmd_qdev_step *steps,
		 unsigned int size)
{
	typeof(rte_pmd_qdev_model_steps) *get_steps = FIND(rte_pmd_qdev_model_steps);

	return get_steps != NULL ? get_steps(dev_id, model_id, steps, size) : -ENODEV;
}
