/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds the values that differ from their reference, and tells how many and how badly. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "validate.h"

enum mark {
	MARK_FAILED = 1,
	MARK_OTHER_LABEL = 2,
};

long double
validate_error(long double value, long double reference)
{
	if (value == reference || (isnan(value) && isnan(reference)))
		return 0;
	return isnan(value) || isnan(reference) ? INFINITY : fabsl(value - reference);
}

int
validation_init(struct validation *validation, const struct samples *results,
		const struct samples *reference, struct tolerance tolerance)
{
	*validation = (struct validation){
		.reference = reference,
		.tolerance = tolerance,
		.rule = verdict_choose(reference),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.marks = checked_calloc(reference->count, sizeof(*validation->marks)),
	};
	if (validation->marks == NULL)
		return -1;
	return samples_alloc(&validation->first_result, results->tensors, 1, results->verbatim);
}

void
validation_free(struct validation *validation)
{
	free(validation->marks);
	samples_free(&validation->first_result);
}

/* Finds the sample's first mismatch, and its worst unless that is NULL. */
static bool
find_mismatches(const struct validation *validation, const struct samples *result, size_t sample,
		struct mismatch *first, struct mismatch *worst)
{
	const struct samples *reference = validation->reference;
	bool found = false;

	for (unsigned int t = 0; t < result->tensors->count; t++) {
		const struct tensor *tensor = &result->tensors->list[t];
		const struct tensor *twin = &reference->tensors->list[t];
		/* A float32 reference can only be expected to hold a rounded integer. */
		bool is_exact = samples_are_verbatim(reference, twin);

		for (size_t i = 0; i < tensor->info.nb_elements; i++) {
			long double value = samples_value(result, 0, tensor, i);
			long double expected = samples_value(reference, sample, twin, i);
			long double error =
				validate_error(is_exact ? value : (float)value, expected);
			long double allowed = validation->tolerance.absolute;
			struct mismatch mismatch;

			if (isfinite(expected))
				allowed += validation->tolerance.percent / 100 * fabsl(expected);
			if (error <= allowed)
				continue;
			mismatch = (struct mismatch){sample,   tensor, i,      value,
						     expected, error,  allowed};
			if (!found)
				*first = mismatch;
			if (worst == NULL)
				return true;
			if (!found || error > worst->error)
				*worst = mismatch;
			found = true;
		}
	}
	return found;
}

static bool
is_worse(const struct mismatch *a, const struct mismatch *b)
{
	return a->error > b->error || (a->error == b->error && a->sample < b->sample);
}

static void
rank(struct validation *validation, const struct mismatch *mismatch)
{
	struct mismatch *worst = validation->worst;
	unsigned int place = 0;

	/* The mismatch may replace its own sample's entry, or else a free one or the last. */
	while (place < validation->nb_worst && worst[place].sample != mismatch->sample)
		place++;
	if (place == WORST_MISMATCHES)
		place--;
	if (place == validation->nb_worst)
		validation->nb_worst++;
	else if (!is_worse(mismatch, &worst[place]))
		return;
	for (; place > 0 && is_worse(mismatch, &worst[place - 1]); place--)
		worst[place] = worst[place - 1];
	worst[place] = *mismatch;
}

void
validation_check(struct validation *validation, const struct samples *result, size_t sample)
{
	uint8_t marks = MARK_FAILED, added;
	struct mismatch first, worst;

	if (!find_mismatches(validation, result, sample, &first, &worst))
		return;
	if (verdict_differs(validation->rule, result, validation->reference, sample))
		marks |= MARK_OTHER_LABEL;

	pthread_mutex_lock(&validation->lock);
	if (validation->nb_failed_ops++ == 0 || sample < validation->first.sample) {
		validation->first = first;
		samples_put(&validation->first_result, 0, result);
	}
	added = marks & ~validation->marks[sample];
	validation->marks[sample] |= marks;
	validation->nb_failed_samples += (added & MARK_FAILED) != 0;
	validation->nb_other_labels += (added & MARK_OTHER_LABEL) != 0;
	rank(validation, &worst);
	pthread_mutex_unlock(&validation->lock);
}

