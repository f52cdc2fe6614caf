/* SPDX-License-Identifier: BSD-3-Clause */

/* The ways to do one conversion, each as a loop that the benchmark times. */

#ifndef CONTENDERS_H
#define CONTENDERS_H

#include "qdev_io.h"

#define ZERO_POINT 3
#define DEVICE_ID 0
#define NO_MODEL UINT16_MAX

#define NB_CHANNELS 16

/* Which axis of a matrix has a scale per channel. */
enum channels {
	NO_CHANNELS,
	FIRST_AXIS,
	LAST_AXIS,
};

struct work {
	enum qdev_io_type type;
	enum qdev_io_direction direction;
	uint32_t count;
	float scale;
	enum channels channels;
	void *floats;
	void *codes;
	uint16_t model_id;
};

/* Each does the work as often as told, and returns 0, or -ENOTSUP for a type that it lacks. */
int run_qdev(const struct work *work, size_t calls);
int run_dpdk(const struct work *work, size_t calls);
int run_device(const struct work *work, size_t calls);
/* Copies as many floats. */
int run_memcpy(const struct work *work, size_t calls);

#endif /* CONTENDERS_H */
