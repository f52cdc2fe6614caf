/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The packed form of a layer's constants. doc/layers.rst has a drawing.
 *
 * A word is 32 bits: one float, or the operands that one lane of the int8 dot product takes. A term
 * is one multiply-add of a sum. A panel serves one vector of columns: it has a header, and then a
 * vector of weights for each term.
 */

#ifndef QNN_KERNELS_LAYERS_PANEL_H
#define QNN_KERNELS_LAYERS_PANEL_H

#include "kernels/kernels.h"

#define QNN_WORD_SIZE sizeof(uint32_t)

/* What becomes of a sum of products. */
enum qnn_finish_kind {
	QNN_FINISH_F32,
	QNN_FINISH_S32, /* The integer sum itself. */
	QNN_FINISH_S8,
	QNN_FINISH_S8_SIGNED, /* Negative sums round in a way of their own. */
};

struct qnn_finish {
	enum qnn_finish_kind kind;
	float min, max;

	/* For int8 results. */
	struct qnn_s8_range range;
	uint8_t bias; /* Added as they are stored; see qnn_builder_bias(). */
	bool is_fixed_point;
	int32_t estimate_error; /* In units of the last fractional bit; see QNN_ESTIMATE_BITS. */
};

/* What a header holds for each column. */
enum qnn_header_slot {
	QNN_HEADER_BIAS,
	/* The estimate of an int8 result is sum * scale + offset. */
	QNN_HEADER_SCALE,
	QNN_HEADER_OFFSET,
	/* The exact rule: a fixed-point multiplier and its shift to the left, or one float. */
	QNN_HEADER_MULTIPLIER,
	QNN_HEADER_SHIFT,
	QNN_HEADER_NEGATIVE_OFFSET,
	QNN_HEADER_SLOTS
};

static inline bool
qnn_finish_gives_bytes(enum qnn_finish_kind kind)
{
	return kind >= QNN_FINISH_S8;
}

/* Whether int8 results need more than the saturation that packing them gives. */
static inline bool
qnn_finish_clamps(const struct qnn_finish *finish)
{
	return finish->range.min > INT8_MIN || finish->range.max < INT8_MAX;
}

/* How many of the slots a finish uses. */
static inline size_t
qnn_header_slots(enum qnn_finish_kind kind)
{
	return !qnn_finish_gives_bytes(kind) ? QNN_HEADER_BIAS + 1 :
	       kind == QNN_FINISH_S8	     ? QNN_HEADER_SHIFT + 1 :
					       QNN_HEADER_SLOTS;
}

#endif /* QNN_KERNELS_LAYERS_PANEL_H */
