/* SPDX-License-Identifier: BSD-3-Clause */

/* The driver on the vdev bus: probe and remove. */

#include <errno.h>

#include <bus_vdev_driver.h>
#include <rte_eal.h>
#include <rte_lcore.h>
#include <rte_malloc.h>

#include "control/control.h"
#include "stats/stats.h"

static struct rte_ml_dev_ops qdev_ops = {
	.dev_info_get = qdev_dev_info_get,
	.dev_configure = qdev_dev_configure,
	.dev_close = qdev_dev_close,
	.dev_start = qdev_dev_start,
	.dev_stop = qdev_dev_stop,
	.dev_queue_pair_setup = qdev_queue_pair_setup,
	.dev_stats_get = qdev_stats_get,
	.dev_stats_reset = qdev_stats_reset,
	.dev_xstats_names_get = qdev_xstats_names_get,
	.dev_xstats_by_name_get = qdev_xstats_by_name_get,
	.dev_xstats_get = qdev_xstats_get,
	.dev_xstats_reset = qdev_xstats_reset,
	.dev_dump = qdev_dev_dump,
	.dev_selftest = qdev_dev_selftest,
	.model_load = qdev_model_load,
	.model_unload = qdev_model_unload,
	.model_start = qdev_model_start,
	.model_stop = qdev_model_stop,
	.model_info_get = qdev_model_info_get,
	.model_params_update = qdev_model_params_update,
	.io_quantize = qdev_quantize,
	.io_dequantize = qdev_dequantize,
};

/* rte_ml_dev_pmd_destroy() looks for the private data in a memzone that it has freed. */
static void
destroy(struct rte_ml_dev *dev)
{
	struct qdev *qdev = qdev_of(dev);

	pthread_mutex_destroy(&qdev->control_lock);
	pthread_rwlock_destroy(&qdev->query_lock);
	rte_ml_dev_pmd_release(dev);
	rte_free(qdev);
	dev->data = NULL;
	dev->device = NULL;
}

static void
init_device(struct rte_ml_dev *dev, struct qdev *qdev, const struct qdev_args *args)
{
	qdev_printable(qdev->name, sizeof(qdev->name), dev->data->name);
	qdev->id = dev->data->dev_id;
	qdev_store(&qdev->socket_id, dev->data->socket_id);
	qdev->args = *args;
	qdev->profile = qdev_profiles[args->profile];
	qdev->isa = SIMD_ISA_COUNT; /* None yet. */
	qdev->query_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
	qdev->control_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	qdev_sim_init(&qdev->sim, &args->timing, &args->faults, args->memory_kb);

	dev->data->dev_private = qdev;
	dev->data->queue_pairs = (void **)qdev->queues;
	dev->data->models = (void **)qdev->models.loaded;
	dev->dev_ops = &qdev_ops;
	dev->enqueue_burst = qdev_enqueue_burst;
	dev->dequeue_burst = qdev_dequeue_burst;
	dev->op_error_get = qdev_op_error_get;
}

/* As rte_ml_dev_pmd_create(), whose failure leaves the device's id unusable. */
static struct rte_ml_dev *
create(struct rte_vdev_device *vdev, const struct qdev_args *args)
{
	/* A thread that is no lcore has no socket, and the library cannot take SOCKET_ID_ANY. */
	int socket_id = (int)rte_socket_id() != SOCKET_ID_ANY ?
				rte_socket_id() :
				rte_lcore_to_socket_id(rte_get_main_lcore());
	struct qdev *qdev =
		rte_zmalloc_socket("qdev", sizeof(*qdev), RTE_CACHE_LINE_SIZE, socket_id);
	struct rte_ml_dev *dev;

	if (qdev == NULL)
		return NULL;
	dev = rte_ml_dev_pmd_allocate(rte_vdev_device_name(vdev), socket_id);
	if (dev == NULL) {
		rte_free(qdev);
		return NULL;
	}
	dev->device = &vdev->device;
	init_device(dev, qdev, args);
	if (qdev_workers_create(qdev) != 0) {
		destroy(dev);
		return NULL;
	}
	return dev;
}

static int
qdev_probe(struct rte_vdev_device *vdev)
{
	char message[QDEV_ARGS_MESSAGE_SIZE];
	struct {
		char name[RTE_ML_STR_MAX];
	} log;
	struct rte_ml_dev *dev;
	struct qdev_args args;
	int ret;

	qdev_printable(log.name, sizeof(log.name), rte_vdev_device_name(vdev));
	if (rte_eal_process_type() != RTE_PROC_PRIMARY)
		return QDEV_FAIL(
			&log, ENOTSUP,
			"a secondary process cannot use this device: its models and workers "
			"live in the primary process");
	ret = qdev_args_parse(&args, rte_vdev_device_args(vdev), message);
	if (ret != 0)
		return QDEV_FAIL(&log, -ret, "%s", message);
	qdev_guard_init();
	dev = create(vdev, &args);
	if (dev == NULL)
		return QDEV_FAIL(&log, ENOMEM, "no room for another device");

	qdev_choose_isa(qdev_of(dev));
	qdev_list_add(qdev_of(dev));
	return 0;
}

static int
qdev_remove(struct rte_vdev_device *vdev)
{
	struct rte_ml_dev *dev = rte_ml_dev_pmd_get_named_dev(rte_vdev_device_name(vdev));

	if (dev == NULL)
		return -ENODEV;
	if (dev->data->dev_started && qdev_dev_stop(dev) != 0)
		return -EBUSY;
	qdev_dev_close(dev);

	qdev_list_remove(qdev_of(dev));
	destroy(dev);
	return 0;
}

static struct rte_vdev_driver qdev_driver = {
	.probe = qdev_probe,
	.remove = qdev_remove,
};

RTE_PMD_REGISTER_VDEV(ml_qdev, qdev_driver);
RTE_PMD_REGISTER_PARAM_STRING(ml_qdev, QDEV_ARGS_USAGE);
RTE_LOG_REGISTER(qdev_logtype, pmd.ml.qdev, INFO);

/* What dpdk-pmdinfo.py looks for. DPDK generates it only for the drivers in its own tree. */
static const char qdev_pmd_info[] __rte_used =
	"PMD_INFO_STRING= {\"name\": \"" QDEV_DRIVER_NAME "\", \"params\": \"" QDEV_ARGS_USAGE
	"\", \"pci_ids\": []}";
