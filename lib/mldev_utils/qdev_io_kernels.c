/* SPDX-License-Identifier: BSD-3-Clause */

/* One loop, specialized for each type and direction, and compiled once per instruction set. */

#include "qdev_io_kernels.h"
#include "qdev_io_lanes.h"

/* Four vectors of floats fill one of bytes. */
#define BLOCK_VECTORS 4
#define BLOCK_ELEMENTS ((size_t)BLOCK_VECTORS * VEC_LANES)

/* A label or a few scores. Without masks, a loop over so few beats filling part of a vector. */
#define VERDICT_ELEMENTS 4

/* What is constant in a kernel. */
struct variant {
	enum qdev_io_type type;
	size_t size;
	enum qdev_io_direction direction;
};

VEC_INLINE size_t
in_size(struct variant variant)
{
	return variant.direction == QDEV_IO_FROM_FLOAT32 ? sizeof(float) : variant.size;
}

VEC_INLINE size_t
out_size(struct variant variant)
{
	return variant.direction == QDEV_IO_TO_FLOAT32 ? sizeof(float) : variant.size;
}

VEC_INLINE bool
is_signed(enum qdev_io_type type)
{
	return type == QDEV_IO_TYPE_INT8 || type == QDEV_IO_TYPE_INT16 ||
	       type == QDEV_IO_TYPE_INT32 || type == QDEV_IO_TYPE_INT64;
}

/* Reads VEC_LANES integers of up to 32 bits. */
VEC_INLINE vec_i32
load_integers(struct variant variant, const void *from)
{
	if (variant.size == 1)
		return is_signed(variant.type) ? vec_i32_load_i8(from) : vec_i32_load_u8(from);
	if (variant.size == 2)
		return is_signed(variant.type) ? vec_i32_load_i16(from) : vec_i32_load_u16(from);
	return vec_i32_load(from);
}

VEC_INLINE vec_f32
decode(struct variant variant, const struct lanes *lanes, const void *from)
{
	switch (variant.type) {
	case QDEV_IO_TYPE_INT32:
	case QDEV_IO_TYPE_UINT32:
		return dequantize_32(vec_i32_load(from), lanes, is_signed(variant.type));
	case QDEV_IO_TYPE_INT64:
	case QDEV_IO_TYPE_UINT64:
		return dequantize_64(from, lanes, is_signed(variant.type));
	case QDEV_IO_TYPE_FP8_E4M3:
	case QDEV_IO_TYPE_FP8_E5M2:
		return decode_fp8(vec_i32_load_i8(from), lanes, fp8_of(variant.type));
	case QDEV_IO_TYPE_FLOAT16:
		return vec_f32_load_f16(from);
	case QDEV_IO_TYPE_BFLOAT16:
		return decode_bfloat16(vec_i32_load_u16(from));
	case QDEV_IO_TYPE_FLOAT64:
		return vec_f32_load_f64(from);
	default:
		return dequantize_narrow(load_integers(variant, from), lanes);
	}
}

/* For the types that go through 32-bit lanes on their way to memory. */
VEC_INLINE vec_i32
encode(struct variant variant, const struct lanes *lanes, vec_f32 x)
{
	switch (variant.type) {
	case QDEV_IO_TYPE_INT32:
	case QDEV_IO_TYPE_UINT32:
		return quantize_32(x, lanes, UINT32_MAX >> is_signed(variant.type));
	case QDEV_IO_TYPE_FP8_E4M3:
	case QDEV_IO_TYPE_FP8_E5M2:
		return encode_fp8(x, lanes, fp8_of(variant.type));
	case QDEV_IO_TYPE_BFLOAT16:
		return encode_bfloat16(x);
	default:
		return quantize_narrow(x, lanes);
	}
}

