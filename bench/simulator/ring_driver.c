/* SPDX-License-Identifier: BSD-3-Clause */

/* Registers the bare driver as a device of its own. */

#include <string.h>

#include <rte_debug.h>
#include <rte_mldev_pmd.h>
#include <rte_ring.h>

#include "ring_driver.h"

#define RING_SIZE 512
#define COPY_SIZE 16

static uint16_t
enqueue(struct rte_ml_dev *dev, uint16_t qp_id, struct rte_ml_op **ops, uint16_t nb_ops)
{
	for (uint16_t i = 0; i < nb_ops; i++) {
		memcpy(ops[i]->output[0]->addr, ops[i]->input[0]->addr, COPY_SIZE);
		ops[i]->status = RTE_ML_OP_STATUS_SUCCESS;
	}
	return rte_ring_sp_enqueue_burst(dev->data->queue_pairs[qp_id], (void **)ops, nb_ops, NULL);
}

static uint16_t
dequeue(struct rte_ml_dev *dev, uint16_t qp_id, struct rte_ml_op **ops, uint16_t nb_ops)
{
	return rte_ring_sc_dequeue_burst(dev->data->queue_pairs[qp_id], (void **)ops, nb_ops, NULL);
}

int16_t
ring_driver_create(void)
{
	static void *ring;
	struct rte_ml_dev *dev = rte_ml_dev_pmd_allocate("ring", rte_socket_id());

	ring = rte_ring_create("ring", RING_SIZE, SOCKET_ID_ANY, RING_F_SP_ENQ | RING_F_SC_DEQ);
	RTE_VERIFY(dev != NULL && ring != NULL);
	dev->data->queue_pairs = &ring;
	dev->enqueue_burst = enqueue;
	dev->dequeue_burst = dequeue;
	return dev->data->dev_id;
}
