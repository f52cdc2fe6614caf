/* SPDX-License-Identifier: BSD-3-Clause */

/* Compares the ports and the metadata of two programs. */

#include <errno.h>
#include <string.h>

#include "models/compatible.h"
#include "qdev_io_type.h"

/* The inputs, or the outputs, of both programs. */
struct sides {
	const char *noun;
	const struct qnn_port *old, *new;
	uint32_t old_count, new_count;
	bool has_same_rounding;
};

static int
check_sides(const struct qdev_program *old, const struct qdev_program *new,
	    int (*check)(const struct sides *sides, struct qnn_error *error),
	    struct qnn_error *error)
{
	const struct qnn_signature *a = &old->signature, *b = &new->signature;
	/* Rounding matters only where floats become an input. */
	struct sides inputs = {"input",	     a->inputs,	   b->inputs,
			       a->nb_inputs, b->nb_inputs, a->rounding == b->rounding};
	struct sides outputs = {"output",      a->outputs,    b->outputs,
				a->nb_outputs, b->nb_outputs, true};

	return check(&inputs, error) ?: check(&outputs, error);
}

static int
check_shapes(const struct sides *sides, struct qnn_error *error)
{
	if (sides->new_count != sides->old_count)
		return QDEV_REFUSE(error, EINVAL, "the new file has %u %ss and the loaded model %u",
				   sides->new_count, sides->noun, sides->old_count);
	for (uint32_t i = 0; i < sides->old_count; i++) {
		const struct qnn_port *old = &sides->old[i], *new = &sides->new[i];

		if (new->type != old->type)
			return QDEV_REFUSE(error, EINVAL, "%s '%s' changes its type from %s to %s",
					   sides->noun, old->name, qdev_io_type_name(old->type),
					   qdev_io_type_name(new->type));
		if (new->shape.rank != old->shape.rank ||
		    memcmp(new->shape.dim, old->shape.dim,
			   old->shape.rank * sizeof(*old->shape.dim)) != 0)
			return QDEV_REFUSE(error, EINVAL, "%s '%s' changes its shape", sides->noun,
					   old->name);
	}
	return 0;
}

static int
check_names_and_scales(const struct sides *sides, struct qnn_error *error)
{
	for (uint32_t i = 0; i < sides->old_count; i++) {
		const struct qnn_port *old = &sides->old[i], *new = &sides->new[i];

		/* A sole port may change its name, as exporters renumber their layers. */
		if (sides->old_count > 1 && strcmp(new->name, old->name) != 0)
			return QDEV_REFUSE(error, EINVAL,
					   "%s %u changes its name from '%s' to '%s'", sides->noun,
					   i, old->name, new->name);
		if (new->scale != old->scale || new->zero_point != old->zero_point)
			return QDEV_REFUSE(error, EINVAL,
					   "%s '%s' changes its scale and zero point from %.9g and "
					   "%d to %.9g and %d",
					   sides->noun, old->name, old->scale, old->zero_point,
					   new->scale, new->zero_point);
		if (!sides->has_same_rounding && qdev_io_type_is_integer(old->type))
			return QDEV_REFUSE(error, EINVAL, "%s '%s' changes how it is rounded",
					   sides->noun, old->name);
	}
	return 0;
}

static int
check_lists(const struct qdev_program *old, const struct qdev_program *new, struct qnn_error *error)
{
	static const char *const keys[] = {"classes", "features", "categories"};

	for (size_t i = 0; i < RTE_DIM(keys); i++) {
		const char *before = qdev_metadata_find(&old->metadata, keys[i]);
		const char *after = qdev_metadata_find(&new->metadata, keys[i]);

		if ((before == NULL) != (after == NULL))
			return QDEV_REFUSE(error, EINVAL, "only the %s names its %s",
					   before != NULL ? "loaded model" : "new file", keys[i]);
		if (before != NULL && strcmp(before, after) != 0)
			return QDEV_REFUSE(error, EINVAL,
					   "the new file has other %s, or another order of them",
					   keys[i]);
	}
	return 0;
}

int
qdev_check_same_shapes(const struct qdev_program *old, const struct qdev_program *new,
		       struct qnn_error *error)
{
	return check_sides(old, new, check_shapes, error);
}

int
qdev_check_same_meaning(const struct qdev_program *old, const struct qdev_program *new,
			struct qnn_error *error)
{
	int ret = qdev_check_same_shapes(old, new, error);

	ret = ret ?: check_sides(old, new, check_names_and_scales, error);
	return ret ?: check_lists(old, new, error);
}
