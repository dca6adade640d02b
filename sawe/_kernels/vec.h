/* One register of floats, as wide as the instruction set this file is compiled for. */
#ifndef SAWE_VEC_H
#define SAWE_VEC_H

#if !defined(__GNUC__) || defined(SAWE_INTRINSICS) /* the latter tests MSVC's way with any C++ compiler */
#include "vec_intrinsics.h"
#else

#if defined(__AVX512F__) || defined(SAWE_WIDEST) /* the latter tests this width on any processor */
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

/* aligned(4): rows of a mapped file may start anywhere */
typedef float vec __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int mask __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16), aligned(4)));

#define splat(x) ((float)(x) - (vec){0})
#define prefetch(address) __builtin_prefetch(address)
#define prefetch_to_write(address) __builtin_prefetch(address, 1)

/* The lanes of a vec, from a macro that gives those of the quad at each offset. */
#if LANES == 16
#define BY_QUADS(four) {four(0), four(4), four(8), four(12)}
#elif LANES == 8
#define BY_QUADS(four) {four(0), four(4)}
#else
#define BY_QUADS(four) {four(0)}
#endif

static inline vec pick(mask first, vec a, vec b) { return (vec)((first & (mask)a) | (~first & (mask)b)); }
static inline vec vmin(vec a, vec b) { return pick(a > b, b, a); }
static inline vec vmax(vec a, vec b) { return pick(a < b, b, a); }

#define SAME(at) a, b, c, d
static inline vec repeat4(float a, float b, float c, float d) { return (vec)BY_QUADS(SAME); }

#define EVEN(at) a[at], a[at + 2], b[at], b[at + 2]
#define ODD(at) EVEN(at + 1)
static inline vec pair_sums(vec a, vec b) { return (vec)BY_QUADS(EVEN) + (vec)BY_QUADS(ODD); }

static inline quad fold(vec v) {
#if LANES == 16
    typedef float half __attribute__((vector_size(32)));
    union { vec whole; half part[2]; } halves = {v};
    union { half whole; quad part[2]; } u = {halves.part[0] + halves.part[1]};
    return u.part[0] + u.part[1];
#elif LANES == 8
    union { vec whole; quad part[2]; } u = {v};
    return u.part[0] + u.part[1];
#else
    return v;
#endif
}

static inline float vsum(vec v) { quad q = fold(v); return (q[0] + q[1]) + (q[2] + q[3]); }

static inline void vsum4(vec a, vec b, vec c, vec d, float *sums) {
    *(quad *)sums = fold(pair_sums(pair_sums(a, b), pair_sums(c, d)));
}

#if defined(__x86_64__) && !defined(__APPLE__)
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define has_avx512() (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
#else
#define has_avx2() 0
#define has_avx512() 0
#endif

#endif

#endif
