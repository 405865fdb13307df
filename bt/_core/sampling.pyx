"""A random stream that fills tensors in memory order. It keeps the GIL, which is what guards its state."""
cimport cython
from libc cimport math
from libc.stdint cimport int64_t, uint64_t

from bt._core.copying cimport check_distinct_cells, dense, write_copy
from bt._core.dtypes cimport FLOATING, dtype_of
from bt._core.kernels cimport twister
from bt._core.kernels.elements cimport BOOL, FLOAT32, FLOAT64, INT64
from bt._core.kernels.twister cimport STATE_WORDS, Twister, next_double, next_normal
from bt._core.layout cimport is_dense
from bt._core.tensor cimport TensorBase, check_writable, checked, data_of, new_like


cdef TensorBase canvas(TensorBase target, int code):
    """Where to draw samples of this dtype: the target if it can take them as they come."""
    check_writable(target)
    check_distinct_cells(target)
    if target.dtype.code == code and is_dense(target.sizes, target.strides, target.rank) and (
            not <size_t>data_of(target) % target.dtype.itemsize):
        return target
    return new_like(target, dtype_of(code))


cdef TensorBase delivered(TensorBase samples, TensorBase target):
    if samples is not target:
        write_copy(target, samples)
    return target


cdef inline int working_float(TensorBase target) noexcept:
    return FLOAT64 if target.dtype.code == FLOAT64 else FLOAT32


@cython.binding(False)
cdef class Stream:
    cdef Twister twister

    def __cinit__(self):
        twister.seed(&self.twister, 0)

    def seed(self, uint64_t value):
        twister.seed(&self.twister, value & 0xFFFFFFFFU)

    @property
    def state(self):
        """The words, the position of the next, and the cached normal or None."""
        return self.twister.state, self.twister.position, self.twister.normal if self.twister.has_normal else None

    @state.setter
    def state(self, state):
        words, position, normal = state
        if len(words) != STATE_WORDS or not 0 <= position <= STATE_WORDS:
            raise RuntimeError("Invalid mt19937 state")
        self.twister.state, self.twister.position = words, position
        self.twister.has_normal, self.twister.normal = normal is not None, normal or 0.0

    def uniform(self, target, double low, double high):
        samples = canvas(checked(target), working_float(target))
        twister.fill_uniform(&self.twister, data_of(samples), samples.count, samples.dtype.code, low, high)
        return delivered(samples, target)

    def normal(self, target, double mean, double std, bint one_by_one=False):
        if checked(target).count >= 16 and (<TensorBase>target).row_major and not one_by_one:
            samples = canvas(target, working_float(target))
            twister.fill_normal(&self.twister, data_of(samples), samples.count, samples.dtype.code, mean, std)
        else:
            samples = canvas(target, FLOAT64)
            values = <double*>data_of(samples)
            for i in range(samples.count):
                values[i] = next_normal(&self.twister) * std + mean
        return delivered(samples, target)

    def bernoulli(self, target, double p, double value=1):
        """Writes 1 with probability p, and otherwise 0. A float tensor can take another `value` than 1."""
        samples = canvas(target, working_float(target) if checked(target).dtype.kind == FLOATING else BOOL)
        twister.fill_bernoulli(&self.twister, data_of(samples), samples.count, samples.dtype.code, p, value)
        return delivered(samples, target)

    def integers(self, target, int64_t low, uint64_t span, bint wide):
        samples = canvas(checked(target), INT64)
        twister.fill_integers(&self.twister, <int64_t*>data_of(samples), samples.count, low, span, wide)
        return delivered(samples, target)

    def permutation(self, target):
        samples = canvas(checked(target), INT64)
        twister.fill_permutation(&self.twister, <int64_t*>data_of(samples), samples.count)
        return delivered(samples, target)

    cdef TensorBase each(self, double (*sample)(Twister*, double, double) noexcept, first, second):
        """One float64 sample for each pair of parameters, in row-major order."""
        a, b = dense(checked(first), dtype_of(FLOAT64)), dense(checked(second), dtype_of(FLOAT64))
        if a.count != b.count:
            raise RuntimeError("the parameters must have the same shape")
        out = new_like(a, a.dtype)
        values, firsts, seconds = <double*>data_of(out), <double*>data_of(a), <double*>data_of(b)
        for i in range(out.count):
            values[i] = sample(&self.twister, firsts[i], seconds[i])
        return out

    def gamma(self, concentration):
        return self.each(gamma, concentration, concentration)

    def poisson(self, rate):
        return self.each(poisson, rate, rate)

    def binomial(self, count, probability):
        return self.each(binomial, count, probability)

    def gamma_slope(self, concentration, sample):
        """The derivative of gamma samples by their concentration, at a fixed quantile. It draws nothing."""
        return self.each(gamma_slope, concentration, sample)


