/* SPDX-License-Identifier: BSD-3-Clause */

/* The least that a driver can do: copy 16 bytes of each op and pass it through an rte_ring. */

#ifndef RING_DRIVER_H
#define RING_DRIVER_H

#include <stdint.h>

/* Returns the id of a new device that is ready for bursts on queue pair 0. */
int16_t ring_driver_create(void);

#endif /* RING_DRIVER_H */
