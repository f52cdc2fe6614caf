/* SPDX-License-Identifier: BSD-3-Clause */

/* The conversions in portable C, which is also their definition. Include vec_convert.h instead. */

#ifndef SIMD_VEC_CONVERT_GENERIC_H
#define SIMD_VEC_CONVERT_GENERIC_H

#define VEC_F16_BIAS 15
#define VEC_F16_MANTISSA_BITS 10
#define VEC_F16_INFINITY 0x7c00
#define VEC_F16_QUIET_NAN 0x7e00
#define VEC_F16_SIGN 0x8000

/* Each reads VEC_LANES narrow integers. */
#define VEC_WIDENING_LOAD(name, scalar) \
	VEC_INLINE vec_i32 vec_i32_load_##name(const void *from) \
	{ \
		scalar narrow __attribute__((vector_size(VEC_LANES * sizeof(scalar)))); \
		memcpy(&narrow, from, sizeof(narrow)); \
		return __builtin_convertvector(narrow, vec_i32); \
	}

VEC_WIDENING_LOAD(u8, uint8_t)
VEC_WIDENING_LOAD(i16, int16_t)
VEC_WIDENING_LOAD(u16, uint16_t)

VEC_INLINE vec_i8
vec_pack16_clamped(vec_i32 a, vec_i32 b, int32_t low, int32_t high)
{

	a = vec_i32_min(vec_i32_max(a, vec_i32_splat(low)), vec_i32_splat(high));
	b = vec_i32_min(vec_i32_max(b, vec_i32_splat(low)), vec_i32_splat(high));
	return (vec_i8)__builtin_shufflevector((vec_u16)a, (vec_u16)b, 0, 2, 4, 6, 8, 10, 12, 14);
}

/* The lanes of a, then b, saturated to 16 bits. */
VEC_INLINE vec_i8
vec_i16_pack(vec_i32 a, vec_i32 b)
{
	return vec_pack16_clamped(a, b, INT16_MIN, INT16_MAX);
}

VEC_INLINE vec_i8
vec_u16_pack(vec_i32 a, vec_i32 b)
{
	return vec_pack16_clamped(a, b, 0, UINT16_MAX);
}

/* Extends the sign of the first (0) or last (1) half of the lanes. */
VEC_INLINE vec_i64
vec_i64_widen(vec_i32 x, int half)
{
	return half == 0 ? (vec_i64){x[0], x[1]} : (vec_i64){x[2], x[3]};
}

/* The results of a pair of comparisons, in 32-bit lanes. */
VEC_INLINE vec_i32
vec_i32_narrow_masks(vec_i64 first, vec_i64 last)
{
	return __builtin_shufflevector((vec_i32)first, (vec_i32)last, 0, 2, 4, 6);
}

VEC_INLINE vec_u32
vec_u32_min(vec_u32 a, vec_u32 b)
{
	return (vec_u32)vec_i32_select(a < b, (vec_i32)a, (vec_i32)b);
}

/* Rounds a magnitude to a whole number, ties to even. */
VEC_INLINE vec_f32
vec_f32_rint(vec_f32 magnitude)
{
	return vec_f32_select(magnitude < 0x1p23f, magnitude + 0x1p23f - 0x1p23f, magnitude);
}

/* These two truncate and saturate a magnitude that is not NaN. */
VEC_INLINE vec_u32
vec_u32_from_f32(vec_f32 magnitude)
{
	vec_i32 fits = magnitude < 0x1p32f;

	return __builtin_convertvector((vec_f32)((vec_i32)magnitude & fits), vec_u32) |
	       (vec_u32)~fits;
}

VEC_INLINE vec_u64
vec_u64_from_f32(vec_f32 magnitude, int half)
{
	vec_u64 whole = {0};

	for (int lane = 0; lane < VEC_LANES / 2; lane++) {
		float x = magnitude[half * VEC_LANES / 2 + lane];

		whole[lane] = x < 0x1p64f ? (uint64_t)x : UINT64_MAX;
	}
	return whole;
}

/* Rounds once. A stateless operation. */
VEC_INLINE vec_f32
vec_f32_from_u64(vec_u64 first, vec_u64 last)
{
	return (vec_f32){(float)first[0], (float)first[1], (float)last[0], (float)last[1]};
}

/* Reads VEC_LANES IEEE halves. Here and below a NaN keeps its leading bits and becomes quiet. */
VEC_INLINE vec_f32
vec_f32_load_f16(const void *from)
{
	vec_i32 code = vec_i32_load_u16(from), unsigned_code = code & ~VEC_F16_SIGN;
	vec_f32 x = vec_minifloat_decode(unsigned_code, VEC_F16_BIAS, VEC_F16_MANTISSA_BITS);
	vec_i32 special = ((unsigned_code >= VEC_F16_INFINITY) & VEC_F32_INFINITY) |
			  ((unsigned_code > VEC_F16_INFINITY) & VEC_F32_QUIET_BIT);

	return (vec_f32)((vec_u32)x | (vec_u32)special | (vec_u32)(code & VEC_F16_SIGN) << 16);
}

/* Rounds to nearest, ties to even, and overflows to infinity. */
VEC_INLINE void
vec_f32_store_f16(void *to, vec_f32 x)
{
	vec_f32 magnitude = vec_f32_abs(x);
	vec_i32 code = vec_minifloat_encode(magnitude, VEC_F16_BIAS, VEC_F16_MANTISSA_BITS);
	vec_i32 payload = (vec_i32)x >> (VEC_F32_MANTISSA_BITS - VEC_F16_MANTISSA_BITS);

	code = vec_i32_min(code, vec_i32_splat(VEC_F16_INFINITY));
	code |= vec_f32_is_nan(x) & (VEC_F16_QUIET_NAN | (payload & (VEC_F16_SIGN - 1)));
	code |= ((vec_i32)x >> 16) & VEC_F16_SIGN;
	vec_i8_store_part(to, vec_u16_pack(code, code), 0, 2);
}

typedef double vec_f64_pair __attribute__((vector_size(2 * VEC_BYTES)));

/* Reads VEC_LANES doubles. */
VEC_INLINE vec_f32
vec_f32_load_f64(const void *from)
{
	vec_f64_pair wide;

	memcpy(&wide, from, sizeof(wide));
	return __builtin_convertvector(wide, vec_f32);
}

VEC_INLINE void
vec_f32_store_f64(void *to, vec_f32 x)
{
	vec_f64_pair wide = __builtin_convertvector(x, vec_f64_pair);

	memcpy(to, &wide, sizeof(wide));
}

/* Stores to an aligned place, past the caches where the instruction set can. */
VEC_INLINE void
vec_i8_stream(void *to, vec_i8 value)
{
	vec_i8_store(to, value);
}

#endif /* SIMD_VEC_CONVERT_GENERIC_H */
