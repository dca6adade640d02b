/* vec.h for MSVC, which has no vector types in C: intrinsics behind the operators of C++. */

#if defined(_M_ARM64) || defined(__aarch64__)

#include <arm_neon.h>
#define LANES 4
typedef float32x4_t native;
#define NATIVE(name) NEON_##name
#define NEON_loadu vld1q_f32
#define NEON_storeu vst1q_f32
#define NEON_set1 vdupq_n_f32
#define NEON_add vaddq_f32
#define NEON_sub vsubq_f32
#define NEON_mul vmulq_f32
#define NEON_div vdivq_f32
#define NEON_min vminq_f32
#define NEON_max vmaxq_f32
#define NEON_hadd vpaddq_f32
#define fused(a, b, c) vfmaq_f32(c, a, b)
#define prefetch(address) ((void)(address))
#define prefetch_to_write prefetch
#define has_avx2() 0

#else

#include <immintrin.h>
#ifdef __AVX2__
#define LANES 8
typedef __m256 native;
#define NATIVE(name) _mm256_##name##_ps
#define fused _mm256_fmadd_ps
#define prefetch_to_write(address) _m_prefetchw((void *)(address))
#else
#define LANES 4
typedef __m128 native;
#define NATIVE(name) _mm_##name##_ps
#define fused(a, b, c) _mm_add_ps(_mm_mul_ps(a, b), c)
#define prefetch_to_write prefetch
#endif
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)

#ifdef _MSC_VER
#include <intrin.h>
static inline int has_avx2() {
    const int fma_and_xsave = 1 << 12 | 1 << 27;
    int basic[4], extended[4];
    __cpuid(basic, 0);
    if (basic[0] < 7) return 0;
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    /* The system must also save the wide registers. */
    return (basic[2] & fma_and_xsave) == fma_and_xsave && (_xgetbv(0) & 6) == 6 && (extended[1] >> 5 & 1);
}
#else
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#endif

#endif

#define has_avx512() 0

/* Plain floats, since rows may start anywhere. */
struct vec { float lanes[LANES]; };

static CYTHON_INLINE native open_vec(const vec &v) { return NATIVE(loadu)(v.lanes); }
static CYTHON_INLINE vec to_vec(native n) { vec v; NATIVE(storeu)(v.lanes, n); return v; }

/* MSVC fuses no intrinsics by itself, so a product waits to see whether it is added to something. */
struct vec_product {
    vec a, b;
    CYTHON_INLINE operator vec() const { return to_vec(NATIVE(mul)(open_vec(a), open_vec(b))); }
};

#define BINARY(function, name) \
    static CYTHON_INLINE vec function(const vec &a, const vec &b) { \
        return to_vec(NATIVE(name)(open_vec(a), open_vec(b))); \
    }
BINARY(operator+, add)
BINARY(operator-, sub)
BINARY(operator/, div)

/* x86 gives the second argument if either is NaN, and vec.h the first. */
BINARY(reversed_min, min)
BINARY(reversed_max, max)
#define vmin(a, b) reversed_min(b, a)
#define vmax(a, b) reversed_max(b, a)

static CYTHON_INLINE vec splat(float x) { return to_vec(NATIVE(set1)(x)); }
static CYTHON_INLINE vec operator-(const vec &a) { return splat(0) - a; }
static CYTHON_INLINE vec_product operator*(const vec &a, const vec &b) { return {a, b}; }
static CYTHON_INLINE vec operator+(const vec &sum, const vec_product &p) {
    return to_vec(fused(open_vec(p.a), open_vec(p.b), open_vec(sum)));
}

static CYTHON_INLINE vec repeat4(float a, float b, float c, float d) {
#if LANES == 8
    return to_vec(_mm256_setr_ps(a, b, c, d, a, b, c, d));
#else
    return {{a, b, c, d}};
#endif
}

#ifdef NEON_hadd
BINARY(pair_sums, hadd)
#else
static CYTHON_INLINE vec pair_sums(const vec &a, const vec &b) {
    native x = open_vec(a), y = open_vec(b);
    return to_vec(NATIVE(add)(NATIVE(shuffle)(x, y, 0x88), NATIVE(shuffle)(x, y, 0xDD)));
}
#endif

static CYTHON_INLINE void vsum4(const vec &a, const vec &b, const vec &c, const vec &d, float *sums) {
    native all = open_vec(pair_sums(pair_sums(a, b), pair_sums(c, d)));
#if LANES == 8
    _mm_storeu_ps(sums, _mm_add_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps(all, 1)));
#else
    NATIVE(storeu)(sums, all);
#endif
}

static CYTHON_INLINE float vsum(const vec &v) { float sums[4]; vsum4(v, v, v, v, sums); return sums[0]; }
