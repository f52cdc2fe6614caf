/* SPDX-License-Identifier: BSD-3-Clause */

/* The documented rules, one element at a time, sharing no arithmetic with the library. */

#ifndef REFERENCE_H
#define REFERENCE_H

#include "qdev_io_converter.h"

/* Elements pass as their bits, in the low bytes of a uint64_t. */
uint64_t reference_convert(const struct qdev_io_format *format, enum qdev_io_direction direction,
			   uint64_t element);

bool reference_is_integer(enum qdev_io_type type);
bool reference_is_fp8(enum qdev_io_type type);

/* The range of an integer type. */
__int128 reference_min(enum qdev_io_type type);
__int128 reference_max(enum qdev_io_type type);

uint32_t bits_of_float(float value);
float float_of_bits(uint32_t bits);

#endif /* REFERENCE_H */
