/* SPDX-License-Identifier: BSD-3-Clause */

/* Checks a conversion, and runs its kernel in the right state or past the caches. */

#include <errno.h>
#include <stdalign.h>

#include "qdev_io_kernels.h"

/* Few enough that the loads of one chunk overlap with the stores of the one before. */
#define CHUNK_VECTORS 16

bool
qdev_io_conversion_is_valid(enum qdev_io_direction direction, const struct qdev_io_format *format)
{
	return (unsigned int)direction <= QDEV_IO_TO_FLOAT32 &&
	       (unsigned int)format->rounding <= QDEV_IO_ROUND_TIES_AWAY &&
	       (unsigned int)format->fp8_overflow <= QDEV_IO_FP8_NO_SATURATE &&
	       qdev_io_type_size(format->type) != 0 &&
	       qdev_io_type_accepts(format->type, format->scale, format->zero_point);
}

int
qdev_io_converter_init(struct qdev_io_converter *converter, enum qdev_io_direction direction,
		       const struct qdev_io_format *format, enum simd_isa isa)
{
	struct qdev_io_format used = *format;

	if (!qdev_io_type_is_integer(used.type)) {
		used.scale = 1;
		used.zero_point = 0;
	}
	if (!qdev_io_conversion_is_valid(direction, &used))
		return -EINVAL;
	converter->kernel = &qdev_io_kernels_for(isa)->by_type[used.type][direction];
	converter->format = used;
	return 0;
}

/* An ordinary store first reads the line that it overwrites; a streaming store does not. */
void
qdev_io_converter_stream(const struct qdev_io_converter *converter, const void *in, void *out,
			 size_t count)
{
	const struct qdev_io_kernel *kernel = converter->kernel;
	size_t chunk_size = CHUNK_VECTORS * kernel->vector_size;
	size_t chunk_count = chunk_size / kernel->out_size;
	size_t done = (-(uintptr_t)out % QDEV_IO_CACHE_LINE) / kernel->out_size;
	bool reaches_line_start = (uintptr_t)out % kernel->out_size == 0;
	alignas(QDEV_IO_CACHE_LINE) char chunk[sizeof(float) * QDEV_IO_MAX_LANES * CHUNK_VECTORS];
	const char *from = in;
	char *to = out;

	qdev_io_converter_call(converter, in, out, done);
	for (; reaches_line_start && count - done >= chunk_count; done += chunk_count) {
		qdev_io_converter_call(converter, from + done * kernel->in_size, chunk,
				       chunk_count);
		kernel->stream(to + done * kernel->out_size, chunk, chunk_size);
	}
	/* Streaming stores are weakly ordered; only a full fence publishes them like others. */
	__sync_synchronize();
	qdev_io_converter_call(converter, from + done * kernel->in_size,
			       to + done * kernel->out_size, count - done);
}

int
qdev_io_enter_and_convert(const void *in, void *out, size_t count, float scale, int64_t zero_point,
			  const struct qdev_io_format *format, const struct qdev_io_kernel *kernel)
{
	simd_fp_state saved = simd_fp_enter(false);

	if (__builtin_expect(count < QDEV_IO_STREAM_COUNT, 1)) {
		kernel->convert(in, out, count, scale, zero_point, format);
	} else {
		struct qdev_io_converter converter = {kernel, *format};

		converter.format.scale = scale;
		converter.format.zero_point = zero_point;
		qdev_io_converter_stream(&converter, in, out, count);
	}
	simd_fp_leave(saved);
	return 0;
}
