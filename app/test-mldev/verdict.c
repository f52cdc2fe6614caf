/* SPDX-License-Identifier: BSD-3-Clause */

/* Infers from a model's outputs how an application would act on them. */

#include <math.h>

#include "verdict.h"

static long double
real_value(const struct samples *samples, size_t sample, const struct tensor *tensor, size_t index)
{
	long double value = samples_value(samples, sample, tensor, index);

	if (samples_are_integers(samples, tensor) && tensor_is_quantized(tensor))
		return (value - (long double)tensor->info.zero_point) * tensor->info.scale;
	return value;
}

static bool
holds_probabilities(const struct samples *samples, const struct tensor *tensor)
{
	size_t count = tensor->info.nb_elements;

	for (size_t i = 0; i < samples->count * count; i++) {
		long double value = real_value(samples, i / count, tensor, i % count);

		if (value < 0 || value > 1)
			return false;
	}
	return true;
}

/* The innermost dimension above 1, but not the batch. */
static size_t
count_scores(const struct rte_ml_io_info *info)
{
	for (unsigned int d = info->nb_dims; d-- > (info->nb_dims > 1);) {
		if (info->shape[d] > 1)
			return info->shape[d];
	}
	return 1;
}

struct verdict_rule
verdict_choose(const struct samples *reference)
{
	const struct tensors *tensors = reference->tensors;
	const struct tensor *first = tensors->list;
	size_t width = count_scores(&first->info);

	for (unsigned int t = 0; t < tensors->count; t++) {
		if (tensor_is_label(&tensors->list[t]))
			return (struct verdict_rule){VERDICT_LABEL, t, 1};
	}
	if (scalar_is_integer(first->type) && !tensor_is_quantized(first))
		return (struct verdict_rule){VERDICT_LABEL, 0, 1};
	if (width > 1)
		return (struct verdict_rule){VERDICT_LARGEST, 0, width};
	return (struct verdict_rule){
		holds_probabilities(reference, first) ? VERDICT_HALF : VERDICT_NONE, 0, 1};
}

static long double
decide(struct verdict_rule rule, const struct samples *samples, size_t sample, size_t first)
{
	const struct tensor *tensor = &samples->tensors->list[rule.output];
	long double value = real_value(samples, sample, tensor, first);

	if (rule.kind == VERDICT_LARGEST)
		return samples_argmax_within(samples, sample, tensor, first, rule.width);
	return rule.kind == VERDICT_HALF ? value > 0.5 : value;
}

bool
verdict_differs(struct verdict_rule rule, const struct samples *result,
		const struct samples *reference, size_t sample)
{
	size_t count = result->tensors->list[rule.output].info.nb_elements;

	for (size_t i = 0; rule.kind != VERDICT_NONE && i + rule.width <= count; i += rule.width) {
		if (decide(rule, result, 0, i) != decide(rule, reference, sample, i))
			return true;
	}
	return false;
}

const char *
verdict_describe(struct verdict_rule rule)
{
	if (rule.kind == VERDICT_LARGEST)
		return "the largest value of";
	return rule.kind == VERDICT_HALF ? "the side of 0.5 of" : "the value of";
}
