/* SPDX-License-Identifier: BSD-3-Clause */

#include <math.h>

#include "report.h"
#include "validate.h"

struct mismatch {
	const struct tensor *tensor;
	size_t index;
	long double value;
	long double reference;
	long double allowed;
};

long double
validate_error(long double value, long double reference)
{
	if (value == reference || (isnan(value) && isnan(reference)))
		return 0;
	return isnan(value) || isnan(reference) ? INFINITY : fabsl(value - reference);
}

static bool
find_mismatch(const struct samples *result, const struct samples *reference, size_t sample,
	      struct tolerance tolerance, struct mismatch *found)
{
	for (unsigned int t = 0; t < result->tensors->count; t++) {
		const struct tensor *tensor = &result->tensors->list[t];
		const struct tensor *twin = &reference->tensors->list[t];
		bool exact = samples_are_verbatim(reference, twin);

		for (size_t i = 0; i < tensor->info.nb_elements; i++) {
			long double value = samples_value(result, 0, tensor, i);
			long double expected = samples_value(reference, sample, twin, i);
			long double error = validate_error(exact ? value : (float)value, expected);
			long double allowed = tolerance.absolute;

			if (isfinite(expected))
				allowed += tolerance.percent / 100 * fabsl(expected);
			if (error > allowed) {
				*found = (struct mismatch){tensor, i, value, expected, allowed};
				return true;
			}
		}
	}
	return false;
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

static void
guess_cause(const struct samples *result, const struct samples *reference,
	    struct tolerance tolerance, char *cause, size_t size)
{
	struct mismatch ignored;

	snprintf(cause, size, "%s", is_unwritten(result) ? "; the output was never written" : "");
	for (size_t other = 0; other < reference->count && *cause == '\0'; other++) {
		if (!find_mismatch(result, reference, other, tolerance, &ignored))
			snprintf(cause, size, "; this is the result of sample %zu", other);
	}
}

static struct npy_shape
coordinates(const struct tensor *tensor, size_t index)
{
	struct npy_shape shape = tensor_shape(tensor), position = shape;

	for (unsigned int d = shape.nb_dims; d-- > 0; index /= shape.dims[d])
		position.dims[d] = index % shape.dims[d];
	return position;
}

int
validate_sample(const char *model, const struct samples *result, const struct samples *reference,
		size_t sample, struct tolerance tolerance)
{
	char index[SHAPE_TEXT_SIZE], cause[64];
	struct npy_shape position;
	struct mismatch found;
	int digits;

	if (!find_mismatch(result, reference, sample, tolerance, &found))
		return 0;
	guess_cause(result, reference, tolerance, cause, sizeof(cause));
	position = coordinates(found.tensor, found.index);
	digits = found.tensor->type.size > sizeof(float) ? 20 : 10;
	return FAIL("%s: sample %zu, output %td \"%s\", index %s: got %.*Lg, expected %.*Lg "
		    "(off by %.3Lg, allowed %.3Lg)%s",
		    model, sample, found.tensor - result->tensors->list, found.tensor->info.name,
		    shape_text(&position, index), digits, found.value, digits, found.reference,
		    validate_error(found.value, found.reference), found.allowed, cause);
}
