/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Linked into a copy of qdev-test-mldev with ld's --wrap, this makes a sound device misbehave in
 * the way that $FAULT names. Most faults strike once, at op number VICTIM, amid good results.
 */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_mldev.h>

#define VICTIM 21
#define MAX_OUTPUT_SIZE 256

typeof(rte_ml_enqueue_burst) __real_rte_ml_enqueue_burst, __wrap_rte_ml_enqueue_burst;
typeof(rte_ml_dequeue_burst) __real_rte_ml_dequeue_burst, __wrap_rte_ml_dequeue_burst;
typeof(rte_ml_io_quantize) __real_rte_ml_io_quantize, __wrap_rte_ml_io_quantize;
typeof(rte_ml_io_dequantize) __real_rte_ml_io_dequantize, __wrap_rte_ml_io_dequantize;

static uint64_t nb_enqueued, nb_dequeued;
static uint8_t output_before[MAX_OUTPUT_SIZE];

static bool
fault_is(const char *name)
{
	const char *fault = getenv("FAULT");

	return fault != NULL && strcmp(fault, name) == 0;
}

uint16_t
__wrap_rte_ml_enqueue_burst(int16_t dev_id, uint16_t qp_id, struct rte_ml_op **ops, uint16_t count)
{
	if (fault_is("refuse"))
		return 0;
	if (fault_is("short_bursts"))
		count = RTE_MIN(count, 3);
	if (VICTIM - nb_enqueued < count) {
		const struct rte_ml_buff_seg *output = ops[VICTIM - nb_enqueued]->output[0];

		memcpy(output_before, output->addr, RTE_MIN(output->length, sizeof(output_before)));
	}
	count = __real_rte_ml_enqueue_burst(dev_id, qp_id, ops, count);
	nb_enqueued += count;
	return count;
}

/* Returns the number of ops left in the burst, which starts before the victim. */
static uint16_t
strike(struct rte_ml_op **ops, uint16_t count, uint16_t victim)
{
	uint8_t *output = ops[victim]->output[0]->addr, *other = ops[victim - 1]->output[0]->addr;
	uint32_t length = ops[victim]->output[0]->length;

	for (uint32_t i = 0; i < length && fault_is("swap"); i++)
		RTE_SWAP(output[i], other[i]);
	if (fault_is("corrupt"))
		output[length - sizeof(float)] ^= 1;
	if (fault_is("unwritten"))
		memcpy(output, output_before, RTE_MIN(length, sizeof(output_before)));
	if (fault_is("unprocessed"))
		ops[victim]->status = RTE_ML_OP_STATUS_NOT_PROCESSED;
	if (fault_is("duplicate"))
		ops[victim] = ops[victim - 1];
	if (fault_is("reorder"))
		RTE_SWAP(ops[victim], ops[victim - 1]);
	if (fault_is("lose"))
		ops[victim] = ops[--count];
	while (fault_is("hang"))
		pause();
	return count;
}

uint16_t
__wrap_rte_ml_dequeue_burst(int16_t dev_id, uint16_t qp_id, struct rte_ml_op **ops, uint16_t count)
{
	uint64_t victim = VICTIM - nb_dequeued;

	count = __real_rte_ml_dequeue_burst(dev_id, qp_id, ops, count);
	nb_dequeued += count;
	return victim > 0 && victim < count ? strike(ops, count, victim) : count;
}

int
__wrap_rte_ml_io_quantize(int16_t dev_id, uint16_t model_id, struct rte_ml_buff_seg **floats,
			  struct rte_ml_buff_seg **quantized)
{
	if (fault_is("no_conversion"))
		return -ENOTSUP;
	return __real_rte_ml_io_quantize(dev_id, model_id, floats, quantized);
}

int
__wrap_rte_ml_io_dequantize(int16_t dev_id, uint16_t model_id, struct rte_ml_buff_seg **quantized,
			    struct rte_ml_buff_seg **floats)
{
	if (fault_is("no_conversion") || fault_is("no_dequantize"))
		return -ENOTSUP;
	return __real_rte_ml_io_dequantize(dev_id, model_id, quantized, floats);
}
