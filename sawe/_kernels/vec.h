/* One register of floats, as wide as the instruction set this file is compiled for. */
#ifndef SAWE_VEC_H
#define SAWE_VEC_H

#if defined(__GNUC__)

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
#define prefetch(address) __builtin_prefetch(address, 0, 2)

static inline vec pick(mask first, vec a, vec b) { return (vec)((first & (mask)a) | (~first & (mask)b)); }
static inline vec vmin(vec a, vec b) { return pick(a > b, b, a); }
static inline vec vmax(vec a, vec b) { return pick(a < b, b, a); }

static inline quad fold(vec v) {
    union { vec whole; quad part[LANES / 4]; } u = {v};
#if LANES == 16
    return (u.part[0] + u.part[2]) + (u.part[1] + u.part[3]);
#elif LANES == 8
    return u.part[0] + u.part[1];
#else
    return u.part[0];
#endif
}

static inline quad pair_sums(quad a, quad b) {
    return (quad){a[0], a[2], b[0], b[2]} + (quad){a[1], a[3], b[1], b[3]};
}

static inline float vsum(vec v) { quad q = fold(v); return (q[0] + q[1]) + (q[2] + q[3]); }

static inline void vsum4(vec a, vec b, vec c, vec d, float *sums) {
    *(quad *)sums = pair_sums(pair_sums(fold(a), fold(b)), pair_sums(fold(c), fold(d)));
}

#else

#define LANES 1
typedef float vec;
#define splat(x) ((float)(x))
#define prefetch(address) ((void)0)
#define vmin(a, b) ((a) > (b) ? (b) : (a))
#define vmax(a, b) ((a) < (b) ? (b) : (a))
#define vsum(v) (v)
#define vsum4(a, b, c, d, sums) ((sums)[0] = (a), (sums)[1] = (b), (sums)[2] = (c), (sums)[3] = (d))

#endif

#if defined(__GNUC__) && defined(__x86_64__) && !defined(__APPLE__)
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define has_avx512() (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
#else
#define has_avx2() 0
#define has_avx512() 0
#endif

#endif
