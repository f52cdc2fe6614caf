/* SPDX-License-Identifier: BSD-3-Clause */

/* Repeats one conversion through each interface that the benchmark compares. */

#include <errno.h>
#include <string.h>

#include <rte_mldev.h>

#include "contenders.h"

#define REPEAT(call) \
	do { \
		int status = 0; \
		while (calls-- > 0) \
			status |= (call); \
		return status; \
	} while (0)

#define CASE(prefix, name, NAME, ...) \
	case QDEV_IO_TYPE_##NAME: \
		if (work->direction == QDEV_IO_FROM_FLOAT32) \
			REPEAT(prefix##_float32_to_##name(work->floats, work->codes, \
							  __VA_ARGS__)); \
		REPEAT(prefix##_##name##_to_float32(work->codes, work->floats, __VA_ARGS__))

#define DPDK_TYPE_CASES(prefix) \
	CASE(prefix, int8, INT8, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, uint8, UINT8, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, int16, INT16, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, uint16, UINT16, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, int32, INT32, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, uint32, UINT32, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, int64, INT64, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, uint64, UINT64, work->count, work->scale, ZERO_POINT); \
	CASE(prefix, float16, FLOAT16, work->count); \
	CASE(prefix, bfloat16, BFLOAT16, work->count)

static int
run_general(const struct work *work, size_t calls)
{
	uint32_t rest = work->count / NB_CHANNELS, shapes[] = {NB_CHANNELS, rest, NB_CHANNELS};
	struct qdev_io_tensor tensor = {.type = work->type, .nb_dims = 1, .shape = &work->count};
	float scales[NB_CHANNELS];

	if (work->channels != NO_CHANNELS) {
		for (int c = 0; c < NB_CHANNELS; c++)
			scales[c] = work->scale * (float)(1 + c);
		tensor.nb_dims = 2;
		tensor.axis = work->channels == LAST_AXIS;
		tensor.shape = &shapes[tensor.axis];
		tensor.nb_scales = NB_CHANNELS;
		tensor.scales = scales;
	}
	if (work->direction == QDEV_IO_FROM_FLOAT32)
		REPEAT(qdev_io_convert(&tensor, work->direction, work->floats, work->codes));
	REPEAT(qdev_io_convert(&tensor, work->direction, work->codes, work->floats));
}

int
run_qdev(const struct work *work, size_t calls)
{
	switch (work->channels == NO_CHANNELS ? work->type : QDEV_IO_TYPE_UNKNOWN) {
		DPDK_TYPE_CASES(qdev_io);
	default:
		return run_general(work, calls);
	}
}

int
run_dpdk(const struct work *work, size_t calls)
{
	switch (work->channels == NO_CHANNELS ? work->type : QDEV_IO_TYPE_UNKNOWN) {
		DPDK_TYPE_CASES(rte_ml_io);
	default:
		return -ENOTSUP;
	}
}

int
run_device(const struct work *work, size_t calls)
{
	struct rte_ml_buff_seg *floats = &(struct rte_ml_buff_seg){
		.addr = work->floats,
		.length = work->count * sizeof(float),
	};
	struct rte_ml_buff_seg *codes = &(struct rte_ml_buff_seg){
		.addr = work->codes,
		.length = work->count * qdev_io_type_size(work->type),
	};

	if (work->model_id == NO_MODEL)
		return -ENOTSUP;
	if (work->direction == QDEV_IO_FROM_FLOAT32)
		REPEAT(rte_ml_io_quantize(DEVICE_ID, work->model_id, &floats, &codes));
	REPEAT(rte_ml_io_dequantize(DEVICE_ID, work->model_id, &codes, &floats));
}

int
run_memcpy(const struct work *work, size_t calls)
{
	/* Hidden from the compiler, which would drop all copies but one. */
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;
	size_t size = work->count * sizeof(float);

	if (work->direction == QDEV_IO_FROM_FLOAT32)
		REPEAT(copy(work->codes, work->floats, size) == NULL);
	REPEAT(copy(work->floats, work->codes, size) == NULL);
}
