/* SPDX-License-Identifier: BSD-3-Clause */

/* The general entry point: a described tensor, with one scale or a scale per channel. */

#include <errno.h>

#include "qdev_io_kernels.h"

/* Runs of one channel that are this long are worth a kernel call each. */
#define LONG_RUN 64
/* Shorter runs have their parameters spelled out for this many elements at a time. */
#define STRETCH_COUNT 512
/* No buffer of 8-byte elements can be longer. */
#define MAX_COUNT (PTRDIFF_MAX / sizeof(uint64_t))

struct job {
	const struct qdev_io_tensor *tensor;
	struct qdev_io_converter converter;
	const char *input;
	char *output;
	size_t count;
	size_t run; /* Consecutive elements of one channel. */
};

struct stretch {
	float scales[STRETCH_COUNT];
	char zero_points[STRETCH_COUNT * sizeof(int64_t)];
};

static size_t
min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static int64_t
zero_point_of(const struct qdev_io_tensor *tensor, uint32_t channel)
{
	return tensor->zero_points == NULL ? 0 : tensor->zero_points[channel];
}

static uint32_t
next_channel(const struct qdev_io_tensor *tensor, uint32_t channel)
{
	return channel + 1 < tensor->nb_scales ? channel + 1 : 0;
}

/* The product of the dimensions from the given one on, or SIZE_MAX if that overflows. */
static size_t
count_from(const struct qdev_io_tensor *tensor, uint32_t dim)
{
	size_t count = 1;

	for (; dim < tensor->nb_dims; dim++)
		if (__builtin_mul_overflow(count, tensor->shape[dim], &count))
			count = SIZE_MAX;
	return count;
}

static int
plan_channels(struct job *job)
{
	const struct qdev_io_tensor *tensor = job->tensor;
	int64_t axis = tensor->axis < 0 ? (int64_t)tensor->axis + tensor->nb_dims : tensor->axis;

	if (axis < 0 || axis >= tensor->nb_dims || tensor->shape[axis] != tensor->nb_scales)
		return -EINVAL;
	for (uint32_t c = 0; c < tensor->nb_scales; c++)
		if (!qdev_io_type_accepts(tensor->type, tensor->scales[c],
					  zero_point_of(tensor, c)))
			return -EINVAL;
	job->run = count_from(tensor, axis + 1);
	return 0;
}

static int
plan(struct job *job, enum qdev_io_direction direction)
{
	const struct qdev_io_tensor *tensor = job->tensor;
	struct qdev_io_format *format = &job->converter.format;

	/* Parameters without a count of them are a mistake, not a request to ignore them. */
	if ((tensor->nb_scales == 0) != (tensor->scales == NULL) ||
	    (tensor->nb_scales == 0 && tensor->zero_points != NULL) ||
	    (tensor->nb_dims != 0 && tensor->shape == NULL))
		return -EINVAL;
	*format = (struct qdev_io_format){
		.type = tensor->type,
		.rounding = tensor->rounding,
		.fp8_overflow = tensor->fp8_overflow,
		.scale = tensor->nb_scales == 0 ? 1 : tensor->scales[0],
		.zero_point = zero_point_of(tensor, 0),
	};
	job->count = count_from(tensor, 0);
	if (job->count > MAX_COUNT || !qdev_io_conversion_is_valid(direction, format))
		return -EINVAL;
	job->converter.kernel = &qdev_io_public_kernels()->by_type[tensor->type][direction];
	return tensor->nb_scales > 1 ? plan_channels(job) : 0;
}

static void
convert_long_runs(struct job *job)
{
	const struct qdev_io_kernel *kernel = job->converter.kernel;
	uint32_t channel = 0;

	for (size_t at = 0; at < job->count; at += job->run) {
		job->converter.format.scale = job->tensor->scales[channel];
		job->converter.format.zero_point = zero_point_of(job->tensor, channel);
		qdev_io_converter_run_entered(&job->converter, job->input + at * kernel->in_size,
					      job->output + at * kernel->out_size, job->run);
		channel = next_channel(job->tensor, channel);
	}
}

static void
spell_out(const struct job *job, struct stretch *stretch, size_t first, size_t count)
{
	size_t size = qdev_io_type_size(job->tensor->type), place_in_run = first % job->run;
	uint32_t channel = first / job->run % job->tensor->nb_scales;

	for (size_t i = 0; i < count; i++) {
		int64_t zero_point = zero_point_of(job->tensor, channel);

		stretch->scales[i] = job->tensor->scales[channel];
		/* The low bytes come first; the next element overwrites the others. */
		memcpy(&stretch->zero_points[i * size], &zero_point, sizeof(zero_point));
		if (++place_in_run == job->run) {
			place_in_run = 0;
			channel = next_channel(job->tensor, channel);
		}
	}
}

/* Copies the first elements again and again, until there are as many as asked. */
static void
repeat(char *elements, size_t size, size_t filled, size_t count)
{
	for (; filled < count; filled *= 2)
		memcpy(elements + filled * size, elements, min_size(filled, count - filled) * size);
}

static void
fill_stretch(const struct job *job, struct stretch *stretch, size_t first, size_t count)
{
	size_t padded = (count + QDEV_IO_MAX_LANES - 1) / QDEV_IO_MAX_LANES * QDEV_IO_MAX_LANES;
	size_t filled = min_size(padded, job->run * job->tensor->nb_scales);

	spell_out(job, stretch, first, filled);
	repeat((char *)stretch->scales, sizeof(float), filled, padded);
	repeat(stretch->zero_points, qdev_io_type_size(job->tensor->type), filled, padded);
}

/* The parameters repeat, so each stretch of them is filled once and used at every repetition. */
static void
convert_short_runs(const struct job *job)
{
	const struct qdev_io_kernel *kernel = job->converter.kernel;
	size_t period = job->run * job->tensor->nb_scales;
	struct stretch stretch;

	if (period < STRETCH_COUNT)
		period = min_size(STRETCH_COUNT / period * period, job->count);
	for (size_t first = 0; first < period; first += STRETCH_COUNT) {
		size_t count = min_size(STRETCH_COUNT, period - first);

		fill_stretch(job, &stretch, first, count);
		for (size_t at = first; at < job->count; at += period)
			kernel->convert_each(&job->converter.format,
					     job->input + at * kernel->in_size,
					     job->output + at * kernel->out_size,
					     min_size(count, job->count - at), stretch.scales,
					     stretch.zero_points);
	}
}

static void
convert_channels(struct job *job)
{
	simd_fp_state saved = simd_fp_enter(false);

	if (job->run >= LONG_RUN)
		convert_long_runs(job);
	else
		convert_short_runs(job);
	simd_fp_leave(saved);
}

int
qdev_io_convert(const struct qdev_io_tensor *tensor, enum qdev_io_direction direction,
		const void *input, void *output)
{
	struct job job = {.tensor = tensor, .input = input, .output = output};

	if (tensor == NULL || input == NULL || output == NULL || plan(&job, direction) != 0)
		return -EINVAL;
	if (tensor->nb_scales > 1 && job.count > 0 && job.converter.kernel->convert_each != NULL)
		convert_channels(&job);
	else
		qdev_io_converter_run(&job.converter, input, output, job.count);
	return 0;
}
