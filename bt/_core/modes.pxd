cpdef enum Mode:
    NO_GRAD = 1
    INFERENCE = 2
    INTERCEPT_ALL = 4  # every operator call goes to the interceptor
    IGNORE_SUBCLASSES = 8  # a subclass's __torch_function__ is not consulted
    PACK_SAVED = 16  # tensors saved for backward pass through hooks

cpdef size_t get_modes() noexcept
cpdef void set_modes(size_t modes) noexcept