/* Fills one vector with the codes of 4 / size vectors. */
VEC_INLINE vec_i8
pack(struct variant variant, const vec_i32 *codes)
{
	if (variant.size == 1 && is_signed(variant.type))
		return vec_i8_pack(codes[0], codes[1], codes[2], codes[3]);
	if (variant.size == 1)
		return (vec_i8)vec_u8_pack(codes[0], codes[1], codes[2], codes[3]);
	if (variant.size == 2 && is_signed(variant.type))
		return vec_i16_pack(codes[0], codes[1]);
	if (variant.size == 2)
		return vec_u16_pack(codes[0], codes[1]);
	return (vec_i8)codes[0];
}

VEC_INLINE bool
is_packed(struct variant variant)
{
	return variant.direction == QDEV_IO_FROM_FLOAT32 && variant.size <= sizeof(int32_t) &&
	       variant.type != QDEV_IO_TYPE_FLOAT16;
}

/* Encodes VEC_LANES floats into the start of a vector. */
VEC_INLINE vec_i8
pack_vector(struct variant variant, const struct lanes *lanes, const void *in)
{
	vec_i32 code = encode(variant, lanes, vec_f32_load(in));

	return pack(variant, (vec_i32[]){code, code, code, code});
}

/* Converts VEC_LANES elements. */
VEC_INLINE void
convert_vector(struct variant variant, const struct lanes *lanes, const void *in, void *out)
{
	if (variant.direction == QDEV_IO_TO_FLOAT32) {
		vec_f32_store(out, decode(variant, lanes, in));
	} else if (is_packed(variant)) {
		vec_i8_store_part(out, pack_vector(variant, lanes, in), 0,
				  (int)(sizeof(float) / variant.size));
	} else if (variant.type == QDEV_IO_TYPE_FLOAT16) {
		vec_f32_store_f16(out, vec_f32_load(in));
	} else if (variant.type == QDEV_IO_TYPE_FLOAT64) {
		vec_f32_store_f64(out, vec_f32_load(in));
	} else {
		quantize_64(out, vec_f32_load(in), lanes, UINT64_MAX >> is_signed(variant.type));
	}
}

/*
 * Encodes a block in a cheaper way, and tells whether that was exact. Of 16-bit integers too many
 * are close to a tie for a guess to pay.
 */
VEC_INLINE bool
guess_block(struct variant variant, const struct lanes *lanes, const char *in, vec_i32 *codes)
{
	bool is_bfloat16 = variant.type == QDEV_IO_TYPE_BFLOAT16;
	vec_i32 doubt = {0};

	if (!is_bfloat16 && variant.type != QDEV_IO_TYPE_INT8 && variant.type != QDEV_IO_TYPE_UINT8)
		return false;
	VEC_UNROLL
	for (size_t i = 0; i < BLOCK_VECTORS; i++) {
		vec_f32 x = vec_f32_load(in + i * VEC_BYTES);

		codes[i] = is_bfloat16 ? guess_bfloat16(x, &doubt) : guess_narrow(x, lanes, &doubt);
	}
	return !vec_i32_any(is_bfloat16 ? vec_f32_is_nan((vec_f32)doubt) : doubt != 0);
}

VEC_INLINE void
pack_block(struct variant variant, const struct lanes *lanes, const char *in, char *out)
{
	vec_i32 codes[BLOCK_VECTORS];

	if (!guess_block(variant, lanes, in, codes)) {
		VEC_UNROLL
		for (size_t i = 0; i < BLOCK_VECTORS; i++)
			codes[i] = encode(variant, lanes, vec_f32_load(in + i * VEC_BYTES));
	}
	VEC_UNROLL
	for (size_t i = 0; i < variant.size; i++)
		vec_i8_store(out + i * VEC_BYTES,
			     pack(variant, &codes[i * BLOCK_VECTORS / variant.size]));
}

