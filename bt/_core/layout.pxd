from bt._core.kernels.elements cimport MAX_RANK, idx

cdef struct Layout:
    int rank
    idx[MAX_RANK] sizes
    idx[MAX_RANK] strides  # in elements

cdef extern from * nogil:
    bint product_overflows "__builtin_mul_overflow"(idx a, idx b, idx* product)
    bint sum_overflows "__builtin_add_overflow"(idx a, idx b, idx* total)

cdef idx as_index(object value) except? -1
cdef int check_rank(idx rank) except -1
cdef int read_ints(object values, idx* out) except -1
cdef int wrap_axis(object dim, int rank) except -1
cdef tuple tuple_of(const idx* values, int count)
cdef object size_of(const idx* values, int count)
cdef idx element_count(const idx* sizes, int rank) except -1
cdef int broadcast_into(Layout* layout, const idx* sizes, int rank) except -1
cdef void order_axes(int* order, const Layout* layout, const idx** strides, int operands) noexcept
cdef void dense_strides(Layout* layout, const int* order) noexcept
cdef bint is_row_major(const idx* sizes, const idx* strides, int rank) noexcept
cdef bint is_dense(const idx* sizes, const idx* strides, int rank) noexcept
cdef bint may_repeat_cells(const idx* sizes, const idx* strides, int rank) noexcept
