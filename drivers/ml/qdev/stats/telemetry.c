/* SPDX-License-Identifier: BSD-3-Clause */

/* The /ml_qdev/ endpoints of dpdk-telemetry.py. */

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rte_telemetry.h>

#include "stats/stats.h"

/* Reads a number and moves past it. Returns -1 if there is none. */
static int32_t
scan_id(const char **text)
{
	unsigned long id;
	char *end;

	if (*text == NULL || !isdigit((unsigned char)**text))
		return -1;
	id = strtoul(*text, &end, 10);
	*text = end;
	return id <= INT16_MAX ? (int32_t)id : -1;
}

/* Telemetry's keys cannot hold '-'. */
static void
add_stats(struct qdev *qdev, struct qdev_model *model, struct rte_tel_data *reply)
{
	char key[RTE_TEL_MAX_STRING_LEN];
	struct qdev_stats stats;

	qdev_stats_read(qdev, model, &stats);
	for (unsigned int i = 0; i < stats.count; i++) {
		const char *name = stats.names[i];
		size_t length;

		for (length = 0; name[length] != '\0'; length++)
			key[length] = name[length] == '-' ? '_' : tolower(name[length]);
		key[length] = '\0';
		rte_tel_data_add_dict_uint(reply, key, stats.values[i]);
	}
}

static int
reply_info(struct qdev *qdev, int32_t model_id __rte_unused, struct rte_tel_data *reply)
{
	struct rte_tel_data *models = rte_tel_data_alloc();

	if (models == NULL)
		return -ENOMEM;
	rte_tel_data_start_array(models, RTE_TEL_INT_VAL);
	for (uint16_t id = 0; id < qdev->nb_models; id++)
		if (qdev_loaded_model(&qdev->models, id) != NULL)
			rte_tel_data_add_array_int(models, id);

	rte_tel_data_add_dict_string(reply, "name", qdev->name);
	rte_tel_data_add_dict_string(reply, "state", qdev_state_name(qdev->state));
	rte_tel_data_add_dict_string(reply, "kernels", simd_isa_name(qdev->isa));
	rte_tel_data_add_dict_uint(reply, "workers", qdev->args.workers);
	rte_tel_data_add_dict_uint(reply, "nb_queue_pairs", qdev->nb_queues);
	return rte_tel_data_add_dict_container(reply, "models", models, 0);
}

static int
reply_xstats(struct qdev *qdev, int32_t model_id __rte_unused, struct rte_tel_data *reply)
{
	add_stats(qdev, NULL, reply);
	return 0;
}

/* Telemetry fails a whole reply that is too long, so only this many pairs go in. */
#define MAX_PAIRS 32

/* Telemetry takes only letters, digits and '_' in a key, and 127 characters in a value. */
static int
add_metadata(const struct qdev_metadata *metadata, struct rte_tel_data *reply)
{
	struct rte_tel_data *pairs = rte_tel_data_alloc();

	if (pairs == NULL)
		return -ENOMEM;
	rte_tel_data_start_dict(pairs);
	for (size_t i = 0; i < RTE_MIN(metadata->count, (size_t)MAX_PAIRS); i++) {
		char key[RTE_TEL_MAX_STRING_LEN], value[RTE_TEL_MAX_STRING_LEN];

		qdev_printable(key, sizeof(key), metadata->pairs[i].key);
		for (char *c = key; *c != '\0'; c++)
			*c = isalnum((unsigned char)*c) ? *c : '_';
		qdev_printable(value, sizeof(value), metadata->pairs[i].value);
		if (strlen(metadata->pairs[i].value) >= sizeof(value))
			memcpy(value + sizeof(value) - sizeof("..."), "...", sizeof("..."));
		rte_tel_data_add_dict_string(pairs, key, value);
	}
	return rte_tel_data_add_dict_container(reply, "metadata", pairs, 0);
}

static int
reply_model(struct qdev *qdev, int32_t model_id, struct rte_tel_data *reply)
{
	struct qdev_model *model = qdev_loaded_model(&qdev->models, model_id);

	if (model == NULL)
		return -EINVAL;
	rte_tel_data_add_dict_string(reply, "name", model->name);
	rte_tel_data_add_dict_string(reply, "engine", model->program->engine->name);
	rte_tel_data_add_dict_string(reply, "state",
				     qdev_model_is_started(qdev, model_id) ? "started" : "stopped");
	add_stats(qdev, model, reply);
	return add_metadata(&model->program->metadata, reply);
}

static int
handle_list(const char *command __rte_unused, const char *params __rte_unused,
	    struct rte_tel_data *reply)
{
	rte_tel_data_start_array(reply, RTE_TEL_INT_VAL);
	/* The library counts its devices in eight bits. */
	for (int16_t id = 0; id <= UINT8_MAX; id++) {
		QDEV_FIND_SCOPE(qdev, id);

		if (qdev != NULL)
			rte_tel_data_add_array_int(reply, id);
	}
	return 0;
}

/* Reads "DEV" or "DEV,MODEL", and has the reply filled in under that device's lock. */
static int
answer(const char *params, bool has_model,
       int (*fill)(struct qdev *qdev, int32_t model_id, struct rte_tel_data *reply),
       struct rte_tel_data *reply)
{
	QDEV_FIND_SCOPE(qdev, scan_id(&params));
	int32_t model_id = -1;

	if (qdev == NULL || (has_model && *params++ != ','))
		return -EINVAL;
	if (has_model)
		model_id = scan_id(&params);
	if (*params != '\0')
		return -EINVAL;

	QDEV_READ_SCOPE(&qdev->query_lock);
	rte_tel_data_start_dict(reply);
	return fill(qdev, model_id, reply);
}

static int
handle_info(const char *command __rte_unused, const char *params, struct rte_tel_data *reply)
{
	return answer(params, false, reply_info, reply);
}

static int
handle_xstats(const char *command __rte_unused, const char *params, struct rte_tel_data *reply)
{
	return answer(params, false, reply_xstats, reply);
}

static int
handle_model(const char *command __rte_unused, const char *params, struct rte_tel_data *reply)
{
	return answer(params, true, reply_model, reply);
}

RTE_INIT(qdev_telemetry_init)
{
	rte_telemetry_register_cmd("/ml_qdev/list", handle_list,
				   "Returns the ids of the ml_qdev devices. Takes no parameters");
	rte_telemetry_register_cmd("/ml_qdev/info", handle_info,
				   "Returns a device's state and models. Parameters: int dev_id");
	rte_telemetry_register_cmd("/ml_qdev/xstats", handle_xstats,
				   "Returns a device's counters. Parameters: int dev_id");
	rte_telemetry_register_cmd(
		"/ml_qdev/model", handle_model,
		"Returns a model's xstats and metadata. Parameters: int dev_id, int model_id");
}