/* Converts BLOCK_ELEMENTS elements. */
VEC_INLINE void
convert_block(struct variant variant, const struct lanes *lanes, const char *in, char *out)
{
	if (is_packed(variant)) {
		pack_block(variant, lanes, in, out);
		return;
	}
	VEC_UNROLL
	for (size_t i = 0; i < BLOCK_VECTORS; i++)
		convert_vector(variant, lanes, in + i * VEC_LANES * in_size(variant),
			       out + i * VEC_LANES * out_size(variant));
}

/* Room for VEC_LANES elements of any type. */
struct staging {
	vec_i8 vectors[2];
};

/* Reads fewer than VEC_LANES elements, and puts zeros after them. */
VEC_INLINE struct staging
stage(const char *from, size_t count, size_t size)
{
	size_t bytes = count * size;

	if (size > sizeof(float) && bytes > VEC_BYTES)
		return (struct staging){{vec_i8_load(from),
					 vec_i8_load_partial(from + VEC_BYTES, bytes - VEC_BYTES)}};
	return (struct staging){{vec_i8_load_partial(from, bytes)}};
}

/* Converts fewer than VEC_LANES elements. */
VEC_INLINE void
convert_partial(struct variant variant, const struct lanes *lanes, const char *in, char *out,
		size_t count)
{
	struct staging from = stage(in, count, in_size(variant)), to = {0};
	size_t bytes = count * out_size(variant);

	/* Reading a whole vector back from a narrower store would stall. */
	if (is_packed(variant))
		to.vectors[0] = pack_vector(variant, lanes, &from);
	else
		convert_vector(variant, lanes, &from, &to);
	if (out_size(variant) > sizeof(float) && bytes > VEC_BYTES) {
		vec_i8_store(out, to.vectors[0]);
		vec_i8_store_partial(out + VEC_BYTES, to.vectors[1], bytes - VEC_BYTES);
	} else {
		vec_i8_store_partial(out, to.vectors[0], bytes);
	}
}

VEC_INLINE struct lanes
uniform_lanes(const struct qdev_io_format *format, float scale, int64_t zero_point)
{
	vec_u64 zero_point64 = (vec_u64){0} + (uint64_t)zero_point;

	return (struct lanes){
		.scale = (vec_f32)vec_i32_broadcast(&scale),
		.zero_point = vec_i32_splat((int32_t)zero_point),
		.zero_point64 = {zero_point64, zero_point64},
		.ties_away = format->rounding == QDEV_IO_ROUND_TIES_AWAY,
		.fp8_saturates = format->fp8_overflow == QDEV_IO_FP8_SATURATE,
	};
}

VEC_INLINE void
convert(struct variant variant, const struct lanes lanes, const char *in, char *out, size_t count)
{
	size_t at = 0;

	/* A taken branch is a tenth of a short call, and nothing in a long one. */
	if (__builtin_expect(count >= BLOCK_ELEMENTS, 0))
		for (; at + BLOCK_ELEMENTS <= count; at += BLOCK_ELEMENTS)
			convert_block(variant, &lanes, in + at * in_size(variant),
				      out + at * out_size(variant));
	for (; at + VEC_LANES <= count; at += VEC_LANES)
		convert_vector(variant, &lanes, in + at * in_size(variant),
			       out + at * out_size(variant));
	if (__builtin_expect(at < count, 0))
		convert_partial(variant, &lanes, in + at * in_size(variant),
				out + at * out_size(variant), count - at);
}

VEC_INLINE void
convert_each(struct variant variant, const struct qdev_io_format *format, const char *in, char *out,
	     size_t count, const float *scales, const char *zero_points)
{
	struct lanes lanes = uniform_lanes(format, 1, 0);

	for (size_t at = 0; at < count; at += VEC_LANES) {
		const char *zero_point = zero_points + at * variant.size;

		lanes.scale = vec_f32_load(scales + at);
		if (variant.size == sizeof(int64_t))
			memcpy(lanes.zero_point64, zero_point, sizeof(lanes.zero_point64));
		else
			lanes.zero_point = load_integers(variant, zero_point);
		if (count - at >= VEC_LANES)
			convert_vector(variant, &lanes, in + at * in_size(variant),
				       out + at * out_size(variant));
		else
			convert_partial(variant, &lanes, in + at * in_size(variant),
					out + at * out_size(variant), count - at);
	}
}

