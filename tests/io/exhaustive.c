/* SPDX-License-Identifier: BSD-3-Clause */

/* All 2^32 floats to each 8- and 16-bit type, on every instruction set. Takes minutes. */

#include <stdio.h>
#include <stdlib.h>

#include "qdev_io_kernels.h"
#include "reference.h"

#define BLOCK 4096
/* No aligned piece of this length holds both signs, or both finite numbers and NaNs. */
#define PIECE 256

static const struct qdev_io_format formats[] = {
	{.type = QDEV_IO_TYPE_INT8, .scale = 1},
	{.type = QDEV_IO_TYPE_INT8, .scale = 0.0371f, .zero_point = -128},
	{.type = QDEV_IO_TYPE_INT8,
	 .scale = 0x1.fffffep-8f,
	 .zero_point = 3,
	 .rounding = QDEV_IO_ROUND_TIES_AWAY},
	{.type = QDEV_IO_TYPE_INT8, .scale = 0x1.8p126f, .zero_point = 127},
	{.type = QDEV_IO_TYPE_UINT8, .scale = 1.0f / 255},
	{.type = QDEV_IO_TYPE_UINT8,
	 .scale = 1,
	 .zero_point = 128,
	 .rounding = QDEV_IO_ROUND_TIES_AWAY},
	{.type = QDEV_IO_TYPE_UINT8, .scale = 0x1.000002p-126f, .zero_point = 255},
	{.type = QDEV_IO_TYPE_INT16, .scale = 1},
	{.type = QDEV_IO_TYPE_INT16,
	 .scale = 0.0371f,
	 .zero_point = INT16_MIN,
	 .rounding = QDEV_IO_ROUND_TIES_AWAY},
	{.type = QDEV_IO_TYPE_UINT16, .scale = 3.7f, .zero_point = UINT16_MAX},
	{.type = QDEV_IO_TYPE_UINT16,
	 .scale = 1,
	 .zero_point = 100,
	 .rounding = QDEV_IO_ROUND_TIES_AWAY},
	{.type = QDEV_IO_TYPE_FP8_E4M3, .scale = 1},
	{.type = QDEV_IO_TYPE_FP8_E4M3, .scale = 0.0371f, .fp8_overflow = QDEV_IO_FP8_NO_SATURATE},
	{.type = QDEV_IO_TYPE_FP8_E5M2, .scale = 1},
	{.type = QDEV_IO_TYPE_FP8_E5M2, .scale = 0.0371f, .fp8_overflow = QDEV_IO_FP8_NO_SATURATE},
	{.type = QDEV_IO_TYPE_FLOAT16, .scale = 1},
	{.type = QDEV_IO_TYPE_BFLOAT16, .scale = 1},
};

/* Each rule is monotonic within a piece, so one whose ends agree has one code throughout. */
static void
expect_piece(const struct qdev_io_format *format, uint32_t first, size_t size, char *codes)
{
	uint64_t code = reference_convert(format, QDEV_IO_FROM_FLOAT32, first);

	if (code == reference_convert(format, QDEV_IO_FROM_FLOAT32, first + PIECE - 1)) {
		code *= size == 1 ? UINT64_MAX / UINT8_MAX : UINT64_MAX / UINT16_MAX;
		for (size_t at = 0; at < PIECE * size; at += sizeof(code))
			memcpy(codes + at, &code, sizeof(code));
		return;
	}
	for (uint32_t i = 0; i < PIECE; i++) {
		code = reference_convert(format, QDEV_IO_FROM_FLOAT32, first + i);
		memcpy(codes + i * size, &code, size);
	}
}

static void
check_block(const struct qdev_io_format *format, const bool *has_isa, uint32_t first)
{
	static char expected[BLOCK * sizeof(uint16_t)], codes[BLOCK * sizeof(uint16_t)];
	static uint32_t floats[BLOCK];
	size_t size = qdev_io_type_size(format->type);

	for (uint32_t i = 0; i < BLOCK; i++)
		floats[i] = first + i;
	for (uint32_t i = 0; i < BLOCK; i += PIECE)
		expect_piece(format, first + i, size, expected + i * size);
	for (int isa = 0; isa < SIMD_ISA_COUNT; isa++) {
		const struct qdev_io_converter converter = {
			&qdev_io_kernels_for(isa)->by_type[format->type][QDEV_IO_FROM_FLOAT32],
			*format};

		if (!has_isa[isa])
			continue;
		memset(codes, ~expected[0], BLOCK * size);
		qdev_io_converter_run(&converter, floats, codes, BLOCK);
		if (memcmp(codes, expected, BLOCK * size) != 0) {
			printf("%s is wrong in the block from %#x\n", simd_isa_name(isa), first);
			exit(EXIT_FAILURE);
		}
	}
}

int
main(void)
{
	bool has_isa[SIMD_ISA_COUNT];

	for (int isa = 0; isa < SIMD_ISA_COUNT; isa++) {
		has_isa[isa] = simd_isa_is_supported(isa);
		printf("%s %s\n", has_isa[isa] ? "Checking" : "Skipped: this CPU lacks",
		       simd_isa_name(isa));
	}
	for (size_t i = 0; i < sizeof(formats) / sizeof(formats[0]); i++) {
		printf("%s, scale %g, zero point %d: ", qdev_io_type_name(formats[i].type),
		       formats[i].scale, (int)formats[i].zero_point);
		fflush(stdout);
		for (uint64_t first = 0; first <= UINT32_MAX; first += BLOCK)
			check_block(&formats[i], has_isa, first);
		printf("exact\n");
	}
	return 0;
}
