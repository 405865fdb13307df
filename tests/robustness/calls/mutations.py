"""Random arguments, and random changes to those of a call.

A size is either small or too large to allocate, so that a call that takes seconds is a fault and not honest work.
"""

import inspect
import math

from .values import LAYOUTS, Made, Source

MOST_ELEMENTS = 40_000
SIZES = [0, 1, 1, 2, 3, 4, 7, 8, 9, 16, 17, 31, 33, 64, 65, 130]
HUGE = [2**31 - 1, 2**31, 2**32, 2**32 + 1, 2**40, 2**58, 2**61, 2**62, 2**63 - 1]
INTS = [*range(-4, 9), *SIZES, 255, 256, -129, *HUGE, *(-size for size in HUGE), -(2**63), 2**63, 2**64, 10**30]
FLOATS = [0.0, -0.0, 0.5, 1.0, -1.0, 2.5, 1e-30, 5e-324, 1e10, 1e19, 3e38, 1e308, -1e308, math.inf, -math.inf, math.nan]
DTYPES = """float32 float32 float64 float64 int64 int64 float16 bfloat16 int32 int16 int8 uint8 bool complex64
    complex128 uint16 uint32 uint64 float8_e4m3fn float8_e5m2""".split()
VALUES = [(0,), (1,), (0, 1), (-1,), (2, 0, 1), (0.3, -1.2, 0.9, 2.0, 0.1), (0.2, 0.7, 0.4), (math.nan,), (1, 300, -5)]
VALUES += [(1.0, math.nan, -math.inf, math.inf, 0.0), (3e38, -3e38), (math.inf,), (1e300, 1e-320), (0, 2**31), (2**62,)]
VALUES += [(-(2**63), -1), (0, 1, 2**63 - 1), (5, 4, 3, 2, 1)]
WORDS = """none mean sum max prod amax same valid reflect replicate circular constant zeros border reflection nearest
    linear bilinear bicubic trilinear area trunc floor tanh fro nuc ortho left L cpu meta ij ij,jk ...i->i""".split()
ODDITIES = [None, None, True, False, 1j, "", b"ab", (), [], {}, [[]], [None], [1, [2]], ((),), (1,) * 64, (1,) * 65]
EXPRESSIONS = """...; object(); len; int; slice(None); slice(None, None, -1); slice(-2**63, 2**63, 2**62); range(3);
    iter([1]); containing_itself(); nested(70); nested(5000); np.float32(2); np.int64(-1); np.array(1); np.ones((2, 3));
    np.arange(6)[::-1]; np.ones(3, '>f4'); np.zeros(3, 'i1,f4')['f1']; np.array([None]); np.ones((0, 2)); bytearray(8);
    bt.Generator(); bt.Tensor; bt.Size([2, 3]); bt.channels_last; bt.channels_last_3d; bt.preserve_format; bt.strided;
    bt.device('meta'); bt.UntypedStorage(5); bt.Tensor.__new__(bt.Tensor); bt.nn.Parameter(bt.ones(2)); first; first;
    [first, first]; first[1:]; first.mT; first.untyped_storage(); lambda *args: args[0]; {1, 2}"""
ODDITIES += [Source(text.strip()) for text in EXPRESSIONS.split(";")]


def _bounded(tensor):
    """Only a tensor without data may be huge."""
    if math.prod(tensor.shape) <= MOST_ELEMENTS or tensor.layout == "meta":
        return tensor
    return tensor._replace(shape=(*tensor.shape[1:], 0))


def random_shape(rng):
    if rng.random() < 0.03:
        return (1,) * rng.choice([6, 31, 32, 33, 62, 63]) + (2,)
    rank = rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5])
    return tuple(rng.choice(SIZES[: 16 if rank < 3 else 9]) for _ in range(rank))


def random_tensor(rng):
    layout = rng.choice(LAYOUTS) if rng.random() < 0.4 else "plain"
    return _bounded(Made(random_shape(rng), rng.choice(DTYPES), rng.choice(VALUES), layout, rng.random() < 0.3))


def random_value(rng):
    kind = rng.randrange(10)
    if kind < 2:
        return random_tensor(rng)
    if kind == 2:
        return tuple(rng.choice(INTS if rng.random() < 0.3 else SIZES[:7]) for _ in range(rng.randint(1, 4)))
    if kind == 3:
        return rng.choice([Source(f"bt.{rng.choice(DTYPES)}"), rng.choice(WORDS), [random_tensor(rng)] * 2])
    return rng.choice([INTS, INTS, SIZES, FLOATS, ODDITIES, ODDITIES][kind - 4])


def plausible(parameter, like, rng):
    """A value of the kind that a parameter's name or annotation asks for."""
    hint, small = f"{parameter.name} {parameter.annotation}", rng.choice([0, 1, 1, 2, 3, -1])
    indices = like._replace(shape=rng.choice([like.shape, like.shape[:1]]), dtype="int64", values=(0, 1), grad=False)
    kinds = {
        "ind": indices,
        "mask": like._replace(dtype="bool", values=(0, 1)),
        "[Tensor": [like, like],
        "Tensor": like,
        "Operand": like,
        "self": like,
        "input": like,
        "dtype": Source(f"bt.{rng.choice(DTYPES)}"),
        "size": like.shape,
        "[int": (small,) * rng.randint(1, 3),
        "int": small,
        "dim": small,
        "float": rng.random(),
        "Number": small,
        "bool": rng.random() < 0.5,
        "str": rng.choice(WORDS),
    }
    fitting = [value for word, value in kinds.items() if word in hint]
    return rng.choice(fitting or [like, small, random_value(rng)])