/*
 * Reading the floating-point state takes longer than converting 64 elements. The next functions
 * find the calls whose results do not depend on that state, and that raise no exception.
 */

/* A power of two, and small enough that no product with a 24-bit integer overflows. */
VEC_INLINE bool
scales_exactly(float scale)
{
	uint32_t bits = qdev_io_float_bits(scale);

	return bits % (1u << VEC_F32_MANTISSA_BITS) == 0 && bits <= qdev_io_float_bits(0x1p100f);
}

VEC_INLINE bool
is_stateless(struct variant variant, size_t count, float scale)
{
	if (variant.type == QDEV_IO_TYPE_BFLOAT16)
		return true;
	if (!qdev_io_type_is_integer(variant.type))
		return false;
	if (variant.direction == QDEV_IO_TO_FLOAT32)
		return VEC_HAS_STATELESS || (variant.size <= 2 && scales_exactly(scale));
	/*
	 * A block's guess uses ordinary arithmetic. The caller may have subnormal inputs taken as
	 * zero, which from this scale on is what their quotients round to anyway.
	 */
	return VEC_HAS_STATELESS && variant.size <= 2 && count < BLOCK_ELEMENTS &&
	       qdev_io_float_bits(scale) >= qdev_io_float_bits(4 * FLT_MIN);
}

VEC_INLINE int64_t
read_integer(struct variant variant, const char *from)
{
	int unused_bits = 64 - 8 * (int)variant.size;
	uint64_t code = 0;

	memcpy(&code, from, variant.size);
	return is_signed(variant.type) ? (int64_t)(code << unused_bits) >> unused_bits :
					 (int64_t)code;
}

/* Decodes a verdict if no element of it needs rounding, and otherwise writes nothing. */
VEC_INLINE bool
decode_verdict(struct variant variant, const char *in, char *out, size_t count, float scale,
	       int64_t zero_point)
{
	const uint64_t exact = 1 << FLT_MANT_DIG, below = is_signed(variant.type) ? exact : 0;
	bool is_wide = variant.size > sizeof(int16_t);

	if (VEC_HAS_STATELESS || !qdev_io_type_is_integer(variant.type) ||
	    variant.direction != QDEV_IO_TO_FLOAT32 || count > VERDICT_ELEMENTS ||
	    !scales_exactly(scale) || (is_wide && zero_point != 0))
		return false;
	for (size_t i = 0; is_wide && i < count; i++)
		if ((uint64_t)read_integer(variant, in + i * variant.size) + below > exact + below)
			return false;
	for (size_t i = 0; i < count; i++) {
		float x =
			(float)(read_integer(variant, in + i * variant.size) - zero_point) * scale;

		memcpy(out + i * sizeof(x), &x, sizeof(x));
	}
	return true;
}

/* The entry for a caller in any floating-point state. */
VEC_INLINE int
convert_alone(struct variant variant, qdev_io_convert_function *entered, const void *in, void *out,
	      size_t count, float scale, int64_t zero_point, const struct qdev_io_format *format)
{
	if (decode_verdict(variant, in, out, count, scale, zero_point))
		return 0;
	if (__builtin_expect(count < QDEV_IO_STREAM_COUNT && is_stateless(variant, count, scale),
			     1))
		return entered(in, out, count, scale, zero_point, format);
	return qdev_io_enter_and_convert(
		in, out, count, scale, zero_point, format,
		&SIMD_NAME(qdev_io_kernels).by_type[variant.type][variant.direction]);
}

