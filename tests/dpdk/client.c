/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Usage: client EAL-OPTION... -- FOLDER...
 *
 * An application that knows DPDK's rte_ml_* calls and nothing of qdev. It takes the samples of each
 * model folder through quantize, the queue and dequantize of device 0, and compares every stage
 * with the folder's files. A model that the device refuses is named, and fails the run.
 */

#include <math.h>
#include <stdio.h>

#include <rte_cycles.h>
#include <rte_debug.h>
#include <rte_eal.h>
#include <rte_malloc.h>
#include <rte_mldev.h>

#include "folder.h"
#include "odd_buffer.h"

#define DEVICE 0
#define QUEUE 0
#define QUEUE_SIZE 64
#define LARGEST_BURST 32
#define TIMEOUT_SECONDS 120
#define SCALED_TOLERANCE 1e-4 /* Times the largest reference value of a tensor. */

#define MUST(call) RTE_VERIFY((call) == 0)
#define FAIL(...) (printf("  " __VA_ARGS__), putchar('\n'), false)

enum verdict {
	PASSED,
	REFUSED,
	FAILED,
};

/* A model's inputs or its outputs, in their own types or as float32, with the folder's samples. */
struct side {
	const char *file;
	bool as_float32;
	const struct rte_ml_io_info *tensors;
	uint32_t nb_tensors;
	size_t sample_size;
	struct blob samples;
};

struct trial {
	struct rte_ml_model_info info;
	struct side floats_in, inputs, outputs, floats_out;
	size_t nb_samples;
	double tolerance;
};

static struct rte_ml_dev_info device;

static size_t
tensor_size(const struct side *side, uint32_t index)
{
	const struct rte_ml_io_info *tensor = &side->tensors[index];

	return side->as_float32 ? tensor->nb_elements * sizeof(float) : tensor->size;
}

static const uint8_t *
sample_of(const struct side *side, size_t sample)
{
	return side->samples.bytes + sample * side->sample_size;
}

/* The segments of one sample. In both layouts its bytes lie together, from the first segment on. */
static struct rte_ml_buff_seg **
buffer_new(const struct trial *trial, const struct side *side)
{
	bool is_split = trial->info.io_layout == RTE_ML_IO_LAYOUT_SPLIT;
	uint32_t count = is_split ? side->nb_tensors : 1;
	struct rte_ml_buff_seg **list = calloc(count, sizeof(struct rte_ml_buff_seg *));
	struct rte_ml_buff_seg *segments = calloc(count, sizeof(*segments));
	uint8_t *bytes = rte_malloc(NULL, side->sample_size, device.align_size);
	size_t at = 0;

	RTE_VERIFY(list != NULL && segments != NULL && bytes != NULL && count > 0);
	memset(bytes, POISON, side->sample_size);
	for (uint32_t i = 0; i < count; i++) {
		list[i] = &segments[i];
		segments[i].addr = bytes + at;
		segments[i].iova_addr = rte_malloc_virt2iova(bytes) + at;
		segments[i].length = is_split ? tensor_size(side, i) : side->sample_size;
		at += segments[i].length;
	}
	return list;
}

static void
buffer_free(struct rte_ml_buff_seg **list)
{
	rte_free(list[0]->addr);
	free(list[0]);
	free((void *)list);
}

