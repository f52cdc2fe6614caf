/* SPDX-License-Identifier: BSD-3-Clause */

/* Devices with one model, and streams of single-sample ops to time on them. */

#ifndef TRAFFIC_H
#define TRAFFIC_H

#include <rte_mldev.h>

#define POOL_SIZE 256

struct traffic {
	int16_t dev_id;
	uint16_t qp_id;
	uint16_t burst;
	uint16_t window; /* The most ops in flight. */
	uint32_t nb_ops; /* Of one round: a multiple of burst. */
	double ns_per_op;
	struct rte_ml_op *ops[POOL_SIZE];
};

/* Starts a device with two queue pairs and the model. Exits on any failure. */
int16_t device_open(const char *args, const char *model_path);

void device_remove(int16_t dev_id);

/* Makes ops with random inputs for the device's model, to be sent one burst at a time. */
void traffic_init(struct traffic *traffic, int16_t dev_id, uint16_t qp_id, uint16_t burst);

/* Sends one round of a struct traffic and sets ns_per_op. It is an lcore function. */
int traffic_run(void *arg);

#endif /* TRAFFIC_H */