static int
copy(const void *in, void *out, size_t count, float scale, int64_t zero_point,
     const struct qdev_io_format *format)
{
	(void)scale;
	(void)zero_point;
	(void)format;
	memmove(out, in, count * sizeof(float));
	return 0;
}

static void
stream(void *to, const void *from, size_t size)
{
	for (size_t at = 0; at < size; at += VEC_BYTES)
		vec_i8_stream((char *)to + at, vec_i8_load((const char *)from + at));
}

/* Each calls X(type, size). */
/* clang-format off */
#define FOREACH_SCALED_TYPE(X) \
	X(INT8, 1) X(UINT8, 1) X(INT16, 2) X(UINT16, 2) X(INT32, 4) X(UINT32, 4) \
	X(INT64, 8) X(UINT64, 8) X(FP8_E4M3, 1) X(FP8_E5M2, 1)
/* clang-format on */
#define FOREACH_UNSCALED_TYPE(X) X(FLOAT16, 2) X(BFLOAT16, 2) X(FLOAT64, 8)

#define VARIANT(type, size, way) \
	((struct variant){QDEV_IO_TYPE_##type, size, QDEV_IO_##way##_FLOAT32})

#define DEFINE_CONVERT(type, size, way) \
	static int convert_##type##_##way(const void *in, void *out, size_t count, float scale, \
					  int64_t zero_point, const struct qdev_io_format *format) \
	{ \
		convert(VARIANT(type, size, way), uniform_lanes(format, scale, zero_point), in, \
			out, count); \
		return 0; \
	} \
	static int alone_##type##_##way(const void *in, void *out, size_t count, float scale, \
					int64_t zero_point, const struct qdev_io_format *format) \
	{ \
		return convert_alone(VARIANT(type, size, way), convert_##type##_##way, in, out, \
				     count, scale, zero_point, format); \
	}
#define DEFINE_CONVERT_EACH(type, size, way) \
	static void convert_each_##type##_##way(const struct qdev_io_format *format, \
						const void *in, void *out, size_t count, \
						const float *scales, const void *zero_points) \
	{ \
		convert_each(VARIANT(type, size, way), format, in, out, count, scales, \
			     zero_points); \
	}
#define DEFINE_UNSCALED(type, size) DEFINE_CONVERT(type, size, FROM) DEFINE_CONVERT(type, size, TO)
#define DEFINE_SCALED(type, size) \
	DEFINE_UNSCALED(type, size) \
	DEFINE_CONVERT_EACH(type, size, FROM) DEFINE_CONVERT_EACH(type, size, TO)

FOREACH_SCALED_TYPE(DEFINE_SCALED)
FOREACH_UNSCALED_TYPE(DEFINE_UNSCALED)

#define ROW(type, size, encode_each, decode_each) \
	[QDEV_IO_TYPE_##type] = { \
		{alone_##type##_FROM, convert_##type##_FROM, encode_each, stream, VEC_BYTES, \
		 sizeof(float), size}, \
		{alone_##type##_TO, convert_##type##_TO, decode_each, stream, VEC_BYTES, size, \
		 sizeof(float)}, \
	},
#define SCALED_ROW(type, size) ROW(type, size, convert_each_##type##_FROM, convert_each_##type##_TO)
#define UNSCALED_ROW(type, size) ROW(type, size, NULL, NULL)
#define COPY \
	{ \
		copy, copy, NULL, stream, VEC_BYTES, sizeof(float), sizeof(float) \
	}
#define QUOTE(name) #name
#define NAME_OF(target) QUOTE(target)

const struct qdev_io_kernels SIMD_NAME(qdev_io_kernels) = {
	.isa_name = NAME_OF(SIMD_TARGET),
	.by_type = {[QDEV_IO_TYPE_FLOAT32] = {COPY, COPY},
		    FOREACH_SCALED_TYPE(SCALED_ROW) FOREACH_UNSCALED_TYPE(UNSCALED_ROW)},
};
