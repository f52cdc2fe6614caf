/* SPDX-License-Identifier: BSD-3-Clause */

/* The conversions on AArch64. Include vec_convert.h instead. */

#ifndef SIMD_VEC_CONVERT_NEON_H
#define SIMD_VEC_CONVERT_NEON_H

VEC_NEON_BINARY(vec_u32, min, vminq_u32, uint32x4_t)

VEC_INLINE vec_i32
vec_i32_load_u8(const void *from)
{
	uint8x8_t bytes = vget_low_u8((uint8x16_t)vec_i32_broadcast(from));

	return (vec_i32)vmovl_u16(vget_low_u16(vmovl_u8(bytes)));
}

VEC_INLINE vec_i32
vec_i32_load_i16(const void *from)
{
	return vmovl_s16((int16x4_t)vld1_u8(from));
}

VEC_INLINE vec_i32
vec_i32_load_u16(const void *from)
{
	return (vec_i32)vmovl_u16((uint16x4_t)vld1_u8(from));
}

VEC_INLINE vec_i8
vec_i16_pack(vec_i32 a, vec_i32 b)
{
	return (vec_i8)vec_neon_pack_i16(a, b);
}

VEC_INLINE vec_i8
vec_u16_pack(vec_i32 a, vec_i32 b)
{
	return (vec_i8)vqmovun_high_s32(vqmovun_s32(a), b);
}

VEC_INLINE vec_i64
vec_i64_widen(vec_i32 x, int half)
{
	return half == 0 ? vmovl_s32(vget_low_s32(x)) : vmovl_high_s32(x);
}

VEC_INLINE vec_i32
vec_i32_narrow_masks(vec_i64 first, vec_i64 last)
{
	return vuzp1q_s32((vec_i32)first, (vec_i32)last);
}

VEC_INLINE vec_f32
vec_f32_rint(vec_f32 magnitude)
{
	return vrndnq_f32(magnitude);
}

VEC_INLINE vec_u32
vec_u32_from_f32(vec_f32 magnitude)
{
	return vcvtq_u32_f32(magnitude);
}

VEC_INLINE vec_u64
vec_u64_from_f32(vec_f32 magnitude, int half)
{
	return vcvtq_u64_f64(half == 0 ? vcvt_f64_f32(vget_low_f32(magnitude)) :
					 vcvt_high_f64_f32(magnitude));
}

VEC_INLINE vec_f32
vec_f32_from_u64(vec_u64 first, vec_u64 last)
{
	return vcvt_high_f32_f64(vcvt_f32_f64(vcvtq_f64_u64(vec_u64_fit_double(first))),
				 vcvtq_f64_u64(vec_u64_fit_double(last)));
}

VEC_INLINE vec_f32
vec_f32_load_f16(const void *from)
{
	return vcvt_f32_f16((float16x4_t)vld1_u8(from));
}

VEC_INLINE void
vec_f32_store_f16(void *to, vec_f32 x)
{
	vst1_u8(to, (uint8x8_t)vcvt_f16_f32(x));
}

VEC_INLINE vec_f32
vec_f32_load_f64(const void *from)
{
	return vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)vec_i8_load(from)),
				 (float64x2_t)vec_i8_load((const char *)from + VEC_BYTES));
}

VEC_INLINE void
vec_f32_store_f64(void *to, vec_f32 x)
{
	vec_i8_store(to, (vec_i8)vcvt_f64_f32(vget_low_f32(x)));
	vec_i8_store((char *)to + VEC_BYTES, (vec_i8)vcvt_high_f64_f32(x));
}

/* Arm cores notice a stream of whole lines by themselves. */
VEC_INLINE void
vec_i8_stream(void *to, vec_i8 value)
{
	vst1q_s8(to, value);
}

#endif /* SIMD_VEC_CONVERT_NEON_H */
