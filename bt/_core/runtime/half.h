/* The processor's own float16 conversions, eight elements at a time, where it has them. */
#pragma once

#if defined(__F16C__)
#include <immintrin.h>
#define BT_HALF_LANES 8
#define bt_widen_halves(out, in) _mm256_storeu_ps(out, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(in))))
#define bt_narrow_floats(out, in) _mm_storeu_si128((__m128i *)(out), _mm256_cvtps_ph(_mm256_loadu_ps(in), 0))
#else
#define BT_HALF_LANES 0
#define bt_widen_halves(out, in) (void)0
#define bt_narrow_floats(out, in) (void)0
#endif
