/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Kernels need rounding to nearest and no traps, whatever their caller has set. <fenv.h> has no
 * word for flushing subnormals, and on x86 its calls cost more than a small model's inference.
 */

#ifndef SIMD_FP_STATE_H
#define SIMD_FP_STATE_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

typedef uint32_t simd_fp_state;

#define SIMD_FP_FLAGS 0x003f	/* MXCSR: the exceptions raised so far, */
#define SIMD_FP_STANDARD 0x1f80 /* all of them masked, */
#define SIMD_FP_FLUSH 0x8040	/* and subnormal results and operands taken as zero. */
#define SIMD_FP_INEXACT 0x0020	/* The one flag that most programs have raised. */

static inline simd_fp_state
simd_fp_read(void)
{
	simd_fp_state state;

	__asm__ volatile("stmxcsr %0" : "=m"(state) : : "memory");
	return state;
}

static inline void
simd_fp_write(simd_fp_state state)
{
	__asm__ volatile("ldmxcsr %0" : : "m"(state) : "memory");
}

/* Reading is the slow half here, and writing a constant need not even wait for the last read. */
static inline void
simd_fp_leave(simd_fp_state saved)
{
	static const simd_fp_state usual = SIMD_FP_STANDARD | SIMD_FP_INEXACT;

	if (saved == usual)
		__asm__ volatile("ldmxcsr %0" : : "m"(usual) : "memory");
	else
		simd_fp_write(saved);
}

#elif defined(__aarch64__)

/* FPCR in the low half, and FPSR in the high one. */
typedef uint64_t simd_fp_state;

#define SIMD_FP_FLAGS (UINT64_C(0xffffffff) << 32)
#define SIMD_FP_STANDARD 0
#define SIMD_FP_FLUSH (1 << 24)

static inline simd_fp_state
simd_fp_read(void)
{
	uint64_t control, status;

	__asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
	return status << 32 | (uint32_t)control;
}

static inline void
simd_fp_write(simd_fp_state state)
{
	__asm__ volatile("msr fpcr, %0; msr fpsr, %1"
			 :
			 : "r"(state & UINT32_MAX), "r"(state >> 32)
			 : "memory");
}

/* Writing is the slow half here. */
static inline void
simd_fp_leave(simd_fp_state saved)
{
	if (simd_fp_read() != saved)
		simd_fp_write(saved);
}

#else
#error "qdev runs on x86-64 and AArch64"
#endif

/* Returns the caller's modes and exception flags, which simd_fp_leave() restores. */
static inline simd_fp_state
simd_fp_enter(bool flush_subnormals)
{
	simd_fp_state saved = simd_fp_read();
	simd_fp_state wanted =
		(saved & SIMD_FP_FLAGS) | SIMD_FP_STANDARD | (flush_subnormals ? SIMD_FP_FLUSH : 0);

	if (wanted != saved)
		simd_fp_write(wanted);
	return saved;
}

#endif /* SIMD_FP_STATE_H */
