/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A conversion that is checked and chosen once and then run many times: how the driver and
 * lib/qnn use this library on their fast paths. Not installed.
 */

#ifndef QDEV_IO_CONVERTER_H
#define QDEV_IO_CONVERTER_H

#include <stdbool.h>

#include "fp_state.h"
#include "qdev_io.h"
#include "simd_isa.h"

/* From this many elements on, the output would leave the cache before anyone reads it. */
#define QDEV_IO_STREAM_COUNT ((size_t)4 << 20)

#define QDEV_IO_MAX_LANES 16

/* The side of a conversion that is not float32. Floating types ignore scale and zero point. */
struct qdev_io_format {
	enum qdev_io_type type;
	enum qdev_io_rounding rounding;
	float scale;
	enum qdev_io_fp8_overflow fp8_overflow;
	int64_t zero_point;
};

/*
 * Only the rounding and overflow rules come from the format. The other arguments and the result, 0,
 * are those of a public function, which can thus end in a jump to its kernel.
 */
typedef int qdev_io_convert_function(const void *in, void *out, size_t count, float scale,
				     int64_t zero_point, const struct qdev_io_format *format);

/* One type, direction and instruction set. */
struct qdev_io_kernel {
	/* Runs in any floating-point state, and leaves it as it was. */
	qdev_io_convert_function *convert_alone;
	/* This and convert_each must run between simd_fp_enter(false) and simd_fp_leave(). */
	qdev_io_convert_function *convert;
	/*
	 * Takes a scale and a zero point, of the quantized type, for each element, and may read
	 * both arrays up to a multiple of QDEV_IO_MAX_LANES elements. NULL for a type without a
	 * scale.
	 */
	void (*convert_each)(const struct qdev_io_format *format, const void *in, void *out,
			     size_t count, const float *scales, const void *zero_points);
	/* Copies whole cache lines to an aligned place, past the caches. */
	void (*stream)(void *to, const void *from, size_t size);
	uint8_t vector_size;
	uint8_t in_size;
	uint8_t out_size;
};

struct qdev_io_converter {
	const struct qdev_io_kernel *kernel;
	struct qdev_io_format format;
};

/* Returns -EINVAL for an unknown type, or a scale or zero point that the type cannot have. */
int qdev_io_converter_init(struct qdev_io_converter *converter, enum qdev_io_direction direction,
			   const struct qdev_io_format *format, enum simd_isa isa);

/* Runs the kernel alone. */
static inline void
qdev_io_converter_call(const struct qdev_io_converter *converter, const void *in, void *out,
		       size_t count)
{
	const struct qdev_io_format *format = &converter->format;

	converter->kernel->convert(in, out, count, format->scale, format->zero_point, format);
}

/* The part of qdev_io_converter_run() for outputs that are too large to cache. */
void qdev_io_converter_stream(const struct qdev_io_converter *converter, const void *in, void *out,
			      size_t count);

/*
 * For a caller that is between simd_fp_enter(false) and simd_fp_leave() already. Reading the state
 * takes longer than converting 16 elements, so this suits a loop over small buffers.
 */
static inline void
qdev_io_converter_run_entered(const struct qdev_io_converter *converter, const void *in, void *out,
			      size_t count)
{
	if (__builtin_expect(count < QDEV_IO_STREAM_COUNT, 1))
		qdev_io_converter_call(converter, in, out, count);
	else
		qdev_io_converter_stream(converter, in, out, count);
}

/* Any count and alignment. The caller's floating-point state is left as it was. Returns 0. */
static inline int
qdev_io_converter_run(const struct qdev_io_converter *converter, const void *in, void *out,
		      size_t count)
{
	const struct qdev_io_format *format = &converter->format;

	return converter->kernel->convert_alone(in, out, count, format->scale, format->zero_point,
						format);
}

#endif /* QDEV_IO_CONVERTER_H */
