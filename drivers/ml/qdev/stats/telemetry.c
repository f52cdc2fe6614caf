/* SPDX-License-Identifier: BSD-3-Clause */

/* The /ml_qdev/ endpoints of dpdk-telemetry.py. */

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include <rte_telemetry.h>

#include "stats/stats.h"

struct request {
	struct rte_tel_data *reply;
	int32_t model_id;
};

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
reply_id(struct qdev *qdev, void *reply)
{
	return rte_tel_data_add_array_int(reply, qdev->id);
}

static int
reply_info(struct qdev *qdev, void *reply)
{
	struct rte_tel_data *models = rte_tel_data_alloc();

	if (models == NULL)
		return -ENOMEM;
	rte_tel_data_start_array(models, RTE_TEL_INT_VAL);
	for (uint16_t id = 0; id < qdev->nb_models; id++)
		if (qdev_model_find(qdev->models.loaded, id) != NULL)
			rte_tel_data_add_array_int(models, id);

	rte_tel_data_add_dict_string(reply, "name", qdev->name);
	rte_tel_data_add_dict_string(reply, "state", qdev_state_name(qdev->state));
	rte_tel_data_add_dict_string(reply, "kernels", simd_isa_name(qdev->isa));
	rte_tel_data_add_dict_uint(reply, "workers", qdev->args.workers);
	rte_tel_data_add_dict_uint(reply, "nb_queue_pairs", qdev->nb_queues);
	return rte_tel_data_add_dict_container(reply, "models", models, 0);
}

static int
reply_xstats(struct qdev *qdev, void *reply)
{
	add_stats(qdev, NULL, reply);
	return 0;
}

static int
reply_model(struct qdev *qdev, void *arg)
{
	const struct request *request = arg;
	struct qdev_model *model = qdev_model_find(qdev->models.loaded, request->model_id);

	if (model == NULL)
		return -EINVAL;
	rte_tel_data_add_dict_string(request->reply, "name", model->name);
	rte_tel_data_add_dict_string(request->reply, "engine", model->program.engine->name);
	rte_tel_data_add_dict_string(request->reply, "state",
				     qdev_model_is_started(qdev, request->model_id) ? "started" :
										      "stopped");
	add_stats(qdev, model, request->reply);
	return 0;
}

static int
handle_list(const char *command __rte_unused, const char *params __rte_unused,
	    struct rte_tel_data *reply)
{
	rte_tel_data_start_array(reply, RTE_TEL_INT_VAL);
	/* The library counts its devices in eight bits. */
	for (int16_t id = 0; id <= UINT8_MAX; id++)
		qdev_visit(id, reply_id, reply);
	return 0;
}

static int
handle_device(const char *params, int (*fill)(struct qdev *, void *), struct rte_tel_data *reply)
{
	int32_t id = scan_id(&params);

	if (id < 0 || *params != '\0')
		return -EINVAL;
	rte_tel_data_start_dict(reply);
	return qdev_visit(id, fill, reply);
}

static int
handle_info(const char *command __rte_unused, const char *params, struct rte_tel_data *reply)
{
	return handle_device(params, reply_info, reply);
}

static int
handle_xstats(const char *command __rte_unused, const char *params, struct rte_tel_data *reply)
{
	return handle_device(params, reply_xstats, reply);
}

static int
handle_model(const char *command __rte_unused, const char *params, struct rte_tel_data *reply)
{
	struct request request = {.reply = reply};
	int32_t id = scan_id(&params);

	if (id < 0 || *params++ != ',')
		return -EINVAL;
	request.model_id = scan_id(&params);
	if (*params != '\0')
		return -EINVAL;
	rte_tel_data_start_dict(reply);
	return qdev_visit(id, reply_model, &request);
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
		"Returns a model's xstats. Parameters: int dev_id, int model_id");
}