def invented(parameters, rng):
    """A call made from the signature alone."""
    like = Made(rng.choice([random_shape(rng), (3, 3), (2, 3, 4)]), rng.choice(DTYPES[:6]), rng.choice(VALUES[:7]))
    like, args, kwargs = _bounded(like._replace(grad=rng.random() < 0.5)), [], {}
    for parameter in parameters:
        if parameter.kind is inspect.Parameter.VAR_POSITIONAL:
            args += [plausible(parameter, like, rng) for _ in range(rng.randrange(4))]
        elif parameter.kind is inspect.Parameter.VAR_KEYWORD:
            continue
        elif parameter.default is parameter.empty and parameter.kind is not inspect.Parameter.KEYWORD_ONLY:
            args.append(plausible(parameter, like, rng))
        elif parameter.default is parameter.empty or rng.random() < 0.2:
            kwargs[parameter.name] = plausible(parameter, like, rng)
    return args, kwargs


def _changed_tensor(tensor, rng):
    shape, kind = list(tensor.shape), rng.randrange(9)
    at = rng.randrange(len(shape) or 1)
    if kind < 4:
        return tensor._replace(**[{"dtype": rng.choice(DTYPES)}, {"layout": rng.choice(LAYOUTS)}][kind % 2])
    if kind < 6:
        return tensor._replace(values=rng.choice(VALUES))
    if kind == 6:
        shape[at : at + rng.randrange(2)] = [rng.choice(SIZES[:5])] * rng.randrange(2)
    elif shape:
        shape[at] = rng.choice([*SIZES, rng.choice(HUGE), 0, 0, shape[at] + 1, max(shape[at] - 1, 0)])
    return _bounded(tensor._replace(shape=tuple(shape)))


def _changed(value, rng):
    """The value with one part of it changed."""
    kind = type(value)
    if rng.random() < 0.15:
        return random_value(rng)
    if kind is Made:
        return _changed_tensor(value, rng)
    if kind is dict and value:
        key = rng.choice(list(value))
        return value | {key: _changed(value[key], rng)}
    if kind in (list, tuple) and value:
        at, change = rng.randrange(len(value)), rng.random()
        if change < 0.15:
            return kind([_changed(value[at], rng)] * len(value))
        middle = [] if change < 0.2 else [value[at]] * 2 if change < 0.25 else [_changed(value[at], rng)]
        return kind([*value[:at], *middle, *value[at + 1 :]])
    choices = {bool: [not value], int: INTS, float: FLOATS, str: WORDS}.get(kind)
    return rng.choice(choices) if choices else random_value(rng)


def _mapped(value, change):
    kind = type(value)
    if kind is dict:
        return {key: _mapped(item, change) for key, item in value.items()}
    return kind(_mapped(item, change) for item in value) if kind in (list, tuple) else change(value)


def _changed_together(call, rng):
    """Changes every tensor alike, which keeps the call valid and so gets it past the checks."""
    sizes = []
    _mapped(call, lambda value: type(value) is Made and sizes.extend(value.shape))
    old, new, kind = rng.choice(sizes or [1]), rng.choice([*SIZES, 0, 0, rng.choice(HUGE)]), rng.randrange(7)
    dtype, layout, values = rng.choice(DTYPES), rng.choice(LAYOUTS), rng.choice(VALUES)

    def change(value):
        if type(value) is not Made:
            return new if kind == 0 and type(value) is int and value == old else value
        if kind < 3:
            return _bounded(value._replace(shape=tuple(new if size == old else size for size in value.shape)))
        if kind == 3:
            return _bounded(value._replace(layout=layout))
        changes = [{"dtype": dtype}, {"values": values}, {"grad": not value.grad}][kind - 4]
        return value._replace(**changes) if "float" in value.dtype else value

    return _mapped(call, change)


def mutated(call, parameters, rng):
    args, kwargs = call
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3])):
        kind, count = rng.random(), len(args) + len(kwargs)
        if kind < 0.35:
            args, kwargs = _changed_together((args, kwargs), rng)
        elif kind < 0.39:
            kwargs = kwargs | {"out": rng.choice([Source("first"), random_tensor(rng), _changed([*args, 0][0], rng)])}
        elif kind < 0.5 and (unused := parameters[len(args) :]):
            parameter = rng.choice(unused)
            kwargs = kwargs | {parameter.name: _changed(plausible(parameter, Made((3,)), rng), rng)}
        elif count and (at := rng.randrange(count)) < len(args):
            args = [*args[:at], _changed(args[at], rng), *args[at + 1 :]]
        elif kwargs:
            key = rng.choice(list(kwargs))
            kwargs = kwargs | {key: _changed(kwargs[key], rng)}
    return _mapped((args, kwargs), lambda value: _bounded(value) if type(value) is Made else value)