static bool
is_unwritten(const struct samples *result)
{
	for (size_t i = 0; i < result->tensors->nb_bytes; i++) {
		if (result->bytes[i] != UNWRITTEN_BYTE)
			return false;
	}
	return true;
}

/* A device that mixes up its ops gives a result that belongs to one other sample. */
static void
guess_cause(const struct validation *validation, char *cause, size_t size)
{
	const struct samples *result = &validation->first_result;
	size_t nb_owners = 0, owner = 0;
	struct mismatch ignored;

	for (size_t other = 0; other < validation->reference->count && nb_owners < 2; other++) {
		if (!find_mismatches(validation, result, other, &ignored, NULL)) {
			owner = other;
			nb_owners++;
		}
	}
	if (is_unwritten(result))
		snprintf(cause, size, "; the output was never written");
	else if (nb_owners == 1)
		snprintf(cause, size, "; this is the result of sample %zu", owner);
}

static struct npy_shape
coordinates(const struct tensor *tensor, size_t index)
{
	struct npy_shape shape = tensor_shape(tensor), position = shape;

	for (unsigned int d = shape.nb_dims; d-- > 0; index /= shape.dims[d])
		position.dims[d] = index % shape.dims[d];
	return position;
}

static void
report_first(const struct validation *validation, const char *model)
{
	const struct mismatch *first = &validation->first;
	struct npy_shape position = coordinates(first->tensor, first->index);
	int digits = first->tensor->type.size > sizeof(float) ? 20 : 10;
	char index[SHAPE_TEXT_SIZE], cause[64] = "";

	guess_cause(validation, cause, sizeof(cause));
	report_finding("%s: %zu of %zu samples differ; the first is sample %zu, output %u \"%s\", "
		       "index %s: got %.*Lg, expected %.*Lg (off by %.3Lg, allowed %.3Lg)%s",
		       model, validation->nb_failed_samples, validation->reference->count,
		       first->sample, first->tensor->index, first->tensor->info.name,
		       shape_text(&position, index), digits, first->value, digits, first->reference,
		       first->error, first->allowed, cause);
}

static json_t *
describe_value(const struct validation *validation, const struct tensor *tensor, long double value)
{
	bool is_integer = samples_are_integers(&validation->first_result, tensor) &&
			  value == truncl(value) && fabsl(value) <= INT64_MAX;

	return is_integer ? report_integer(value) : report_number((double)value);
}

static json_t *
describe_worst(const struct validation *validation)
{
	json_t *rows = json_array();

	for (unsigned int i = 0; i < validation->nb_worst; i++) {
		const struct mismatch *worst = &validation->worst[i];

		json_array_append_new(
			rows, json_pack("{s:I, s:o, s:I, s:o, s:o, s:o}", "sample",
					(json_int_t)worst->sample, "output",
					report_text(worst->tensor->info.name), "element",
					(json_int_t)worst->index, "got",
					describe_value(validation, worst->tensor, worst->value),
					"expected",
					describe_value(validation, worst->tensor, worst->reference),
					"error", report_number((double)worst->error)));
	}
	return rows;
}

bool
validation_conclude(const struct validation *validation, const char *model, json_t *report)
{
	struct verdict_rule rule = validation->rule;
	char labels[2 * RTE_ML_STR_MAX] = "";
	json_t *worst;

	if (validation->nb_failed_ops == 0)
		return true;
	if (rule.kind != VERDICT_NONE)
		snprintf(labels, sizeof(labels), ", %zu of them in their label (%s \"%s\")",
			 validation->nb_other_labels, verdict_describe(rule),
			 validation->reference->tensors->list[rule.output].info.name);
	report_line("%s: %zu of %zu samples differ%s. The worst:", model,
		    validation->nb_failed_samples, validation->reference->count, labels);
	worst = describe_worst(validation);
	report_table(worst);
	json_object_set_new(
		report, "mismatches",
		json_pack("{s:I, s:I, s:o, s:o}", "ops", (json_int_t)validation->nb_failed_ops,
			  "samples", (json_int_t)validation->nb_failed_samples, "labels",
			  rule.kind != VERDICT_NONE ? report_integer(validation->nb_other_labels) :
						      json_null(),
			  "worst", worst));
	report_first(validation, model);
	return false;
}