cdef double gamma(Twister* source, double alpha, double _unused) noexcept:
    """Marsaglia and Tsang (2000)."""
    cdef double boost = 1, x, cube, u
    if not 0 < alpha < math.INFINITY:
        return alpha if alpha >= 0 else math.NAN
    if alpha < 1:
        boost = math.pow(1 - next_double(source), 1 / alpha)
        alpha += 1
    d = alpha - 1.0 / 3
    while True:
        x = next_normal(source)
        cube = 1 + x / math.sqrt(9 * d)
        if cube > 0:
            cube, u = cube * cube * cube, 1 - next_double(source)
            if u < 1 - 0.0331 * x * x * x * x or math.log(u) < x * x / 2 + d * (1 - cube + math.log(cube)):
                return boost * d * cube


cdef double gamma_slope(Twister* _source, double alpha, double x) noexcept:
    """Differentiates the series of the incomplete gamma function term by term."""
    cdef double term = x / alpha, total = 0, at = alpha + 1, digamma = 0, shifted = at
    if not (0 < x < math.INFINITY and 0 < alpha < math.INFINITY):
        return 0 if x == 0 else math.NAN
    if alpha > 1e6 or x > alpha + 6 * math.sqrt(alpha) + 15:  # the series is too long, or cancels: Wilson-Hilferty
        cube = math.cbrt(x / alpha)
        return x / alpha + 1.5 * cube * cube * (1 - cube + 1 / (9 * alpha))
    while shifted < 12:
        digamma -= 1 / shifted
        shifted += 1
    z = 1 / (shifted * shifted)
    digamma += math.log(shifted / x) - 0.5 / shifted - z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z / 240)))
    while at < x or term > 1e-17 * math.fabs(total):
        total += term * digamma
        term *= x / at
        digamma += 1 / at
        at += 1
    return total


cdef double poisson(Twister* source, double rate, double _unused) noexcept:
    """Knuth's product for small rates, and Hormann's transformed rejection (1993) from 10."""
    cdef double count = 0, product, u, v, edge
    if not 0 < rate < math.INFINITY:
        return rate
    if rate < 10:
        product = next_double(source)
        while product > math.exp(-rate):
            count += 1
            product *= next_double(source)
        return count
    b = 0.931 + 2.53 * math.sqrt(rate)
    a = -0.059 + 0.02483 * b
    while True:
        u = next_double(source) - 0.5
        v, edge = next_double(source), 0.5 - math.fabs(u)
        count = math.floor((2 * a / edge + b) * u + rate + 0.43)
        if edge >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count
        if count >= 0 and (edge >= 0.013 or v <= edge) and (
                math.log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b))
                <= count * math.log(rate) - rate - math.lgamma(count + 1)):
            return count


cdef double binomial(Twister* source, double n, double p) noexcept:
    """Sums geometric gaps for small means, and uses Hormann's transformed rejection (1993) from 10."""
    cdef double count = -1, trials = 0, u, v, edge
    if not (n < math.INFINITY and p == p):
        return math.NAN
    if n <= 0 or p <= 0:
        return 0
    if p > 0.5:
        return n - binomial(source, n, 1 - p)
    if n * p < 10:
        while trials <= n:
            trials += math.ceil(math.log(next_double(source)) / math.log1p(-p))
            count += 1
        return count
    spread, mode = math.sqrt(n * p * (1 - p)), math.floor((n + 1) * p)
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    while True:
        u = next_double(source) - 0.5
        v, edge = next_double(source), 0.5 - math.fabs(u)
        count = math.floor((2 * a / edge + b) * u + n * p + 0.5)
        if 0 <= count <= n and (edge >= 0.07 and v <= 0.92 - 4.2 / b or (
                math.log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b))
                <= math.lgamma(mode + 1) + math.lgamma(n - mode + 1) - math.lgamma(count + 1)
                - math.lgamma(n - count + 1) + (count - mode) * math.log(p / (1 - p)))):
            return count