static float
float_at(const uint8_t *bytes)
{
	float value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static bool
floats_are_close(const uint8_t *got, const uint8_t *want, size_t size, double tolerance)
{
	float largest = 0;

	for (size_t at = 0; at < size; at += sizeof(float))
		if (isfinite(float_at(want + at)))
			largest = fmaxf(largest, fabsf(float_at(want + at)));
	for (size_t at = 0; at < size; at += sizeof(float)) {
		float a = float_at(got + at), b = float_at(want + at);

		if (!(a == b || (isnan(a) && isnan(b)) ||
		      fabsf(a - b) <= SCALED_TOLERANCE * largest + tolerance))
			return FAIL("element %zu is %.9g, not %.9g", at / sizeof(float), a, b);
	}
	return true;
}

/* Floats that the model computed may be close. Everything else must be the same. */
static bool
matches(const struct trial *trial, const struct side *side, size_t sample, const uint8_t *got)
{
	const uint8_t *want = sample_of(side, sample);

	for (uint32_t t = 0; t < side->nb_tensors; t++) {
		size_t size = tensor_size(side, t);
		bool may_be_close =
			side != &trial->inputs &&
			(side->as_float32 || side->tensors[t].type == RTE_ML_IO_TYPE_FP32);

		if (may_be_close ? !floats_are_close(got, want, size, trial->tolerance) :
				   memcmp(got, want, size) != 0)
			return FAIL("'%s' of sample %zu differs from %s", side->tensors[t].name,
				    sample, side->file);
		got += size;
		want += size;
	}
	return true;
}

static bool
quantizes(const struct trial *trial, size_t sample, struct rte_ml_op *op)
{
	struct rte_ml_buff_seg **floats = buffer_new(trial, &trial->floats_in);

	memcpy(floats[0]->addr, sample_of(&trial->floats_in, sample), trial->floats_in.sample_size);
	MUST(rte_ml_io_quantize(DEVICE, op->model_id, floats, op->input));
	buffer_free(floats);
	return matches(trial, &trial->inputs, sample, op->input[0]->addr);
}

static bool
has_right_results(const struct trial *trial, size_t sample, struct rte_ml_op *op)
{
	if (op->status != RTE_ML_OP_STATUS_SUCCESS)
		return FAIL("the op of sample %zu failed", sample);
	if (!matches(trial, &trial->outputs, sample, op->output[0]->addr))
		return false;

	struct rte_ml_buff_seg **floats = buffer_new(trial, &trial->floats_out);
	bool is_right;

	MUST(rte_ml_io_dequantize(DEVICE, op->model_id, op->output, floats));
	is_right = matches(trial, &trial->floats_out, sample, floats[0]->addr);
	buffer_free(floats);
	return is_right;
}

/* Ops that are lost or out of order leave the queue of no use to later folders, so that aborts. */
static void
run_ops(struct rte_ml_op **ops, uint16_t count)
{
	uint64_t deadline = rte_get_timer_cycles() + TIMEOUT_SECONDS * rte_get_timer_hz();
	struct rte_ml_op *done[LARGEST_BURST];

	for (uint16_t sent = 0, received = 0; received < count;) {
		sent += rte_ml_enqueue_burst(DEVICE, QUEUE, ops + sent, count - sent);
		received += rte_ml_dequeue_burst(DEVICE, QUEUE, done + received, count - received);
		RTE_VERIFY(rte_get_timer_cycles() < deadline);
	}
	for (uint16_t i = 0; i < count; i++)
		RTE_VERIFY(done[i] == ops[i]);
}

static bool
check_burst(const struct trial *trial, size_t first, uint16_t count)
{
	struct rte_ml_op ops[LARGEST_BURST], *list[LARGEST_BURST];
	bool is_right = true;

	for (uint16_t i = 0; i < count; i++) {
		ops[i] = (struct rte_ml_op){
			.model_id = trial->info.model_id,
			.nb_batches = 1,
			.input = buffer_new(trial, &trial->inputs),
			.output = buffer_new(trial, &trial->outputs),
		};
		list[i] = &ops[i];
		is_right = is_right && quantizes(trial, first + i, &ops[i]);
	}
	if (is_right)
		run_ops(list, count);
	for (uint16_t i = 0; i < count; i++) {
		is_right = is_right && has_right_results(trial, first + i, &ops[i]);
		buffer_free(ops[i].input);
		buffer_free(ops[i].output);
	}
	return is_right;
}

/* The first side that is read sets the number of samples. */
static bool
read_side(struct trial *trial, const char *folder, struct side *side)
{
	for (uint32_t t = 0; t < side->nb_tensors; t++)
		side->sample_size += tensor_size(side, t);
	if (!folder_read(folder, side->file, &side->samples) || side->sample_size == 0)
		return FAIL("there are no samples in %s", side->file);
	if (trial->nb_samples == 0)
		trial->nb_samples = side->samples.size / side->sample_size;
	return (trial->nb_samples > 0 &&
		side->samples.size == trial->nb_samples * side->sample_size) ||
	       FAIL("%s has %zu bytes, and a sample %zu", side->file, side->samples.size,
		    side->sample_size);
}

static bool
check_samples(const char *folder, uint16_t model_id)
{
	struct trial trial = {.tolerance = folder_tolerance(folder)};
	struct side *sides[] = {&trial.floats_in, &trial.inputs, &trial.outputs, &trial.floats_out};
	const struct rte_ml_model_info *info = &trial.info;
	bool is_right = true;

	MUST(rte_ml_model_info_get(DEVICE, model_id, &trial.info));
	trial.inputs = (struct side){
		.file = "input.q.bin", .tensors = info->input_info, .nb_tensors = info->nb_inputs};
	trial.outputs = (struct side){.file = "output.q.bin",
				      .tensors = info->output_info,
				      .nb_tensors = info->nb_outputs};
	trial.floats_in = trial.inputs;
	trial.floats_in.file = "input.bin";
	trial.floats_out = trial.outputs;
	trial.floats_out.file = "output.bin";
	trial.floats_in.as_float32 = trial.floats_out.as_float32 = true;

	for (size_t i = 0; i < RTE_DIM(sides); i++)
		is_right = is_right && read_side(&trial, folder, sides[i]);
	/* One op alone may take another path than a burst. */
	is_right = is_right && check_burst(&trial, 0, 1);
	for (size_t first = 0; is_right && first < trial.nb_samples; first += LARGEST_BURST)
		is_right = check_burst(&trial, first,
				       RTE_MIN(trial.nb_samples - first, (size_t)LARGEST_BURST));
	for (size_t i = 0; i < RTE_DIM(sides); i++)
		odd_buffer_free(sides[i]->samples.bytes);
	return is_right;
}

static enum verdict
check_folder(const char *folder)
{
	struct blob file;
	uint16_t model_id;
	bool is_right;
	int status;

	if (!folder_read(folder, "model.*", &file))
		return FAILED;
	status = rte_ml_model_load(
		DEVICE, &(struct rte_ml_model_params){.addr = file.bytes, .size = file.size},
		&model_id);
	/* The device must have made its own copy. */
	explicit_bzero(file.bytes, file.size);
	odd_buffer_free(file.bytes);
	if (status != 0)
		return REFUSED;
	MUST(rte_ml_model_start(DEVICE, model_id));
	is_right = check_samples(folder, model_id);
	MUST(rte_ml_model_stop(DEVICE, model_id));
	MUST(rte_ml_model_unload(DEVICE, model_id));
	return is_right ? PASSED : FAILED;
}

int
main(int argc, char **argv)
{
	static const char *const labels[] = {"PASS", "REFUSED", "FAIL"};
	const struct rte_ml_dev_config config = {.nb_models = 1, .nb_queue_pairs = 1};
	const struct rte_ml_dev_qp_conf queue = {.nb_desc = QUEUE_SIZE};
	unsigned int counts[RTE_DIM(labels)] = {0};
	int used = rte_eal_init(argc, argv);

	if (used < 0 || used + 1 >= argc)
		rte_exit(EXIT_FAILURE, "Usage: client EAL-OPTION... -- FOLDER...\n");
	setlinebuf(stdout);
	MUST(rte_ml_dev_info_get(DEVICE, &device));
	MUST(rte_ml_dev_configure(DEVICE, &config));
	MUST(rte_ml_dev_queue_pair_setup(DEVICE, QUEUE, &queue, 0));
	MUST(rte_ml_dev_start(DEVICE));
	for (int i = used + 1; i < argc; i++) {
		enum verdict verdict = check_folder(argv[i]);

		printf("%s %s\n", labels[verdict], argv[i]);
		counts[verdict]++;
	}
	MUST(rte_ml_dev_stop(DEVICE));
	MUST(rte_ml_dev_close(DEVICE));
	MUST(rte_eal_cleanup());
	printf("%u passed, %u refused, %u failed\n", counts[PASSED], counts[REFUSED],
	       counts[FAILED]);
	return counts[REFUSED] + counts[FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
