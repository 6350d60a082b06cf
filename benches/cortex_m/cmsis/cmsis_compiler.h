/* Stands in for the CMSIS core header, which CMSIS-DSP's source package leaves out. */
#pragma once
#include <arm_acle.h>

#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE static inline __attribute__((always_inline))
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __WEAK __attribute__((weak))
#define __ASM __asm__

#define __CLZ __clz
#define __ROR __ror
#define __SSAT __ssat
#define __USAT __usat
#define __QADD __qadd
#define __QSUB __qsub
#define __QADD8 __qadd8
#define __SXTB16 __sxtb16
#define __SMLAD __smlad
#define __SMLALD __smlald
#define __SMLALDX __smlaldx
#define __PKHBT(low, high, shift) (((uint32_t)(low) & 0xffffu) | ((uint32_t)(high) << (shift) & 0xffff0000u))
#define __PKHTB(high, low, shift) (((uint32_t)(high) & 0xffff0000u) | ((uint32_t)(low) >> (shift) & 0xffffu))
