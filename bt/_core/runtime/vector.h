/* Vector primitives and CPU detection: the only C in bt. Formulas and loops stay in Cython. */
#pragma once
#include <stdint.h>
#include <unistd.h>

#ifndef VECTOR_BYTES
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
#endif

/* The GEMM register tile is 6 rows of this many vectors: 24 of 32 registers, or 12 of 16. */
#if VECTOR_BYTES == 64 || defined(__aarch64__)
#define TILE_VECTORS 4
#else
#define TILE_VECTORS 2
#endif

/* Unaligned and aliasing, so that a pointer cast is a load or a store. */
#define BT_VECTOR(bytes) __attribute__((vector_size(bytes), aligned(1), may_alias))
typedef float vf BT_VECTOR(VECTOR_BYTES);
typedef double vd BT_VECTOR(VECTOR_BYTES);
typedef uint8_t v128 BT_VECTOR(16);
typedef uint16_t bt_v128_2 BT_VECTOR(16);
typedef uint32_t bt_v128_4 BT_VECTOR(16);
typedef uint64_t bt_v128_8 BT_VECTOR(16);

#define bt_zero(v) ((v) = (__typeof__(v)){0})
#define bt_splat(v, p) ((v) = *(const __typeof__((v)[0]) *)(p) - (__typeof__(v)){0})
#define bt_prefetch(p) __builtin_prefetch(p)

/* A 16-byte aligned store that bypasses the cache, and the fence that must follow a run of them. */
#if defined(__x86_64__) && defined(__clang__)
#define bt_stream(p, v) __builtin_nontemporal_store(v, (uint8_t __attribute__((vector_size(16))) *)(p))
#define bt_stream_fence() __builtin_ia32_sfence()
#elif defined(__x86_64__)
typedef long long bt_words __attribute__((vector_size(16)));
#define bt_stream(p, v) __builtin_ia32_movntdq((bt_words *)(p), (bt_words)(v))
#define bt_stream_fence() __builtin_ia32_sfence()
#else
#define bt_stream(p, v) (*(v128 *)(p) = (v))
#define bt_stream_fence()
#endif

/* The processor's own float16 conversions, eight elements at a time, where it has them. */
#if defined(__F16C__)
typedef short bt_halves BT_VECTOR(16);
typedef float bt_floats BT_VECTOR(32);
#define BT_HALF_LANES 8
#define bt_narrow_floats(out, in) (*(bt_halves *)(out) = __builtin_ia32_vcvtps2ph256(*(const bt_floats *)(in), 0))
#if defined(__clang__)
#include <immintrin.h>
#define bt_widen_halves(out, in) _mm256_storeu_ps(out, _mm256_cvtph_ps((__m128i)(*(const bt_halves *)(in))))
#else
#define bt_widen_halves(out, in) (*(bt_floats *)(out) = __builtin_ia32_vcvtph2ps256(*(const bt_halves *)(in)))
#endif
#else
#define BT_HALF_LANES 0
#define bt_widen_halves(out, in) (void)0
#define bt_narrow_floats(out, in) (void)0
#endif

#if defined(__clang__)
#define BT_SHUFFLE(type, a, b, ...) (v128) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define BT_SHUFFLE(type, a, b, ...) (v128) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif

/* Interleaves the low (h = 0) or high (h = 1) halves of two vectors whose elements have `size` bytes. */
#define BT_PAIR(i, lanes, h) (i) + (h) * (lanes) / 2, (i) + (h) * (lanes) / 2 + (lanes)
#define BT_PAIRS2(i, lanes, h) BT_PAIR(i, lanes, h), BT_PAIR((i) + 1, lanes, h)
#define BT_PAIRS4(i, lanes, h) BT_PAIRS2(i, lanes, h), BT_PAIRS2((i) + 2, lanes, h)
#define BT_ZIP(a, b, size, h)                                                      \
    ((size) == 1   ? BT_SHUFFLE(v128, a, b, BT_PAIRS4(0, 16, h), BT_PAIRS4(4, 16, h)) \
     : (size) == 2 ? BT_SHUFFLE(bt_v128_2, a, b, BT_PAIRS4(0, 8, h))               \
     : (size) == 4 ? BT_SHUFFLE(bt_v128_4, a, b, BT_PAIRS2(0, 4, h))               \
                   : BT_SHUFFLE(bt_v128_8, a, b, BT_PAIR(0, 2, h)))
#define bt_zip_low(a, b, size) BT_ZIP(a, b, size, 0)
#define bt_zip_high(a, b, size) BT_ZIP(a, b, size, 1)

/* a * b + c, rounded once where the CPU can. Contraction is off, so a vector body and its tail round alike. */
#if defined(__FMA__) || defined(__aarch64__)
#define bt_madf __builtin_fmaf
#define bt_mad __builtin_fma
#else
#define bt_madf(a, b, c) ((float)(a) * (float)(b) + (float)(c))
#define bt_mad(a, b, c) ((double)(a) * (double)(b) + (double)(c))
#endif

static inline uint32_t bt_bits(float x) { return ((union { float f; uint32_t u; }){.f = x}).u; }
static inline float bt_from_bits(uint32_t x) { return ((union { float f; uint32_t u; }){.u = x}).f; }
static inline uint64_t bt_bits64(double x) { return ((union { double f; uint64_t u; }){.f = x}).u; }
static inline double bt_from_bits64(uint64_t x) { return ((union { double f; uint64_t u; }){.u = x}).f; }

#if defined(__x86_64__)
#define BT_HAS __builtin_cpu_supports
#define bt_has_avx2() (BT_HAS("avx2") && BT_HAS("fma") && BT_HAS("bmi2"))
#define bt_has_avx512() (BT_HAS("avx512f") && BT_HAS("avx512bw") && BT_HAS("avx512dq") && BT_HAS("avx512vl"))
#else
#define bt_has_avx2() 0
#define bt_has_avx512() 0
#endif

#ifdef _SC_LEVEL3_CACHE_SIZE
#define bt_last_cache_bytes() sysconf(_SC_LEVEL3_CACHE_SIZE)
#else
#define bt_last_cache_bytes() 0
#endif

#ifdef _OPENMP
#include <omp.h>
#define BT_THREADED 1
#define bt_stop_workers() omp_pause_resource_all(omp_pause_hard)
#else
#define BT_THREADED 0
#define bt_stop_workers() 0
#define omp_get_num_procs() 1
#endif
